package v1_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-letta/internal/acctest"
)

func TestAccDataSources(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	// Letta's own list of an agent's tools stops at 10.
	var tools []string
	for i := range 30 {
		tools = append(tools, ws.API.NewTool(fmt.Sprintf("tool_%d_UNIQ", i), `"tags": ["many"]`))
	}
	policy := ws.API.Post("/blocks/", `{"label": "policy UNIQ", "value": "Be kind.", "read_only": true, "limit": 500, "tags": ["shared"], "metadata": {"n": 1}}`).Text("id")
	agent := ws.API.NewAgent(`"name": "b_UNIQ", "tags": ["UNIQ", "prod"], "secrets": {"TOKEN": "hush-UNIQ"}, "context_window_limit": 20000`,
		`"memory_blocks": [{"label": "human", "value": "Nothing yet."}]`,
		fmt.Sprintf(`"block_ids": [%q], "tool_ids": ["%s"]`, policy, strings.Join(tools, `", "`)))
	ws.API.Learn(agent, "human", "Likes tea.")
	sleeper := ws.API.NewAgent(`"name": "a_UNIQ", "tags": ["UNIQ"], "enable_sleeptime": true, "embedding": "openai/text-embedding-3-small"`)
	ws.API.Patch("/agents/"+ws.API.Agent(sleeper).Text("managed_group.agent_ids.0"), `{"tags": ["UNIQ"]}`)

	ws.Apply(fmt.Sprintf(`
		data "letta_server" "this" {}
		data "letta_models" "all" {}
		data "letta_agent" "by_name" { name = "b_UNIQ" }
		data "letta_agent" "with_text" {
			name         = "b_UNIQ"
			include_text = true
		}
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

			include_text = true
		}`, sleeper, policy))

	ws.Resource("data.letta_server.this").Is("version", `"0.16.8"`)
	ws.Resource("data.letta_models.all").Is("models.openai/gpt-4o-mini.context_window", "128000").
		Is("embeddings.openai/text-embedding-3-small.dimensions", "1536")
	ws.Resource("data.letta_agent.by_name").Holds("tool_ids", tools...).Holds("secret_keys", "TOKEN").
		Holds("builtin_tools", "conversation_search", "memory_insert", "memory_replace").Is("context_window_limit", "20000").
		Is("blocks.human.value", "null").Is("blocks.policy "+ws.Unique("UNIQ.read_only"), "true")
	ws.Resource("data.letta_agent.with_text").Is("blocks.human.value", `"Nothing yet.\nLikes tea."`)
	ws.Resource("data.letta_agent.by_id").Is("name", `"a_UNIQ"`).Is("enable_sleeptime", "true")
	ws.Resource("data.letta_agents.tagged").Is("agents.name", `["a_UNIQ", "b_UNIQ"]`).Holds("ids", agent, sleeper)
	ws.Resource("data.letta_agents.both_tags").Holds("ids", agent)
	ws.Resource("data.letta_agents.none").Is("ids", "[]").Is("agents", "[]")
	ws.Resource("data.letta_tool.by_name").Is("builtin", "false").Is("source_type", `"python"`).Holds("tags", "many")
	ws.Resource("data.letta_tool.by_id").Is("name", `"tool_29_UNIQ"`).Is("description", `"Answer at once."`)
	ws.Resource("data.letta_tool.builtin").Is("builtin", "true").Is("source_code", "null")
	for _, address := range []string{"data.letta_block.by_label", "data.letta_block.by_id"} {
		ws.Resource(address).Is("value", "null").Is("limit", "500").Holds("tags", "shared").Is("metadata", `{"n": "1"}`)
	}
	ws.Resource("data.letta_block.of_agent").Is("value", `"Nothing yet.\nLikes tea."`)
	if strings.Contains(ws.ReadFile("terraform.tfstate"), "hush-") {
		t.Fatal("the state holds a secret")
	}
}

func TestAccDataSourcesRefuseToGuess(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	twin := `"name": "twin_UNIQ", "memory_blocks": [{"label": "notes_UNIQ", "value": ""}]`
	first, second := ws.API.NewAgent(twin, `"tags": ["old"]`), ws.API.NewAgent(twin)

	ws.PlanFails(fmt.Sprintf(`
		data "letta_agent" "twin" { name = "twin_UNIQ" }
		data "letta_agent" "prefix" { name = "twin" }
		data "letta_agent" "gone" { id = "agent-00000000-0000-4000-8000-000000000000" }
		data "letta_tool" "none" { name = "none_UNIQ" }
		data "letta_block" "twin" { label = "notes_UNIQ" }
		data "letta_block" "not_held" {
			agent_id = %q
			label    = "human"
		}`, first)).Has(
		`More than one agent has the name "twin_UNIQ"`, first+`, tags ["old"]`, second,
		`No agent has the name "twin"`, `Cannot read agent "agent-00000000`, `No tool has the name "none_UNIQ"`,
		`More than one block has the label "notes_UNIQ"`, ws.API.Agent(first).Text("blocks.0.id"), ws.API.Agent(second).Text("blocks.0.id"),
		`holds no block with the label "human"`, `are: "notes_UNIQ"`)

	ws.PlanFails(`
		data "letta_agent" "neither" {}
		data "letta_tool" "name_as_id" { id = "web_search" }
		data "letta_agents" "null_tag" { tags = [null] }`).Has("one (and only one) of [name]", "Invalid ID", "null value")
}
