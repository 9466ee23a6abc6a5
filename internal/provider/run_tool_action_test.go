package provider

import (
	"fmt"
	"testing"

	"terraform-provider-letta/internal/devserver"
)

func modeArgs(mode string) string {
	return fmt.Sprintf("args = jsonencode({ mode = %q })", mode)
}

func TestAccRunTool(t *testing.T) {
	ws := newRecentWorkspace(t)
	ws.settings = templateSetting(devserver.TemplateID)
	id := ws.api.newProbeTool("probe_UNIQ", `"default_requires_approval": true, "pip_requirements": [{"name": "six"}]`)
	holder := ws.api.newAgent(fmt.Sprintf(`"tool_ids": [%q], "secrets": {"TOKEN": "hush-UNIQ"}`, id))
	tool, agent := set("tool_id", id), set("agent_id", holder)
	builtin := set("tool_id", ws.api.agent(holder).where("tools", "name", "conversation_search").text("id"))

	ws.apply(triggered("run_tool", "alone", tool, set("expected_text", "token is unset"))+
		triggered("run_tool", "secret", tool, agent, set("expected_text", "token is hush-"))+
		triggered("run_tool", "object", tool, agent, modeArgs("object"))+
		triggered("run_tool", "unruly", tool, modeArgs("unruly"))+
		triggered("run_tool", "builtin", builtin, agent, `args = jsonencode({ query = "tea" })`)).
		has(`Running the tool "probe_UNIQ"`, "returned: token is unset", "returned: token is ***", `returned: {"count":3}`, "No results found",
			"characters left out").lacks("hush-UNIQ").isHarmless()
	if sandbox := ws.sandboxThatRan("probe_UNIQ"); sandbox.Template != devserver.TemplateName || len(sandbox.Commands) == 0 {
		t.Fatalf("the tool ran from the template %q, after %q", sandbox.Template, sandbox.Commands)
	}

	typed := ws.api.newTool("typed_UNIQ", `"args_json_schema": {"title": "Args", "type": "object", "properties": {}}`)
	ws.applyFails(triggered("run_tool", "raises", tool, modeArgs("raise"))+
		triggered("run_tool", "raises_secret", tool, agent, modeArgs("raise"))+
		triggered("run_tool", "lacks_text", tool, modeArgs("unruly"), set("expected_text", "shipped"))+
		triggered("run_tool", "not_held", set("tool_id", typed), agent)+
		triggered("run_tool", "typed_alone", set("tool_id", typed))+
		triggered("run_tool", "builtin_alone", builtin)+
		triggered("run_tool", "gone", set("tool_id", "tool-00000000-0000-4000-8000-000000000000"))).
		has(`Tool "probe_UNIQ" failed`, "ValueError: refused without a token", "ValueError: refused ***",
			"did not return the expected text", `Its result lacks "shipped"`, "> ::warning::forged", "xend", "does not hold the tool",
			"ignores the tool's args_json_schema", "Built-in and MCP tools run only for an agent", `Cannot read tool "tool-00000000`).
		lacks("hush-UNIQ").isHarmless()

	ws.planFails(triggered("run_tool", "invalid", set("tool_id", "probe"), set("args", "[1]"))).has("Invalid ID", "Not a JSON object")
}

func TestAccActionsRunNoToolOutsideTheRequiredSandbox(t *testing.T) {
	ws := newRecentWorkspace(t)
	proxy := ws.throughProxy()
	ws.settings = templateSetting("another-template")
	tool := ws.api.newTool("never_UNIQ")
	agent := set("agent_id", ws.api.newAgent(fmt.Sprintf(`"name": "holder", "tool_ids": [%q]`, tool)))

	ws.applyFails(triggered("run_tool", "alone", set("tool_id", tool))+triggered("run_tool", "for_agent", set("tool_id", tool), agent)+
		triggered("send_message", "message", agent, set("message", "call never_UNIQ"))).
		has(sandboxSummary, `Cannot run tool "never_UNIQ"`, `Cannot send a message to agent "holder"`)
	if runs := matching("/run$|/messages$", proxy.take()); len(runs) != 1 {
		t.Fatalf("want the probe alone, got %v", runs)
	}
}
