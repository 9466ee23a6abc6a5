package migrate

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"terraform-provider-letta/internal/appserver"
	"terraform-provider-letta/internal/client"
)

const (
	// maxPartCharacters leaves the agent room to add to a part.
	maxPartCharacters = appserver.MaxFileCharacters - 2_000
	// maxLabelBytes leaves room for the number of a part.
	maxLabelBytes       = 54
	maxSlugBytes        = 40
	maxDescriptionBytes = 2_000
)

var (
	notInSlugs = regexp.MustCompile(`[^A-Za-z0-9_]+`)
	partSuffix = regexp.MustCompile(`(?i)-part-\d+$`)
)

// section is a V1 block, in a form that the App Server's prompt can hold.
type section struct {
	// original is the block's label, and label is the name of its file.
	original, label   string
	description, text string
	readOnly          bool
}

// sectionsOf gives an agent's blocks in the order in which they get a place in the prompt: read-only ones,
// and then the smallest.
func sectionsOf(agent *client.Agent) []section {
	spellings := map[string]int{}
	for _, block := range agent.Blocks {
		spellings[strings.ToLower(block.Label)]++
	}
	var sections []section
	for _, block := range agent.Blocks {
		s := section{block.Label, block.Label, oneLine(block.Description), appserver.PlainText(block.Value), block.ReadOnly}
		// Some file systems ignore letter case.
		if lower := strings.ToLower(s.label); !keepsLabel(s.label) || (lower != s.label && spellings[lower] > 1) {
			s.label = slug(s.original) + "-" + digest(s.original)[:8]
			s.description = oneLine(strings.TrimSuffix(s.original+": "+s.description, ": "))
		}
		// The server reads these characters as YAML's.
		if len(s.description) > maxDescriptionBytes || strings.IndexAny(s.description, `"'|>`) == 0 {
			s.description, s.text = "", s.description+"\n\n"+s.text
		}
		sections = append(sections, s)
	}
	slices.SortFunc(sections, func(a, b section) int {
		return cmp.Or(countIf(b.readOnly)-countIf(a.readOnly), len(a.text)-len(b.text), cmp.Compare(a.label, b.label))
	})
	return sections
}

func keepsLabel(label string) bool {
	return appserver.CheckLabel(label) == nil && len(label) <= maxLabelBytes && !partSuffix.MatchString(label) && !strings.EqualFold(label, guideLabel)
}

// parts gives the section as files for the prompt, by their paths.
func (s section) parts() map[string]string {
	files := map[string]string{}
	for label, description, rest := s.label, s.description, s.text; ; {
		at := len(rest)
		// A character has at least one byte, and escaping at most doubles it.
		for fits := false; !fits; {
			if fits = at <= utf8.UTFMax*maxPartCharacters && appserver.BlockCharacters(label, description, rest[:at]) <= maxPartCharacters; !fits {
				at = breakBefore(rest, min(at, utf8.UTFMax*maxPartCharacters)*9/10)
			}
		}
		path, stored := appserver.BlockFile(label, description, rest[:at])
		if files[path], rest = stored, rest[at:]; rest == "" {
			return files
		}
		label, description = fmt.Sprintf("%s-part-%d", s.label, len(files)+1), fmt.Sprintf("Part %d of %s", len(files)+1, s.label)
	}
}

// digest changes with anything that is copied.
func (s section) digest() string {
	return digest(fmt.Sprintf("%t %q %s", s.readOnly, s.description, s.text))
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// slug is the part of a name that any file can be named with.
func slug(name string) string {
	safe := notInSlugs.ReplaceAllString(name, "-")
	return cmp.Or(strings.Trim(safe[:min(len(safe), maxSlugBytes)], "-"), "text")
}

func oneLine(text string) string {
	return strings.Join(strings.Fields(text), " ")
}

func countIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
