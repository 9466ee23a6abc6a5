package provider

import (
	"fmt"
	"strings"
	"testing"
)

func TestAccDataSources(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	// Letta's own list of an agent's tools stops at 10.
	var tools []string
	for i := range 30 {
		tools = append(tools, ws.api.newTool(fmt.Sprintf("tool_%d_UNIQ", i), `"tags": ["many"]`))
	}
	policy := ws.api.post("/blocks/", `{"label": "policy UNIQ", "value": "Be kind.", "read_only": true, "limit": 500, "tags": ["shared"], "metadata": {"n": 1}}`).text("id")
	agent := ws.api.newAgent(`"name": "b_UNIQ", "tags": ["UNIQ", "prod"], "secrets": {"TOKEN": "hush-UNIQ"}, "context_window_limit": 20000`,
		`"memory_blocks": [{"label": "human", "value": "Nothing yet."}]`,
		fmt.Sprintf(`"block_ids": [%q], "tool_ids": ["%s"]`, policy, strings.Join(tools, `", "`)))
	ws.api.learn(agent, "human", "Likes tea.")
	sleeper := ws.api.newAgent(`"name": "a_UNIQ", "tags": ["UNIQ"], "enable_sleeptime": true, "embedding": "openai/text-embedding-3-small"`)
	ws.api.patch("/agents/"+ws.api.agent(sleeper).text("managed_group.agent_ids.0"), `{"tags": ["UNIQ"]}`)

	ws.apply(fmt.Sprintf(`
		data "letta_server" "this" {}
		data "letta_models" "all" {}
		data "letta_agent" "by_name" { name = "b_UNIQ" }
		data "letta_agent" "by_id" { id = %q }
		data "letta_agents" "tagged" { tags = ["UNIQ"] }
		data "letta_agents" "both_tags" { tags = ["UNIQ", "prod"] }
		data "letta_agents" "none" { name = "nobody_UNIQ" }
		data "letta_tool" "by_name" { name = "tool_0_UNIQ" }
		data "letta_tool" "by_id" { id = data.letta_agent.by_name.tools["tool_29_UNIQ"] }
		data "letta_tool" "builtin" { name = "web_search" }
		data "letta_block" "by_label" { label = "policy UNIQ" }
		data "letta_block" "by_id" { id = %q }
		data "letta_block" "of_agent" {
			agent_id = data.letta_agent.by_name.id
			label    = "human"
		}`, sleeper, policy))

	ws.resource("data.letta_server.this").is("version", `"0.16.8"`)
	ws.resource("data.letta_models.all").is("models.openai/gpt-4o-mini.context_window", "128000").
		is("embeddings.openai/text-embedding-3-small.dimensions", "1536")
	ws.resource("data.letta_agent.by_name").holds("tool_ids", tools...).holds("secret_keys", "TOKEN").
		holds("builtin_tools", "conversation_search", "memory_insert", "memory_replace").is("context_window_limit", "20000").
		is("blocks.human.value", `"Nothing yet.\nLikes tea."`).is("blocks.policy "+ws.unique("UNIQ.read_only"), "true")
	ws.resource("data.letta_agent.by_id").is("name", `"a_UNIQ"`).is("enable_sleeptime", "true")
	ws.resource("data.letta_agents.tagged").is("agents.name", `["a_UNIQ", "b_UNIQ"]`).holds("ids", agent, sleeper)
	ws.resource("data.letta_agents.both_tags").holds("ids", agent)
	ws.resource("data.letta_agents.none").is("ids", "[]").is("agents", "[]")
	ws.resource("data.letta_tool.by_name").is("builtin", "false").is("source_type", `"python"`).holds("tags", "many")
	ws.resource("data.letta_tool.by_id").is("name", `"tool_29_UNIQ"`).is("description", `"Answer at once."`)
	ws.resource("data.letta_tool.builtin").is("builtin", "true").is("source_code", "null")
	for _, address := range []string{"data.letta_block.by_label", "data.letta_block.by_id"} {
		ws.resource(address).is("value", `"Be kind."`).is("limit", "500").holds("tags", "shared").is("metadata", `{"n": "1"}`)
	}
	ws.resource("data.letta_block.of_agent").is("value", `"Nothing yet.\nLikes tea."`)
	if strings.Contains(ws.readFile("terraform.tfstate"), "hush-") {
		t.Fatal("the state holds a secret")
	}
}

func TestAccDataSourcesRefuseToGuess(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	twin := `"name": "twin_UNIQ", "memory_blocks": [{"label": "notes_UNIQ", "value": ""}]`
	first, second := ws.api.newAgent(twin, `"tags": ["old"]`), ws.api.newAgent(twin)

	ws.planFails(fmt.Sprintf(`
		data "letta_agent" "twin" { name = "twin_UNIQ" }
		data "letta_agent" "prefix" { name = "twin" }
		data "letta_agent" "gone" { id = "agent-00000000-0000-4000-8000-000000000000" }
		data "letta_tool" "none" { name = "none_UNIQ" }
		data "letta_block" "twin" { label = "notes_UNIQ" }
		data "letta_block" "not_held" {
			agent_id = %q
			label    = "human"
		}`, first)).has(
		`More than one agent has the name "twin_UNIQ"`, first+`, tags ["old"]`, second,
		`No agent has the name "twin"`, `Cannot read agent "agent-00000000`, `No tool has the name "none_UNIQ"`,
		`More than one block has the label "notes_UNIQ"`, ws.api.agent(first).text("blocks.0.id"), ws.api.agent(second).text("blocks.0.id"),
		`holds no block with the label "human"`, `are: "notes_UNIQ"`)

	ws.planFails(`
		data "letta_agent" "neither" {}
		data "letta_tool" "name_as_id" { id = "web_search" }
		data "letta_agents" "null_tag" { tags = [null] }`).has("one (and only one) of [name]", "Invalid ID", "null value")
}
