package tool_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-letta/internal/acctest"
)

func releasedFile(t *testing.T, name string) string {
	t.Helper()
	return acctest.ReadText(t, acctest.InRepository("internal/pytool/testdata/released", name))
}

func TestAccToolOfAnEarlierReleaseIsUpdatedInPlace(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	ws.WriteFile("echo.py", releasedFile(t, "echo.py"))
	ws.Apply("resource \"letta_tool\" \"echo\" {\nsource_code = file(\"echo.py\")\nfunction = \"echo_UNIQ\"\n}\n")
	tool := "/tools/" + ws.ID("letta_tool.echo")
	current := fmt.Sprintf("%q", ws.API.Get(tool).Text("source_code"))

	ws.API.Patch(tool, fmt.Sprintf(`{"source_code": %q}`, strings.Replace(releasedFile(t, "wrapper-0.2.0.txt"), "import sys", "import sys, os", 1)))
	ws.Repair().Has("wrapper_outdated = true -> false", "0 added, 1 changed, 0 destroyed").Lacks("source_code")
	ws.API.Get(tool).Is("source_code", current)
}
