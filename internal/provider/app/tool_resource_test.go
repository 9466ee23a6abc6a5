package app_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-letta/internal/acctest"
	"terraform-provider-letta/internal/devserver"
	"terraform-provider-letta/internal/devserver/socketproxy"
)

func expectResult(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Fatalf("the model was sent the result %q, want %q in it", got, want)
	}
}

// toolOffered is nil unless the conversation's next request offers the tool.
func toolOffered(conversation acctest.AppConversation, name string) *devserver.ModelTool {
	conversation.T.Helper()
	for _, tool := range conversation.NextRequest().Tools {
		if tool.Name == name {
			return &tool
		}
	}
	return nil
}

const quoteSource = `import os

from pydantic import BaseModel, Field

import money


class Item(BaseModel):
    cents: int

    def doubled(self) -> int:
        return 2 * self.cents


class QuoteArgs(BaseModel):
    item: Item = Field(description="What to quote.")
    count: int = Field(default=1, le=9, description="How many.")


def quote(item: Item, count: int, agent_id: str) -> str:
    """Quotes an item."""
    return " ".join([money.show(item.doubled() * count), os.environ["TOKEN"][::-1], os.environ["E2B_TEMPLATE_ID"], agent_id])


def unused() -> None:
    """Is not the tool."""
`

func TestAccAppToolLifecycle(t *testing.T) {
	t.Parallel()
	ws := acctest.NewBareWorkspace(t)
	app := ws.UseAppServer()
	proxy := ws.ThroughSocketProxy(app)
	const address, mod = "letta_app_tool.tool", "mods/price.e2b.js"
	ws.Settings = acctest.Set("e2b_template_id", devserver.TemplateName)
	ws.WriteFile("quote.py", "\uFEFF"+strings.ReplaceAll(quoteSource, "\n", "\r\n"))
	ws.WriteFile("money.py", "def show(cents: int) -> str:\n    return f'`${cents}` \"net\"'\n")
	base := acctest.AppAgentConfig("agent") + acctest.AppSecretConfig("TOKEN", `value_wo = "hush-hush"`)
	full := base + acctest.AppChildConfig("tool", "tool", `source_code = file("quote.py")`, `function = "quote"`, `name = "price"`, `args_class = "QuoteArgs"`,
		`modules = { money = file("money.py") }`, `pip_requirements = ["httpx==0.28.1"]`, "secrets = [letta_app_secret.token.key]", "timeout = 60", `description = "Prices."`)

	ws.Apply(full).Lacks("Warning: Th")
	agent := ws.ID("letta_app_agent.agent")
	open := app.NewConversation(agent)
	if tool := toolOffered(open, "price"); tool == nil || tool.Description != "Prices." || !strings.Contains(string(tool.Parameters), "What to quote.") {
		t.Fatalf("the model is offered %+v", tool)
	}
	expectResult(t, app.Call(agent, "price", `{"item": {"cents": 21}}`), "`$42` \"net\" hsuh-hsuh "+devserver.TemplateID+" "+agent)
	expectResult(t, app.Call(agent, "price", `{"item": {"cents": 21}, "count": 10}`), "less than or equal to 9")
	modText := func() string {
		return app.Send("read_memory_file", `"agent_id": %q, "path": %q`, agent, mod).Text("content")
	}
	deployed := modText()
	if stored := deployed + ws.ReadFile("terraform.tfstate"); strings.Contains(stored, "hush-hush") {
		t.Fatal("the secret is in the mod or in the state")
	}

	ws.Expect(0, "state", "rm", address)
	ws.PlanFails(base+acctest.AppToolConfig("tool", acctest.PythonReturning("price", "1"))).Has("already exists", fmt.Sprintf(`id = "%s/price"`, agent))
	ws.Apply(full + acctest.ImportConfig(address, agent+"/price")).Has("1 imported, 0 added, 0 changed")

	for edited, shown := range map[string]string{
		strings.Replace(deployed, `"timeoutSeconds": 60`, `"timeoutSeconds": 5`, 1): "timeout = 5 -> 60",
		strings.Replace(deployed, `redirect: "error",`, "", 1):                      "mod_outdated = true -> false",
		"export default () => {};":                                                  "mod_outdated = true -> false",
	} {
		app.WriteFile(agent, mod, edited)
		if ws.Expect(0, "apply", "-auto-approve").Has(shown); modText() != deployed {
			t.Fatalf("after %q, the mod is not repaired", shown)
		}
	}
	app.Send("delete_memory_file", `"agent_id": %q, "path": %q`, agent, mod)
	ws.Repair().Has("1 added")

	// The apply dies with the new mod stored, and the old one loaded.
	ws.Settings = ""
	ws.Write(base + acctest.AppToolConfig("tool", acctest.PythonReturning("price", `[os.environ.get(name) for name in ("TOKEN", "E2B_TEMPLATE_ID")]`)))
	killAt(ws, proxy, socketproxy.Commit)
	ws.Repair().Has("mod_outdated = true -> false", "0 added, 1 changed")
	if got := app.Call(agent, "price", ""); !strings.HasPrefix(got, "[null,") || strings.Contains(got, devserver.TemplateID) {
		t.Fatalf("with its secret and its template cleared, the tool gave %s", got)
	}

	ws.Apply(base + acctest.AppToolConfig("tool", acctest.PythonReturning("cost", "1"))).Has("1 added, 0 changed, 1 destroyed")
	ws.Write(base)
	killAt(ws, proxy, socketproxy.Commit)
	ws.Repair().Has("1 destroyed")
	if app.FileIsGone(agent, mod); toolOffered(open, "price") != nil || toolOffered(open, "cost") != nil {
		t.Fatal("a destroyed tool is still offered")
	}
}

func TestAccAppTwentyTools(t *testing.T) {
	t.Parallel()
	ws := acctest.NewBareWorkspace(t)
	app := ws.UseAppServer()
	proxy := ws.ThroughSocketProxy(app)
	ws.Write(acctest.AppAgentConfig("agent") + acctest.AppToolConfig("each", acctest.PythonReturning("tool_${count.index}", "${count.index}"), "count = 20"))
	ws.Expect(0, "apply", "-auto-approve").Has("21 added")
	requests := proxy.Take()
	reloads := len(acctest.Matching("^reload$", requests))
	if t.Logf("%d reloads", reloads); reloads > 10 || len(acctest.Matching("recompile", requests)) > 0 {
		t.Fatalf("%d reloads, want a few, and no recompile: %v", reloads, requests)
	}
	ws.PlanIsEmpty()
	if looks := acctest.Matching("^sync$", proxy.Take()); len(looks) > 5 {
		t.Fatalf("a plan looked %d times at what is loaded", len(looks))
	}
	var names []string
	for _, tool := range app.DefaultConversation(ws.ID("letta_app_agent.agent")).NextRequest().Tools {
		names = append(names, tool.Name)
	}
	if offered := acctest.Matching("^tool_", names); len(offered) != 20 {
		t.Fatalf("the model is offered %v", offered)
	}
}

func TestAccAppToolOfAnEarlierReleaseAndWhatAPlanRefuses(t *testing.T) {
	t.Parallel()
	ws := acctest.NewBareWorkspace(t)
	app := ws.UseAppServer()
	released := func(name string) string {
		return strings.ReplaceAll(acctest.ReadText(t, acctest.InRepository("internal/pytool/testdata/released", name)), "_UNIQ", "")
	}
	base, echo := acctest.AppAgentConfig("agent"), acctest.AppToolConfig("echo", released("echo.py"))
	const source = "import os\ndef look_up(ids: list[int]):\n    'Looks up.'\n    return [ids, os.environ.get('RETRIES')]\n"
	config := base + echo + acctest.AppToolConfig("look_up", source, `env = { RETRIES = "3" }`)
	ws.Write(config)
	ws.Expect(0, "apply", "-auto-approve")
	agent := ws.ID("letta_app_agent.agent")
	expectResult(t, app.Call(agent, "look_up", `{"ids": [1234567890123456789]}`), "ids.0 has too many digits")
	expectResult(t, app.Call(agent, "look_up", `{"ids": ["1234567890123456789", 13]}`), `[[1234567890123456789,13],"3"]`)

	app.WriteFile(agent, "mods/echo.e2b.js", released("mod-0.2.0.txt"))
	ws.Repair().Has("mod_outdated = true -> false", "0 added, 1 changed, 0 destroyed").Lacks("source_code")
	expectResult(t, app.Call(agent, "echo", `{"version": "1.10"}`), "'1.10'")

	ws.PlanFails(config + acctest.AppToolConfig("twin", source, "depends_on = [letta_app_tool.look_up]")).Has(`Error: Two resources define the tool "look_up"`)
	ws.PlanFails(base+acctest.AppToolConfig("wake", acctest.PythonReturning("Wake", "1"))+acctest.AppToolConfig("both", source, `env = { A = "" }`, `secrets = ["A"]`)).
		Has(`"Wake" is one of Letta Code's own tools`, "A is in both env and secrets")
	ws.Write(config)
	ws.Expect(2, "plan", "-detailed-exitcode", "-replace=letta_app_tool.echo").Lacks("already exists")

	ws.Settings = acctest.TemplateSetting("misspelt")
	ws.PlanFails(strings.Replace(config, `"3"`, `"4"`, 1)).Has("Error: Tools would not run", "no sandbox from the template misspelt")
	ws.Expect(0, "plan", "-refresh-only")
	ws.ApplyFails(config).Has("Error: Tools would not run")
	expectResult(t, app.Call(agent, "echo", `{"version": "still"}`), "'still'")
	ws.Destroy()
}
