package tool_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-letta/internal/acctest"
	"terraform-provider-letta/internal/pytool"
)

func releasedFile(t *testing.T, name string) string {
	t.Helper()
	return acctest.ReadText(t, acctest.InRepository("internal/pytool/testdata/released", name))
}

// expectWrapped checks that the server has the source inside the wrapper.
func expectWrapped(ws *acctest.Workspace, tool, want string) {
	ws.T.Helper()
	if source, _, _ := pytool.Unwrap(ws.API.Get(tool).Text("source_code")); source != ws.Unique(want) {
		ws.T.Fatalf("the wrapper holds %q, want %q", source, want)
	}
}

func TestAccToolsOfAnEarlierReleaseAreUpdatedInPlace(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	ws.WriteFile("echo.py", releasedFile(t, "echo.py"))
	plain := strings.Replace(releasedFile(t, "echo.py"), "echo_UNIQ", "plain_UNIQ", 1) +
		"\n\nif __name__ == '__main__':\n    raise SystemExit('the main block ran')\n"
	ws.WriteFile("plain.py", strings.ReplaceAll(plain, "\n", "\r\n"))
	ws.Apply("resource \"letta_tool\" \"echo\" {\nsource_code = file(\"echo.py\")\nfunction = \"echo_UNIQ\"\n}\n" + declareFile("plain.py") +
		acctest.PythonToolConfig("fails", "", "return 1 / 0") +
		acctest.AgentConfig("agent", "tool_ids = [letta_tool.echo.id, letta_tool.plain.id, letta_tool.fails.id]"))

	for address, deployed := range map[string]string{"letta_tool.echo": releasedFile(t, "wrapper-0.2.0.txt"), "letta_tool.plain": plain} {
		ws.API.Patch("/tools/"+ws.ID(address), fmt.Sprintf(`{"source_code": %q}`, deployed))
	}
	ws.Repair().Has("wrapper_outdated = true -> false", "wrapped = false -> true", "0 added, 2 changed, 0 destroyed").Lacks("source_code")

	agent := ws.ID("letta_agent.agent")
	for call, want := range map[string]string{
		`plain_UNIQ {"version": "1.10"}`: "'1.10'", `plain_UNIQ {"version": null}`: "None", `echo_UNIQ {"version": null}`: "None",
	} {
		if got := ws.API.ToolReturn(agent, call); got != want {
			t.Errorf("%s returned %q, want %q", call, got, want)
		}
	}
	failure := ws.API.Say(agent, "call fails_UNIQ {}").Where("messages", "message_type", "tool_return_message").Text("stderr.0")
	if !strings.Contains(failure, ws.Unique("fails_UNIQ.py:3")) || !strings.Contains(failure, "return 1 / 0") {
		t.Errorf("the traceback is:\n%s", failure)
	}
}

func TestAccImportedToolStaysUntilItsSourceChanges(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	tool, theirs := "/tools/"+ws.API.NewTool("theirs_UNIQ"), acctest.ToolSource("theirs_UNIQ", "made by hand")
	config := func(tag string) string {
		return strings.Replace(acctest.ToolConfig("theirs", fmt.Sprintf("tags = [%q]", tag)), "done", "made by hand", 1)
	}
	ws.Apply(config("a")+acctest.ImportConfig("letta_tool.theirs", "theirs_UNIQ")).Has("1 imported, 0 added, 1 changed", "wrapped = false").Lacks("-> true")
	ws.API.Get(tool).Holds("tags", "a").Is("source_code", fmt.Sprintf("%q", theirs))

	ws.Apply(acctest.ToolConfig("theirs")).Has("wrapped = false -> true")
	expectWrapped(ws, tool, acctest.ToolSource("theirs_UNIQ", "done"))
}
