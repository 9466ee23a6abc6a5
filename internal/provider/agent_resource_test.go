package provider

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/terraform"
)

func TestAccAgentLifecycle(t *testing.T) {
	t.Parallel()
	api := newLettaAPI(t)
	const address = "letta_agent.test"
	bare := "resource \"letta_agent\" \"test\" {\n  model = \"openai/gpt-4o-mini\"\n  deletion_protection = false\n}"
	full := api.unique(toolConfig("tool") + agentConfig("test", `model = "openai/gpt-4o"
		description                     = "Helps."
		system                          = "Be brief."
		embedding                       = "openai/text-embedding-3-small"
		context_window_limit            = 8000
		model_settings                  = { temperature = 0.1, max_output_tokens = 50, strict = true, response_format = { type = "json_object" } }
		compaction_settings             = { mode = "all", prompt = "Sum up.", clip_chars = 70, sliding_window_percentage = 0.6 }
		tags                            = ["a", "b"]
		metadata                        = { team = "care" }
		timezone                        = "Asia/Tokyo"
		message_buffer_autoclear        = true
		max_files_open                  = 4
		builtin_tools                   = ["web_search"]
		tool_ids                        = [letta_tool.tool.id]
		tool_rules                      = [{ type = "exit_loop", tool_name = "web_search" }]`))
	var agentID string
	hasDefaults := func(id string) document {
		return api.agent(id).is("description", `""`).holds("tags").is("metadata.team", "null").is("timezone", `"UTC"`).
			is("message_buffer_autoclear", "false").is("max_files_open", "10").is("per_file_view_window_char_limit", "25000").
			is("llm_config.context_window", "128000").is("llm_config.temperature", "1").is("llm_config.max_tokens", "16384").
			is("llm_config.strict", "false").is("llm_config.parallel_tool_calls", "false").is("llm_config.response_format", "null").
			is("compaction_settings.mode", `"sliding_window"`).is("compaction_settings.clip_chars", "50000")
	}

	runSteps(t, resource.TestCase{
		Steps: []resource.TestStep{
			{Config: bare, Check: withID(address, func(id string) {
				agentID = id
				api.agent(id).is("agent_type", `"letta_v1_agent"`).holds("tool_rules").holds("tools.name", "conversation_search", "memory_insert", "memory_replace")
			})},
			{Config: full, ConfigPlanChecks: expectAction(address, plancheck.ResourceActionUpdate), Check: withID(address, func(string) {
				api.agent(agentID).is("name", `"test_UNIQ"`).is("model", `"openai/gpt-4o"`).holds("tags", "a", "b").holds("tools.name", "web_search", "tool_UNIQ").
					is("compaction_settings.prompt", `"Sum up."`).is("max_files_open", "4").is("per_file_view_window_char_limit", "5000")
			})},
			{
				ResourceName: address, ImportState: true, ImportStateVerify: true,
				ImportStateVerifyIgnore: []string{"deletion_protection", "block_ids", "folder_ids", "compaction_settings.prompt"},
			},
			{Config: api.unique(toolConfig("tool")) + bare, ConfigPlanChecks: expectAction(address, plancheck.ResourceActionUpdate), Check: withID(address, func(string) {
				// What is left alone when unset is still there.
				agent := hasDefaults(agentID).is("name", `"test_UNIQ"`).is("system", `"Be brief."`).is("embedding", `"openai/text-embedding-3-small"`).
					holds("tools.name", "web_search", "tool_UNIQ").holds("tool_rules.type", "exit_loop")
				if agent.text("compaction_settings.prompt") == "Sum up." {
					t.Error("the compaction prompt was kept")
				}
			})},
			{PreConfig: func() { api.delete("/agents/" + agentID) }, Config: bare, ConfigPlanChecks: expectAction(address, plancheck.ResourceActionCreate)},
		},
		CheckDestroy: func(state *terraform.State) error {
			api.isGone("/agents/" + state.RootModule().Resources[address].Primary.ID)
			return nil
		},
	})
}

func TestAccAgentPromptReachesTheModel(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	proxy := ws.throughProxy()
	ws.apply(agentConfig("agent", `system = "First prompt."`))
	agent := ws.id("letta_agent.agent")
	conversation := ws.api.newConversation(agent)
	ws.api.promptHas(agent, "First prompt.")

	proxy.take()
	changed := []string{`system = "Second prompt."`, `timezone = "Asia/Tokyo"`, `memory = { notes = { value = "A note." } }`,
		`tool_rules = [{ type = "max_count_per_step", tool_name = "memory_insert", max_count_limit = 3 }]`}
	ws.apply(agentConfig("agent", changed...))
	if recompiles := matching("/agents/.*/recompile", proxy.take()); len(recompiles) != 1 {
		t.Fatalf("want one recompile, got %v", recompiles)
	}
	for _, id := range []string{agent, conversation} {
		ws.api.promptHas(id, "Second prompt.", "!First prompt.", "A note.", "JST", "memory_insert: at most 3")
	}

	ws.apply(agentConfig("agent", append(changed, `tags = ["x"]`, `model_settings = { temperature = 0 }`)...)).lacks("known after apply")
	if writes := writesIn(proxy.take()); len(writes) != 1 {
		t.Fatalf("a change outside the prompt should be one PATCH, got %v", writes)
	}
}

func TestAccProtectedAgentSurvives(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	links := toolConfig("tool") + attachmentConfig("tool", "agent", "tool")
	ws.apply(protectedAgentConfig("agent") + links)
	agent := ws.id("letta_agent.agent")

	ws.expect(1, "destroy", "-auto-approve").has("Protected from deletion", agent, "deletion_protection = false")
	ws.expect(1, "apply", "-auto-approve", "-replace=letta_agent.agent").has("This would replace the agent")
	ws.applyFails(protectedAgentConfig("agent", `agent_type = "react_agent"`) + links).has("This would replace the agent")
	ws.applyFails(agentConfig("agent", `agent_type = "react_agent"`) + links).has("apply that on its own first")
	ws.applyFails(toolConfig("tool")).has("Protected from deletion")
	ws.api.agent(agent).where("tools", "name", "tool_UNIQ").is("tool_type", `"custom"`)

	// Terraform does not ask before it replaces a tainted resource.
	ws.expect(0, "taint", "letta_agent.agent")
	ws.applyFails(protectedAgentConfig("agent") + links).has("Protected from deletion")
	ws.expect(0, "untaint", "letta_agent.agent")
	ws.api.agent(agent)

	// The successor of an agent that was deleted by hand is no replacement.
	ws.apply(protectedAgentConfig("agent", `description = "Updated while protected."`) + links)
	ws.api.delete("/agents/" + agent)
	ws.repair()

	ws.apply(agentConfig("agent") + links)
	agent = ws.id("letta_agent.agent")
	ws.apply(agentConfig("agent", `agent_type = "workflow_agent"`) + links).has("must be replaced")
	ws.api.isGone("/agents/" + agent)
	ws.api.agent(ws.id("letta_agent.agent")).is("agent_type", `"workflow_agent"`).is("message_buffer_autoclear", "true")
}

func TestAccImportedAgentIsLeftAsItIs(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	proxy := ws.throughProxy()
	agent := ws.api.newAgent(`"name": "agent_UNIQ"`, `"agent_type": "memgpt_v2_agent"`, `"metadata": {"size": 3, "deep": {"a": [1]}}`,
		`"memory_blocks": [{"label": "human", "value": "Learned."}]`, `"secrets": {"KEY": "kept-secret"}`, fmt.Sprintf(`"tool_ids": [%q]`, ws.api.newTool("tool_UNIQ")))
	metadata := `metadata = { size = "3", deep = jsonencode({ a = [1] })%s }`

	ws.planFails(protectedAgentConfig("agent") + importConfig("letta_agent.agent", "agent_UNIQ")).has("imported by its ID")
	ws.apply(protectedAgentConfig("agent", fmt.Sprintf(metadata, "")) + importConfig("letta_agent.agent", agent)).has("1 imported, 0 added, 0 changed")
	if writes := writesIn(proxy.take()); len(writes) > 0 {
		t.Fatalf("the import wrote %v", writes)
	}
	ws.resource("letta_agent.agent").is("deletion_protection", "true").is("memory", "null").holds("block_ids", ws.api.agent(agent).texts("blocks.id")...)

	ws.apply(protectedAgentConfig("agent", fmt.Sprintf(metadata, `, team = "care"`)))
	ws.api.agent(agent).is("metadata", `{"size": 3, "deep": {"a": [1]}, "team": "care"}`).is("secrets.value", `["kept-secret"]`).is("blocks.value", `["Learned."]`)
}

func TestAccAgentMistakesSurfaceAtPlan(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	proxy := ws.throughProxy()
	declare := func(mistakes map[string]string) (config string, messages []string) {
		for arguments, message := range mistakes {
			config += agentConfig(fmt.Sprintf("a%d", len(messages)), arguments)
			messages = append(messages, message)
		}
		return config, messages
	}

	config, messages := declare(map[string]string{
		`timezone = "Paris"`:                     `"Paris" is not an IANA time zone`,
		`model = "gpt-4o"`:                       "must be a provider and a model",
		`context_window_limit = 0`:               "context_window_limit value must be between",
		`model_settings = { temperature = 7 }`:   "temperature value must be between",
		`max_files_open = 1001`:                  "max_files_open value must be between",
		`system = "a\u0000"`:                     "Text holds a NUL byte",
		`builtin_tools = ["websearch"]`:          "The nearest are: web_search",
		`builtin_tools = ["open_files"]`:         "with the agent's folders",
		`tool_ids = ["lookup_order"]`:            `which is "tool-" and a UUID`,
		`metadata = { terraform_create_id = 1 }`: "must be none of",
		`secrets_wo_version = 1`:                 `"secrets_wo" must be specified`,

		`memory = { a = { value = "x", initial_value = "y" } }`:                         "cannot be specified when",
		`model_settings = { response_format = { type = "json_schema" } }`:               "The response format has no schema",
		`tool_rules = [{ type = "conditional", tool_name = "a" }]`:                      `A "conditional" rule needs child_output_mapping`,
		`tool_rules = [{ type = "exit_loop", tool_name = "a", children = ["b"] }]`:      `A "exit_loop" rule has no children`,
		`tool_rules = [{ type = "run_first", tool_name = "a", args = jsonencode([]) }]`: "Not a JSON object",

		`tool_rules = [{ type = "constrain_child_tools", tool_name = "a", children = ["b"], child_arg_nodes = [{ name = "c" }] }]`: `"c" is not`,
		`tool_rules = [{ tool_name = "a" }]`: "Every rule needs type and tool_name",
	})
	ws.write(config)
	ws.expect(1, "validate").has(messages...)

	config, messages = declare(map[string]string{
		`enable_sleeptime = true`:                                                      "Sleeptime needs an embedding model",
		`model_settings = { reasoning_effort = "low" }`:                                "Letta does not send reasoning_effort to openai/gpt-4o-mini",
		"model = \"openai/o4-mini\"\nmodel_settings = { temperature = 0 }":             "Letta does not send temperature to openai/o4-mini",
		"model = \"anthropic/claude-haiku-4-5\"\nmodel_settings = { temperature = 0 }": "set reasoning_budget_tokens = 0",
		`block_ids = ["block-00000000-0000-4000-8000-000000000000"]`:                   "Check the ID",
	})
	ws.planFails(config + strings.Replace(agentConfig("named"), "named_UNIQ", "a/b", 1)).has(messages...).has("Invalid agent name")

	ws.applyFails(agentConfig("typo", `model = "openai/gpt-4o-mni"`, `memory = { notes = {} }`)+agentConfig("embeds", `embedding = "openai/small"`)).
		has("Warning: Unknown model", "Error: Unknown model", "The nearest are: openai/gpt-4o-mini", "Error: Unknown embedding")
	if writes := writesIn(proxy.take()); len(writes) > 0 {
		t.Fatalf("a refused configuration wrote %v", writes)
	}
}
