package export

import (
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-letta/internal/provider/kit"
)

const howToSupply = "It stays as it is on the server. To manage it, set it in the resource and take it out of ignore_changes."

var needsNoQuotes = regexp.MustCompile(`^[\w./:\\-]+$`)

// summary is what an export tells at its end.
type summary struct {
	// counts has the number of resources of each type.
	counts           map[string]int
	leftOut, changes []string
	// withMetadata has the resources whose metadata is left out.
	withMetadata []string
	// unsandboxed has the reasons for require_e2b = false.
	unsandboxed []string
}

func (s *summary) leaveOut(format string, values ...any) {
	s.leftOut = append(s.leftOut, fmt.Sprintf(format, values...))
}

func (s summary) print(to io.Writer, dir string) {
	total := 0
	for _, count := range s.counts {
		total += count
	}
	fmt.Fprintf(to, "\nResources written to %s: %d\n", dir, total)
	for _, name := range slices.Sorted(maps.Keys(s.counts)) {
		fmt.Fprintf(to, "%7d  %s\n", s.counts[name], name)
	}
	if len(s.withMetadata) > 0 {
		s.leaveOut("The metadata of %s: It may hold personal data. %s", kit.SomeOf(s.withMetadata), howToSupply)
	}
	printList(to, "Left out, and kept on the server:", append([]string{"The values of secrets, and all text that an agent may write."}, s.leftOut...))
	printList(to, "provider.tf has require_e2b = false. Remove that once these are corrected:", s.unsandboxed)
	printList(to, "Beside the imports, the first plan will show these changes:", s.changes)
	if !needsNoQuotes.MatchString(dir) {
		dir = "'" + strings.ReplaceAll(dir, "'", `'\''`) + "'"
	}
	fmt.Fprintf(to, "\nNext, with terraform or tofu:\n\n  cd %s\n  terraform init\n  terraform apply\n\n"+
		"Then delete %s. Read the files before you commit them: a credential that looks like ordinary text is copied.\n", dir, importsFile)
}

func printList(to io.Writer, title string, lines []string) {
	if len(lines) > 0 {
		fmt.Fprintf(to, "\n%s\n", title)
	}
	for _, line := range lines {
		// Names come from the server, and must not steer the terminal.
		fmt.Fprintf(to, "  - %s\n", kit.NewScreen(nil).Line(line))
	}
}
