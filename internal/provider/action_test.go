package provider

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/go-version"
)

var (
	cliVersionOnce sync.Once
	cliVersion     struct {
		Version string `json:"terraform_version"`
	}
)

// hasActionsAndQueries is true from Terraform 1.14 on. OpenTofu's versions are lower, and it has neither.
func hasActionsAndQueries(t testing.TB) bool {
	t.Helper()
	cli := sharedEnvironment(t).cli
	cliVersionOnce.Do(func() {
		text, _ := exec.Command(cli, "version", "-json").Output()
		_ = json.Unmarshal(text, &cliVersion)
	})
	found, err := version.NewVersion(cliVersion.Version)
	if err != nil {
		t.Fatalf("the version of %s: %v", cli, err)
	}
	return found.GreaterThanOrEqual(version.Must(version.NewVersion("1.14")))
}

// newRecentWorkspace is for a parallel test of actions or queries.
func newRecentWorkspace(t *testing.T) *workspace {
	t.Helper()
	t.Parallel()
	if !hasActionsAndQueries(t) {
		t.Skip("this CLI has no actions and no queries")
	}
	return newWorkspace(t)
}

// triggered declares an action that the next apply runs, whether or not the others fail.
func triggered(action, label string, arguments ...string) string {
	return fmt.Sprintf(`
action "letta_%s" %q {
  config {
    %s
  }
}
resource "terraform_data" %[2]q {
  lifecycle {
    action_trigger {
      events  = [after_create]
      actions = [action.letta_%[1]s.%[2]s]
    }
  }
}
`, action, label, strings.Join(arguments, "\n"))
}

func set(name, text string) string {
	return fmt.Sprintf("%s = %q", name, text)
}

// newProbeTool makes a tool that behaves as its argument says.
func (a *lettaAPI) newProbeTool(name string, fields ...string) string {
	a.t.Helper()
	source := fmt.Sprintf(`import os

def %s(mode: str = "plain") -> str:
    """Behave as told.

    Args:
        mode: How.
    """
    if mode == "raise":
        raise ValueError("refused " + os.environ.get("TOKEN", "without a token"))
    if mode == "unruly":
        return "\x1b[2J\x07start\r\n::warning::forged\u202e\n" + "x" * 20000 + "end"
    if mode == "object":
        return {"count": 3}
    return "token is " + os.environ.get("TOKEN", "unset")
`, name)
	return a.post("/tools/", `{`+strings.Join(append([]string{fmt.Sprintf(`"source_code": %q`, source)}, fields...), ", ")+`}`).text("id")
}

func (o output) isHarmless() {
	o.workspace.t.Helper()
	if strings.ContainsAny(o.text, "\x1b\x07\r\u202e") || strings.Contains(o.text, strings.Repeat("x", maxQuotedRunes)) {
		o.workspace.t.Fatalf("the output has control characters, or is not capped: %q", o.text)
	}
	for line := range strings.Lines(o.text) {
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			o.workspace.t.Fatalf("a pipeline would obey this line: %q", line)
		}
	}
}
