package provider

import (
	_ "embed"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
)

//go:embed testdata/mcp_server.py
var mcpServerScript string

// mcpConfig declares letta_mcp_server.LABEL, named LABEL_UNIQ, which offers the tools.
func (w *workspace) mcpConfig(label string, tools []string, arguments ...string) string {
	w.writeFile("mcp_server.py", mcpServerScript)
	return fmt.Sprintf("resource \"letta_mcp_server\" %q {\nname = \"%[1]s_UNIQ\"\ntype = \"stdio\"\ncommand = %q\nargs = %s\n%s\n}\n",
		label, w.api.server.Python, w.mcpArgs(tools...), strings.Join(arguments, "\n"))
}

// mcpArgs is a list in both HCL and JSON.
func (w *workspace) mcpArgs(tools ...string) string {
	return `["` + strings.Join(append([]string{filepath.Join(w.dir, "mcp_server.py")}, tools...), `", "`) + `"]`
}

func (a *lettaAPI) toolNamed(name string) document {
	a.t.Helper()
	return a.get("/tools/?after=tool-00000000-0000-4000-8000-000000000000&name="+name).where("", "name", name)
}

func (a *lettaAPI) mcpServerNamed(name string) document {
	a.t.Helper()
	return a.get("/mcp-servers/").where("", "server_name", name)
}

func (a *lettaAPI) toolReturns(agentID, tool, want string) {
	a.t.Helper()
	if got := a.toolReturn(agentID, tool); !strings.Contains(got, a.unique(want)) {
		a.t.Fatalf("%s returned %q, want %q", tool, got, want)
	}
}

func TestAccMCPServerLifecycle(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	agents := agentConfig("all", "tool_ids = values(letta_mcp_server.crm.tool_ids)") + agentConfig("one") + `
resource "letta_agent_tool_attachment" "find" {
  agent_id = letta_agent.one.id
  tool_id  = letta_mcp_server.crm.tool_ids["find_UNIQ"]
}
`
	ws.writeFile("tools.txt", "")
	env := func(token string) string {
		return fmt.Sprintf("env_wo = { TOKEN = %q, TOOLS_FILE = %q }", token, filepath.Join(ws.dir, "tools.txt"))
	}
	tools := []string{"find_UNIQ", "old_UNIQ"}
	ws.apply(agents + ws.mcpConfig("crm", tools, env("first-secret"))).lacks("first-secret")
	all, one, find := ws.id("letta_agent.all"), ws.id("letta_agent.one"), ws.api.toolNamed("find_UNIQ").text("id")
	ws.api.toolReturns(all, "old_UNIQ", "old_UNIQ has first-secret")

	ws.writeFile("tools.txt", "later_UNIQ")
	ws.apply(agents+ws.mcpConfig("crm", tools, env("second-secret"))).
		has("0 added, 1 changed, 0 destroyed", "on one side only: TOKEN", "now offers other tools", "later_UNIQ").lacks("second-secret")
	if strings.Contains(ws.readFile("terraform.tfstate"), "-secret") {
		t.Error("the state holds a secret")
	}
	ws.apply(agents + ws.mcpConfig("crm", tools, "tools_version = 1"))
	ws.api.toolReturns(all, "later_UNIQ", "has second-secret")

	// An unset environment outlives a change of the arguments.
	tools = []string{"find_UNIQ", "new_UNIQ", "invalid_UNIQ"}
	ws.apply(agents+ws.mcpConfig("crm", tools)).has("Letta left out tools", "invalid_UNIQ")
	ws.api.toolNamed("old_UNIQ").is("", "null")
	ws.api.toolNamed("find_UNIQ").is("id", `"`+find+`"`)
	ws.api.toolReturns(all, "new_UNIQ", "has second-secret")

	ws.api.delete("/tools/" + find)
	ws.repair().has("tools_stale = true -> false")
	ws.api.toolReturns(one, "find_UNIQ", "has second-secret")

	id := ws.id("letta_mcp_server.crm")
	ws.api.patch("/mcp-servers/"+id, `{"config": {"mcp_server_type": "stdio", "command": "other", "args": [], "env": {"TOKEN": "x"}}}`)
	ws.apply(agents + ws.mcpConfig("crm", tools, "env_wo = {}"))
	ws.api.toolReturns(one, "find_UNIQ", "has no token")
	ws.api.toolNamed("later_UNIQ").is("", "null")

	// A rename replaces it: Letta's own would break the tools.
	ws.apply(agents + strings.Replace(ws.mcpConfig("crm", tools), "crm_UNIQ", "sales_UNIQ", 1)).has("must be replaced")
	ws.api.isGone("/mcp-servers/" + id)
	ws.api.toolReturns(one, "find_UNIQ", "has no token")

	ws.api.delete("/mcp-servers/" + ws.id("letta_mcp_server.crm"))
	ws.repair().has("letta_mcp_server.crm will be created")
	ws.destroy()
	ws.api.mcpServerNamed("sales_UNIQ").is("", "null")
	ws.api.toolNamed("find_UNIQ").is("", "null")
}

func TestAccMCPServerHarmsNothing(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	proxy := ws.throughProxy()
	mine := ws.api.newTool("mine_UNIQ")
	ws.writeFile("mcp_server.py", mcpServerScript)
	theirs := ws.api.post("/mcp-servers/", fmt.Sprintf(
		`{"server_name": "theirs_UNIQ", "config": {"mcp_server_type": "stdio", "command": %q, "args": %s, "env": {"TOKEN": "their-secret"}}}`,
		ws.api.server.Python, ws.mcpArgs("their_tool_UNIQ"))).text("id")

	dead := strings.Replace(ws.mcpConfig("dead", nil), "mcp_server.py", "absent.py", 1)
	ws.applyFails(dead+ws.mcpConfig("theirs", nil)+ws.mcpConfig("clash", []string{"mine_UNIQ", "their_tool_UNIQ", "web_search", "free_UNIQ"})).
		has("Letta could not list its tools", "Failed to connect", `MCP server "theirs_UNIQ" already exists`, "to = letta_mcp_server.<name>",
			"mine_UNIQ ("+mine+")", "their_tool_UNIQ (", "web_search (")
	if writes := writesIn(proxy.take()); len(writes) != 2 || len(matching(`/servers/test$`, writes)) != 2 {
		t.Errorf("the refusals sent %q, want one trial each for two servers", writes)
	}

	generated := ws.adoptsAsItIs(generatedImport("letta_mcp_server.theirs", "theirs_UNIQ"))
	if strings.Contains(generated+ws.readFile("terraform.tfstate"), "their-secret") {
		t.Errorf("the import holds the secret:\n%s", generated)
	}
	ws.writeFile("generated.tf", "")
	ws.applyFails(ws.mcpConfig("theirs", []string{"their_tool_UNIQ", "mine_UNIQ"})).has("names are in use: mine_UNIQ")
	ws.api.get("/mcp-servers/"+theirs).is("args", ws.mcpArgs("their_tool_UNIQ")).is("env.TOKEN", `"their-secret"`)

	proxy.fail(`/refresh$`, http.StatusInternalServerError)
	ws.applyFails(ws.mcpConfig("theirs", []string{"their_tool_UNIQ", "more_UNIQ"}))
	proxy.spoilWith(nil)
	ws.repair().has("tools_stale = true -> false")

	// A tool that was overwritten by hand is no longer the server's, and outlives it.
	overwritten := ws.api.newTool("more_UNIQ")
	ws.expect(1, "apply", "-auto-approve").has("names are in use: more_UNIQ")
	ws.destroy()
	ws.api.get("/tools/"+overwritten).is("tool_type", `"custom"`)
	ws.api.get("/tools/"+mine).is("tool_type", `"custom"`)
}

func TestAccMCPServerMistakesSurfaceAtPlan(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	local := httptest.NewServer(http.NotFoundHandler())
	defer local.Close()
	ws.planFails(ws.mcpConfig("spaced", []string{"two words"}, `headers_wo = { Authorization = "literal-secret" }`)+fmt.Sprintf(`
resource "letta_mcp_server" "local" {
  name    = "local_UNIQ"
  type    = "streamable_http"
  url     = %q
  command = "npx"
}
resource "letta_mcp_server" "bare" {
  name = "bare_UNIQ"
  type = "sse"
}`, local.URL)).has("splits an argument at white space", "does not use headers_wo", "private addresses, such as 127.0.0.1",
		"does not use command", `type "sse" needs url`).lacks("literal-secret")
}

func TestMCPArguments(t *testing.T) {
	for argument, valid := range map[string]bool{"--root=/srv": true, "é": true, "": false, "a b": false, "a\tb": false, "a\u00a0b": false, "a\x1fb": false} {
		if err := checkMCPArgument(argument); (err == nil) != valid {
			t.Errorf("%q: %v", argument, err)
		}
	}
}
