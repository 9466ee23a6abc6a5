package provider

import (
	"fmt"
	"path/filepath"
	"testing"

	"terraform-provider-letta/internal/client"
)

// newMCPServer makes a stdio server with a secret. It offers a tool for each argument.
func (w *workspace) newMCPServer(name string, args ...string) string {
	w.t.Helper()
	w.writeFile("mcp_server.py", mcpServerScript)
	return w.api.post("/mcp-servers/", fmt.Sprintf(`{"server_name": %q, "config": {"mcp_server_type": "stdio", "command": %q, "args": %s,
		"env": {"TOKEN": "hush-UNIQ"}}}`, name, w.api.server.Python, jsonList(append([]string{filepath.Join(w.dir, "mcp_server.py")}, args...)...))).text("id")
}

func TestAccLookUpKnowledge(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	folder := ws.api.post("/folders/", `{"name": "docs_UNIQ", "instructions": "Cite it.", "metadata": {"team": "a"}, `+withEmbedding+`}`).text("id")
	ws.api.post("/folders/", `{"name": "docs_UNIQ_old", `+withEmbedding+`}`)
	ws.api.post("/archives/", `{"name": "kept_UNIQ"}`)
	ws.api.post("/archives/", `{"name": "kept_UNIQ_old"}`)
	ws.newMCPServer("crm_UNIQ", "find_UNIQ")
	leaky := ws.newMCPServer("leaky_UNIQ", "--api-key=hush-UNIQ")

	ws.planFails(`data "letta_folder" "part" { name = "docs_UNIQ_" }`).has(`No folder has the name "docs_UNIQ_"`)
	ws.apply(fmt.Sprintf(`
		data "letta_folder" "by_name" { name = "docs_UNIQ" }
		data "letta_folder" "by_id" { id = %q }
		data "letta_tool" "mcp" { name = "find_UNIQ" }`, folder))
	ws.resource("data.letta_folder.by_name").is("id", fmt.Sprintf("%q", folder)).is("instructions", `"Cite it."`).is("metadata", `{"team": "a"}`)
	ws.resource("data.letta_folder.by_id").is("name", `"docs_UNIQ"`).is("embedding", `"openai/text-embedding-3-small"`)
	ws.resource("data.letta_tool.mcp").is("tool_type", `"external_mcp"`).is("builtin", "false").is("source_code", "null")
	if !hasActionsAndQueries(t) {
		return
	}

	ws.write("")
	found, _ := ws.query(listConfig("folder", "name", `name = "docs_UNIQ"`) + listConfig("archive", "name", `name = "kept_UNIQ"`) +
		listConfig("mcp_server", "name", `name = "leaky_UNIQ"`) + listConfig("tool", "mcp", `name = "find_UNIQ"`))
	checkFound(t, found, map[string][]string{"folder.name": {"docs_UNIQ"}, "archive.name": {"kept_UNIQ"}, "mcp_server.name": {"leaky_UNIQ"}, "tool.mcp": nil})
	ws.expect(0, "query", "-generate-config-out=generated.tf").has("Some MCP servers are left out", leaky, "seem to hold a credential").lacks("hush-UNIQ")
	output{ws, ws.readFile("generated.tf")}.has("docs_UNIQ").lacks("hush-UNIQ")

	mcpTool := ws.api.toolNamed("find_UNIQ").text("id")
	ws.remove("generated.tf")
	ws.apply(triggered("run_tool", "mcp", set("tool_id", mcpTool), set("agent_id", ws.api.newAgent(`"tool_ids": `+jsonList(mcpTool))))).
		has("returned: find_UNIQ has ***")
}

func TestCredentialInClear(t *testing.T) {
	for text, want := range map[string]bool{
		"https://mcp.example.com/mcp?api_key=abc": true, "postgresql://app:abc@db/orders": true, "--token": true, "GITHUB_TOKEN=abc": true,
		"Authorization:Bearer": true, "https://mcp.example.com:8443/mcp?team=a": false, "@example/keyring-server": false, "--max-tokens": false,
	} {
		for _, connection := range []client.MCPConnection{{URL: text}, {Args: []string{"serve", text}}} {
			server := &client.MCPServer{MCPServerSpec: client.MCPServerSpec{MCPConnection: connection}}
			if got := credentialInClear(server) != ""; got != want {
				t.Errorf("%q is taken for a credential: %t, want %t", text, got, want)
			}
		}
	}
}
