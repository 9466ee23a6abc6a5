package export_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"terraform-provider-letta/internal/acctest"
	"terraform-provider-letta/internal/devserver"
)

const (
	embedding = `"embedding": "openai/text-embedding-3-small"`
	// awkward would be run, or would end a string or a heredoc, if it were written into HCL as it is.
	awkward    = "${file(\"absent\")} %{ if true } $${x} \\ \"\r\nEOT\n\t<é>\n"
	decomposed = "Cafe\u0301 opens at nine.\n"
)

func asJSON(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

func newTool(a *acctest.LettaAPI, source string, fields ...string) string {
	a.T.Helper()
	return a.Post("/tools/", "{"+strings.Join(append(fields, `"source_code": `+asJSON(source)), ", ")+"}").Text("id")
}

func schemaField(name, properties string) string {
	return fmt.Sprintf(`"json_schema": {"name": %q, "description": "Written by hand.",
		"parameters": {"type": "object", "properties": {%s}, "required": []}}`, name, properties)
}

func fillWithTools(a *acctest.LettaAPI) []string {
	a.T.Helper()
	return []string{
		newTool(a, "def lookup(city: str) -> str:\n    \"\"\"Look up ${x} and %{y}.\n\n    Args:\n        city: Where.\n    \"\"\"\n    return city\n"),
		newTool(a, "def bare(zone=None, area=None):\n    return 'x'\n", schemaField("bare", `"zone": {"type": "number", "minimum": 0.1}, "area": {"type": "string"}`)),
		newTool(a, strings.ReplaceAll(acctest.ToolSource("Lookup", "é"), "\n", "\r\n"), `"description": "Not the docstring."`),
		newTool(a, acctest.ToolSource("refund", "x"), `"default_requires_approval": true, "pip_requirements": [{"name": "httpx", "version": "0.28.1"}]`),
		newTool(a, "export function con(): string {\n  return 'x'\n}\n", `"source_type": "typescript"`, schemaField("con", "")),
	}
}

func newMCPServer(w *acctest.Workspace, name string, args ...string) (toolID string) {
	w.T.Helper()
	w.WriteFile("mcp_server.py", acctest.MCPServerScript)
	id := w.API.Post("/mcp-servers/", fmt.Sprintf(`{"server_name": %q, "config": {"mcp_server_type": "stdio", "command": %q, "args": %s, "env": {"TOKEN": "hush"}}}`,
		name, w.API.Server.Python, asJSON(append([]string{filepath.Join(w.Dir, "mcp_server.py")}, args...)))).Text("id")
	return w.API.Get("/mcp-servers/"+id+"/tools").Where("", "name", w.Unique(args[0])).Text("id")
}

func fillWithDocuments(a *acctest.LettaAPI) (folder string) {
	a.T.Helper()
	folder = a.Post("/folders/", `{"name": "../handbook", "instructions": "Search it first.", `+embedding+`}`).Text("id")
	for name, content := range map[string]string{
		"returns.md": awkward, "Returns.md": "Another case.\n", "../../outside.txt": "Still inside.\n", "menu.txt": decomposed,
		strings.Repeat("long name ", 22) + ".txt": "Short.",
	} {
		a.Upload(folder, name, content)
	}
	return folder
}

const everyRule = `[
	{"type": "run_first", "tool_name": "lookup", "args": {"z": 1, "city": "<${Paris}>"}},
	{"type": "exit_loop", "tool_name": "bare"},
	{"type": "requires_approval", "tool_name": "refund"},
	{"type": "max_count_per_step", "tool_name": "bare", "max_count_limit": 2},
	{"type": "constrain_child_tools", "tool_name": "lookup", "children": ["bare"], "child_arg_nodes": [{"name": "bare", "args": {"zone": 1.0}}]},
	{"type": "conditional", "tool_name": "Lookup", "child_output_mapping": {"true": "bare", "for": "con"}, "default_child": "lookup"}]`

// madeByTerraform has what only this provider can store, as after a state was lost.
const madeByTerraform = `
resource "letta_tool" "wrapped" {
  source_code = "import money\n\n\nasync def price() -> str:\n    \"\"\"Give the price.\"\"\"\n    return money.EURO\n"
  function    = "price"
  name        = "price_prod"
  modules     = { money = "EURO = '$${x}'\n" }
}
resource "letta_tool" "client" {
  client_side = true
  json_schema = jsonencode({ name = "ask_user", description = "Ask.", parameters = { type = "object", properties = {} } })
}
resource "letta_archive" "shared" {
  name      = "shared"
  embedding = "openai/text-embedding-3-small"
}
resource "letta_archive_passage" "seeded" {
  archive_id = letta_archive.shared.id
  text       = "Seeded."
}
resource "letta_agent" "managed" {
  name     = "managed"
  model    = "openai/gpt-4o-mini"
  tool_ids = [letta_tool.wrapped.id, letta_tool.client.id]
  memory   = { notes = { initial_value = "learned-soon" } }
}`

// fillV1Server makes an object of each type through the REST API, and gives the agent that uses the most.
func fillV1Server(w *acctest.Workspace, customers int) (support string) {
	w.T.Helper()
	a := w.API
	a.Post("/providers/", fmt.Sprintf(`{"name": "team gateway", "provider_type": "openai", "base_url": %q, "api_key": "%s-hush"}`,
		a.Server.Model.BaseURL("small"), devserver.ModelKey))
	sandbox := a.Post("/sandbox-config/", `{"config": {"timeout": 300, "pip_requirements": ["httpx"]}}`).Text("id")
	a.Post("/sandbox-config/"+sandbox+"/environment-variable", `{"key": "CRM_TOKEN", "value": "hush"}`)
	a.Post("/sandbox-config/"+sandbox+"/environment-variable", `{"key": "version", "value": "hush"}`)

	tools := append(fillWithTools(a), newMCPServer(w, "stock", "count_stock"))
	newMCPServer(w, "leaky", "list_leaks", "--token=hush")
	policy := a.Post("/blocks/", `{"label": "policy", "read_only": true, "limit": 500, "value": `+asJSON(awkward)+`}`).Text("id")
	notes := a.Post("/blocks/", `{"label": "team notes", "value": "learned-together"}`).Text("id")
	a.Post("/blocks/", `{"label": "human", "value": "learned-by an agent that is gone"}`)

	support = a.NewAgent(`"name": "support", "model": "openai-proxy/small", "tags": ["staff", "${tag}"], "secrets": {"TOKEN": "hush"}`, embedding,
		`"system": `+asJSON(awkward), `"description": `+asJSON(strings.Repeat("Helps. ", 60)), `"timezone": "Europe/Paris"`,
		`"metadata": {"lettactl.lastApplied": {"tools":["a"]}, "count": 3, "`+strings.Repeat("key ", 90)+`": "long"}`,
		`"tool_ids": `+asJSON(tools), `"block_ids": `+asJSON([]string{policy, notes}), `"folder_ids": `+asJSON([]string{fillWithDocuments(a)}),
		`"memory_blocks": [{"label": "human", "value": "Nothing yet."}, {"label": "a/b, c&d+e", "value": "learned-too", "limit": 900, "description": "Odd."},
			{"label": "persona", "value": "Be brief.\nBe kind.", "read_only": true}]`)
	a.Learn(support, "human", "learned-from a user")
	a.Patch("/agents/"+support, `{"tool_rules": `+everyRule+`}`)

	faq := a.Post("/archives/", `{"name": "faq", `+embedding+`}`).Text("id")
	a.Post("/archives/"+faq+"/passages", `{"text": "Returns are free.", "tags": ["returns"]}`)
	a.Patch("/agents/"+support+"/archives/attach/"+faq, "")
	fillWithOddAgents(a, notes)
	w.Write(madeByTerraform)
	w.Expect(0, "apply", "-auto-approve")
	a.Post("/archives/"+w.ID("letta_archive.shared")+"/passages", `{"text": "learned-by an agent that is gone"}`)
	newCustomers(a, customers, tools[:2], policy)
	return support
}

func fillWithOddAgents(a *acctest.LettaAPI, sharedBlock string) {
	a.T.Helper()
	for name, fields := range map[string]string{
		"Support":         `"model": "openai/gpt-4.1", "context_window_limit": 500000, "model_settings": {"provider_type": "openai", "temperature": 0.3}`,
		"../../up!":       `"system": "{\"role\": \"a prompt that is JSON\"}", "compaction_settings": {"mode": "all"}`,
		"../../up":        `"agent_type": "workflow_agent"`,
		"3 ${x} \"é\" 支持": `"enable_sleeptime": true, ` + embedding,
		"\x1b[2Jhidden":   `"hidden": true`,
	} {
		a.Patch("/agents/"+a.NewAgent(fields), `{"name": `+asJSON(name)+`}`)
	}
	newGatewayAgent(a, "Support", "https://gateway.example.com/v1?key=hush")
	tuned := a.Agent(newGatewayAgent(a, "night-shift", "https://gateway.example.com/v1", `"enable_sleeptime": true, "secrets": {"REGION": "hush"}`, embedding))
	a.Patch("/agents/"+tuned.Text("managed_group.agent_ids.0"), `{"model": "openai-proxy/small"}`)
	a.Patch("/groups/"+tuned.Text("managed_group.id"), `{"manager_config": {"manager_type": "sleeptime", "sleeptime_agent_frequency": 2}}`)
	builder := a.NewAgent(`"name": "builder", "tools": ["memory", "archival_memory_insert"], "block_ids": `+asJSON([]string{sharedBlock}), embedding)
	a.ToolReturn(builder, `memory {"command": "create", "path": "/memories/plans", "description": "learned-topic", "file_text": "learned-plan"}`)
	a.ToolReturn(builder, `archival_memory_insert {"content": "learned-fact"}`)
}

func newGatewayAgent(a *acctest.LettaAPI, name, endpoint string, fields ...string) string {
	a.T.Helper()
	id := a.NewAgent(append(fields, `"name": `+asJSON(name))...)
	config, _ := a.Agent(id).At("llm_config").Value.(map[string]any)
	config["model_endpoint"] = endpoint
	a.Patch("/agents/"+id, `{"llm_config": `+asJSON(config)+`}`)
	return id
}

// newCustomers makes agents as an application does, one for each of its users.
func newCustomers(a *acctest.LettaAPI, count int, tools []string, policy string) {
	var group errgroup.Group
	group.SetLimit(10)
	for i := range count {
		group.Go(func() error {
			a.NewAgent(fmt.Sprintf(`"name": "customer-%d", "tags": ["customer", "UNIQ"], "tool_ids": %s, "block_ids": [%q]`, i, asJSON(tools), policy),
				`"memory_blocks": [{"label": "human", "value": "learned-name"}, {"label": "persona", "value": "learned-tone"}]`)
			return nil
		})
	}
	_ = group.Wait()
}
