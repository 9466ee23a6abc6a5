package tool_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"terraform-provider-letta/internal/acctest"
)

const searchSource = `import money
from pydantic import BaseModel, Field


class SearchArgs(BaseModel):
    """Search the shop."""

    version: str = Field(description="Which release.")
    cents: int = Field(250, ge=0, description="The price.")


def search(version, cents) -> str:
    return f"{version} for {money.show(cents)}"
`

func searchConfig(label string) string {
	return fmt.Sprintf(`resource "letta_tool" %q {
  source_code = file("search.py")
  function    = "search"
  name        = "%[1]s_UNIQ"
  args_class  = "SearchArgs"
  modules     = { money = file("money.py") }
}
`, label)
}

func TestAccOneFileServesTwoToolsWithAModule(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	ws.WriteFile("search.py", searchSource)
	ws.WriteFile("money.py", "import decimal\n\n\ndef show(cents):\n    return f'${cents / 100}'\n")
	tools := searchConfig("prod") + searchConfig("test")
	config := tools + acctest.AgentConfig("agent", "tool_ids = [letta_tool.prod.id, letta_tool.test.id]")
	ws.Apply(config).Lacks("with letta_tool.")
	ws.Resource("letta_tool.prod").Holds("imports", "decimal", "pydantic").Is("wrapped", "true")
	agent, prod := ws.ID("letta_agent.agent"), "/tools/"+ws.ID("letta_tool.prod")
	if body := ws.API.NextRequest(agent).Body; !strings.Contains(body, "Which release.") || !strings.Contains(body, "Search the shop.") {
		t.Fatalf("the model was not sent the class's descriptions: %s", body)
	}
	returns := func(tool, want string) {
		t.Helper()
		if got := ws.API.ToolReturn(agent, tool+`_UNIQ {"version": "1.10"}`); got != want {
			t.Fatalf("%s returned %q, want %q", tool, got, want)
		}
	}
	returns("prod", "1.10 for $2.5")

	const euros = "def show(cents):\n    return f'''{cents} \\N{EURO SIGN}'''\n"
	ws.WriteFile("money.py", euros)
	ws.Apply(config).Has("EURO SIGN", "2 changed").Lacks("known after apply", "builtins.exec")
	returns("test", "1.10 for 250 €")

	ws.WriteFile("money.py", "total = 1 +* 2\n")
	ws.PlanFails(config).Has("cannot parse line 1", `modules["money"]`)

	// Saved on Windows, and imported afresh, it is still the same tool.
	ws.WriteFile("money.py", "\ufeff"+strings.ReplaceAll(euros, "\n", "\r\n"))
	ws.Expect(0, "state", "rm", "letta_tool.prod")
	ws.Apply(config + acctest.ImportConfig("letta_tool.prod", "prod_UNIQ")).Has("1 imported, 0 added, 0 changed")
	ws.Resource("letta_tool.prod").Is("source_code", fmt.Sprintf("%q", searchSource)).Is("modules.money", fmt.Sprintf("%q", euros))

	deployed := ws.API.Get(prod).Text("source_code")
	ws.API.Patch(prod, fmt.Sprintf(`{"source_code": %q}`, deployed+"print('added')\n"))
	ws.Repair().Has("print('added')")
	ws.API.Get(prod).Is("source_code", fmt.Sprintf("%q", deployed))

	ws.Apply(strings.Replace(config, searchConfig("prod"), acctest.ToolConfig("prod"), 1))
	expectWrapped(ws, prod, acctest.ToolSource("prod_UNIQ", "done"))
}

func TestAccClientSideTool(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	const schema = `{"name": "locate_UNIQ", "description": "Locate the user.", "parameters": {"type": "object", "properties": {}, "required": []}}`
	ws.WriteFile("schema.json", "\ufeff"+schema+"\r\n")
	tool := func(more string) string {
		return "resource \"letta_tool\" \"locate\" {\nclient_side = true\njson_schema = file(\"schema.json\")\n" + more + "\n}\n"
	}
	agentConfig := acctest.AgentConfig("agent", "tool_ids = [letta_tool.locate.id]")

	// Letta's own SDK makes such a tool with no source.
	id := ws.API.Post("/tools/", `{"source_code": "", "default_requires_approval": true, "json_schema": `+schema+`}`).Text("id")
	ws.Apply(tool(`tags = ["a"]`) + agentConfig + acctest.ImportConfig("letta_tool.locate", id)).Has("1 imported, 1 added, 1 changed")
	ws.API.Delete("/tools/" + id)
	ws.Repair()

	agent := ws.ID("letta_agent.agent")
	answer := func(approval string) acctest.Document {
		stop := ws.API.Say(agent, "call locate_UNIQ {}").Is("stop_reason.stop_reason", `"requires_approval"`)
		call := stop.Where("messages", "message_type", "approval_request_message").Text("tool_call.tool_call_id")
		return ws.API.Post("/agents/"+agent+"/messages", fmt.Sprintf(`{"messages": [{"type": "approval", "approvals": [{"tool_call_id": %q, %s}]}]}`, call, approval))
	}
	answer(`"type": "tool", "tool_return": "Lyon_UNIQ", "status": "success"`)
	if requests, err := ws.API.Server.Model.Requests(t.Context(), ws.Unique("Lyon_UNIQ")); err != nil || len(requests) == 0 {
		t.Fatalf("the model did not get the client's result: %v", err)
	}
	failure := answer(`"type": "approval", "approve": true`).Where("messages", "message_type", "tool_return_message").Text("tool_return")
	if !strings.Contains(failure, "runs in the client") {
		t.Fatalf("approving the call gave %q", failure)
	}

	ws.Apply(acctest.ToolConfig("locate") + agentConfig).Has("client_side = true -> false")
	ws.API.ApprovalRules(agent)
}

func TestAccToolUpdateWritesOnlyWhatWasPlanned(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	ws.Apply(acctest.ToolConfig("tool", `tags = ["old", "kept"]`, "deletion_protection = true"))
	tool := "/tools/" + ws.ID("letta_tool.tool")
	ws.Expect(1, "plan", "-destroy").Has("Protected from deletion")

	ws.Write(acctest.ToolConfig("tool", `tags = ["new", "kept"]`))
	ws.Expect(0, "plan", "-out=saved")
	theirs := fmt.Sprintf("%q", acctest.ToolSource("tool_UNIQ", "theirs"))
	ws.API.Patch(tool, `{"source_code": `+theirs+`, "description": "Theirs.", "tags": ["old", "kept", "theirs"], "return_char_limit": 7,
		"pip_requirements": [{"name": "six"}], "default_requires_approval": true, "enable_parallel_execution": true}`)
	untouched := func() acctest.Document {
		return ws.API.Get(tool).Is("source_code", theirs).Is("description", `"Theirs."`).Is("return_char_limit", "7").
			Holds("pip_requirements.name", "six").Is("default_requires_approval", "true").Is("enable_parallel_execution", "true")
	}
	ws.Expect(0, "apply", "saved")
	untouched().Holds("tags", "new", "kept", "theirs")

	ws.Apply(acctest.ToolConfig("tool", `lifecycle {
		ignore_changes = [source_code, description, json_schema, return_char_limit, pip_requirements, default_requires_approval, enable_parallel_execution]
	}`))
	untouched().Holds("tags")
}

// The first rename scans the agents. The second must see one that got the tool after that.
func TestAccRenameFindsAHolderThatCameLate(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	proxy := ws.ThroughProxy()
	const gated = "default_requires_approval = true"
	config := acctest.ToolConfig("first", gated) + acctest.ToolConfig("second", gated, "depends_on = [letta_tool.first]")
	ws.Apply(config)
	agent, first, second := ws.API.NewAgent(), ws.ID("letta_tool.first"), ws.ID("letta_tool.second")
	proxy.SpoilWith(func(_ http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		if acctest.OperationOf(r) == "PATCH /v1/tools/"+first {
			ws.API.Patch("/agents/"+agent+"/tools/attach/"+second, "")
		}
		return false
	})
	ws.Apply(strings.ReplaceAll(config, "_UNIQ", "_new_UNIQ"))
	ws.API.ApprovalRules(agent, "second_new_UNIQ")
}

func TestAccArgsJSONSchemaDescribesArguments(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	const schema = `args_json_schema = jsonencode({
		title = "Args", type = "object", required = ["stop"]
		properties = { stop = { type = "object", description = "Where to stop.", properties = { town = { type = "string" } } } }
	})`
	ws.Apply(acctest.PythonToolConfig("plain", "stop: dict", "return stop['town']", schema) +
		acctest.AgentConfig("agent", "tool_ids = [letta_tool.plain.id]")).Lacks("has no description")
	agent := ws.ID("letta_agent.agent")
	if body := ws.API.NextRequest(agent).Body; !strings.Contains(body, "Where to stop.") {
		t.Fatalf("the model was not sent the description: %s", body)
	}
	if got := ws.API.ToolReturn(agent, `plain_UNIQ {"stop": {"town": "Lyon"}}`); got != "Lyon" {
		t.Fatalf("the tool returned %q", got)
	}
}
