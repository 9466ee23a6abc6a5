package tool_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-letta/internal/acctest"
	"terraform-provider-letta/internal/provider/kit"
)

func TestAccPlanSaysWhatWouldFailInTheSandbox(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	proxy := ws.ThroughProxy()
	config := acctest.PythonToolConfig("lacking", "", "import json, pydantic, absent_one") +
		acctest.PythonToolConfig("in_module", "", "import shared", `modules = { shared = "\nimport cv2" }`) +
		acctest.PythonToolConfig("declared", "", "import absent_two", `pip_requirements = ["Absent.Two>=1"]`) +
		acctest.PythonToolConfig("guarded", "", "try: import absent_three\nexcept ImportError: pass") +
		acctest.PythonToolConfig("stateful", "agent_state", "return agent_state.id") +
		acctest.PythonToolConfig("looping", "", "import asyncio\nreturn asyncio.run(asyncio.sleep(0))") +
		acctest.AgentConfig("agent", "tool_ids = [letta_tool.lacking.id, letta_tool.stateful.id, letta_tool.looping.id]")
	probes := func(want int) {
		t.Helper()
		if got := acctest.Matching("POST /v1/tools/run", proxy.Take()); len(got) != want {
			t.Fatalf("%d probes ran, want %d", len(got), want)
		}
	}
	ws.PlanFails(config).Has(`Error: Tool "lacking_UNIQ" needs`, `Error: Tool "in_module_UNIQ" needs`, `Error: Tool "stateful_UNIQ" takes agent_state`)
	probes(1)
	ws.Settings = "require_e2b = false"
	ws.Apply(config).Lacks("with letta_tool.")
	probes(0)

	// Tools that are deployed already only get a warning.
	ws.Settings = ""
	ws.PlanChanges(config+`data "letta_sandbox" "this" { modules = setunion(letta_tool.lacking.imports, ["google", "letta"]) }
		output "found" { value = join(" ", data.letta_sandbox.this.found_modules) }
		output "missing" { value = join(" ", data.letta_sandbox.this.missing_modules) }
		output "python" { value = data.letta_sandbox.this.python_version }`).
		Has(`Tool "lacking_UNIQ" needs the module "absent_one"`, `Line 3 imports it`, `probably "absent-one", to pip_requirements or to the E2B template`,
			`Tool "in_module_UNIQ" needs the module "cv2"`, `Line 2 imports it`, "opencv-python", `Tool "stateful_UNIQ" takes agent_state`,
			"Line 4: `asyncio.run` fails", `found = "google json pydantic"`, `missing = "absent_one letta"`, `python = "3.11.`).
		Lacks(`"absent_two"`, `"absent_three"`, `module "json"`)
	probes(1)

	for tool, want := range map[string]string{"lacking": "absent_one", "stateful": "No module named 'letta'", "looping": "running event loop"} {
		got := ws.API.Say(ws.ID("letta_agent.agent"), "call "+tool+"_UNIQ {}").Where("messages", "message_type", "tool_return_message").Text("tool_return")
		if !strings.Contains(got, want) {
			t.Errorf("the call of %s gave %q, want a failure with %q", tool, got, want)
		}
	}
}

func TestAccToolOnModalIsAMismatch(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	config := acctest.ToolConfig("tool") + acctest.AgentConfig("agent") + acctest.AttachmentConfig("tool", "agent", "tool")
	ws.Apply(config)
	ws.API.SendToModal(ws.ID("letta_tool.tool"))
	ws.Repair().Has(`the tool "tool_UNIQ" has sandbox = "modal"`, "sandbox_mismatch = true -> false")

	theirs := ws.API.NewTool("theirs_UNIQ")
	ws.API.SendToModal(theirs)
	ws.ApplyFails(config+acctest.LiteralAttachmentConfig("theirs", ws.ID("letta_agent.agent"), theirs)+acctest.AgentConfig("holder", fmt.Sprintf("tool_ids = [%q]", theirs))).
		Has("Error: "+kit.SandboxSummary, `the tool "theirs_UNIQ" has sandbox = "modal"`, "with letta_agent.holder,", "with letta_agent_tool_attachment.theirs,")
}

func TestAccSandboxVariableThatBreaksTheCellIsRefused(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	var config string
	for key, value := range map[string]string{"QUOTE": "it's-s3cr3t", "SLASH": `a\s3cr3t`, "LINE": "s3cr3t\n", "FINE": `"s3cr3t" $`} {
		config += fmt.Sprintf("resource \"letta_sandbox_variable\" %q {\nkey = \"%[1]s_UNIQ\"\nvalue_wo = %q\n}\n", key, value)
	}
	const holdsTool = "tool_ids = [letta_tool.tool.id]"
	config += acctest.ToolConfig("tool") + acctest.AgentConfig("secret", holdsTool, `secrets_wo = { SECRET = "it's-s3cr3t", FINE = "s3cr3t" }`) +
		acctest.AgentConfig("plain", holdsTool, `env = { PLAIN = "it's", EMPTY = "" }`) + acctest.AgentConfig("idle", `secrets_wo = { IDLE = "it's-s3cr3t" }`) +
		acctest.AgentConfig("team", `builtin_tools = ["send_message_to_agent_and_wait_for_reply"]`)
	theirs := ws.API.NewAgent()
	ws.API.Patch("/agents/"+theirs, `{"secrets": {"THEIRS": "it's-s3cr3t"}}`)
	config += acctest.LiteralAttachmentConfig("theirs", theirs, ws.API.NewTool("theirs_UNIQ"))
	ws.PlanFails(config).Has("Error: E2B cannot pass THEIRS to", "pass QUOTE_UNIQ", "pass SLASH_UNIQ", "pass LINE_UNIQ", "base64encode()",
		"Error: E2B cannot pass SECRET to", "Error: E2B cannot pass PLAIN to", "Warning: E2B cannot pass IDLE to",
		"Error: Built-in tools need the letta package", "Error: Letta cannot store an empty value for EMPTY").
		Lacks("s3cr3t", "pass FINE")
}
