package tool_test

import (
	"fmt"
	"net/http"
	"testing"

	"terraform-provider-letta/internal/acctest"
	"terraform-provider-letta/internal/devserver"
	"terraform-provider-letta/internal/provider/kit"
)

func modeArgs(mode string) string {
	return fmt.Sprintf("args = jsonencode({ mode = %q })", mode)
}

func TestAccRunTool(t *testing.T) {
	ws := acctest.NewRecentWorkspace(t)
	ws.Settings = acctest.TemplateSetting(devserver.TemplateID)
	id := ws.API.NewProbeTool("probe_UNIQ", `"default_requires_approval": true, "pip_requirements": [{"name": "six"}]`)
	holder := ws.API.NewAgent(fmt.Sprintf(`"tool_ids": [%q], "secrets": {"TOKEN": "hush-UNIQ"}`, id))
	tool, agent := acctest.Set("tool_id", id), acctest.Set("agent_id", holder)
	builtin := acctest.Set("tool_id", ws.API.Agent(holder).Where("tools", "name", "conversation_search").Text("id"))

	ws.Apply(acctest.Triggered("run_tool", "alone", tool, acctest.Set("expected_text", "token is unset"))+
		acctest.Triggered("run_tool", "secret", tool, agent, acctest.Set("expected_text", "token is hush-"))+
		acctest.Triggered("run_tool", "object", tool, agent, modeArgs("object"))+
		acctest.Triggered("run_tool", "unruly", tool, modeArgs("unruly"))+
		acctest.Triggered("run_tool", "builtin", builtin, agent, `args = jsonencode({ query = "tea" })`)).
		Has(`Running the tool "probe_UNIQ"`, "returned: token is unset", "returned: token is ***", `returned: {"count":3}`, "No results found",
			"characters left out").Lacks("hush-UNIQ").IsHarmless()
	if sandbox := ws.SandboxThatRan("probe_UNIQ"); sandbox.Template != devserver.TemplateName || len(sandbox.Commands) == 0 {
		t.Fatalf("the tool ran from the template %q, after %q", sandbox.Template, sandbox.Commands)
	}

	typed := ws.API.NewTool("typed_UNIQ", `"args_json_schema": {"title": "Args", "type": "object", "properties": {}}`)
	ws.ApplyFails(acctest.Triggered("run_tool", "raises", tool, modeArgs("raise"))+
		acctest.Triggered("run_tool", "raises_secret", tool, agent, modeArgs("raise"))+
		acctest.Triggered("run_tool", "lacks_text", tool, modeArgs("unruly"), acctest.Set("expected_text", "shipped"))+
		acctest.Triggered("run_tool", "not_held", acctest.Set("tool_id", typed), agent)+
		acctest.Triggered("run_tool", "typed_alone", acctest.Set("tool_id", typed))+
		acctest.Triggered("run_tool", "builtin_alone", builtin)+
		acctest.Triggered("run_tool", "gone", acctest.Set("tool_id", "tool-00000000-0000-4000-8000-000000000000"))).
		Has(`Tool "probe_UNIQ" failed`, "ValueError: refused without a token", "ValueError: refused ***",
			"did not return the expected text", `Its result lacks "shipped"`, "> ::warning::forged", "xend", "does not hold the tool",
			"ignores the tool's args_json_schema", "Built-in and MCP tools run only for an agent", `Cannot read tool "tool-00000000`).
		Lacks("hush-UNIQ").IsHarmless()

	ws.ThroughProxy().Fail("GET .*/environment-variable$", http.StatusForbidden)
	ws.Apply(acctest.Triggered("run_tool", "unmasked", tool, agent)).Has("The output is withheld", "returned: (withheld)").Lacks("token is")

	ws.PlanFails(acctest.Triggered("run_tool", "invalid", acctest.Set("tool_id", "probe"), acctest.Set("args", "[1]"))).Has("Invalid ID", "Not a JSON object")
}

func TestAccActionsRunNoToolOutsideTheRequiredSandbox(t *testing.T) {
	ws := acctest.NewRecentWorkspace(t)
	proxy := ws.ThroughProxy()
	ws.Settings = acctest.TemplateSetting("another-template")
	tool := ws.API.NewTool("never_UNIQ")
	agent := acctest.Set("agent_id", ws.API.NewAgent(fmt.Sprintf(`"name": "holder", "tool_ids": [%q]`, tool)))

	ws.ApplyFails(acctest.Triggered("run_tool", "alone", acctest.Set("tool_id", tool))+acctest.Triggered("run_tool", "for_agent", acctest.Set("tool_id", tool), agent)+
		acctest.Triggered("send_message", "message", agent, acctest.Set("message", "call never_UNIQ"))).
		Has(kit.SandboxSummary, `Cannot run tool "never_UNIQ"`, `Cannot send a message to agent "holder"`)
	if runs := acctest.Matching("/run$|/messages$", proxy.Take()); len(runs) != 1 {
		t.Fatalf("want the probe alone, got %v", runs)
	}
}
