package agent_test

import (
	"testing"

	"terraform-provider-letta/internal/acctest"
)

func TestAccEveryTypeOfRule(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	tools := acctest.ToolConfig("a") + acctest.ToolConfig("b")
	const links = "tool_ids = [letta_tool.a.id, letta_tool.b.id]\nbuiltin_tools = [\"memory_insert\"]"
	const rules = `tool_rules = [
		{ type = "run_first", tool_name = "a_UNIQ", args = "{ \"x\": 1 }" },
		{ type = "exit_loop", tool_name = "b_UNIQ" },
		{ type = "continue_loop", tool_name = "a_UNIQ" },
		{ type = "required_before_exit", tool_name = "b_UNIQ" },
		{ type = "requires_approval", tool_name = "memory_insert" },
		{ type = "max_count_per_step", tool_name = "a_UNIQ", max_count_limit = 2 },
		{ type = "constrain_child_tools", tool_name = "a_UNIQ", children = ["b_UNIQ"], child_arg_nodes = [{ name = "b_UNIQ", args = jsonencode({ y = true }) }] },
		{ type = "parent_last_tool", tool_name = "a_UNIQ", children = ["b_UNIQ"] },
		{ type = "conditional", tool_name = "b_UNIQ", child_output_mapping = { yes = "a_UNIQ" }, default_child = "memory_insert", require_output_mapping = false },
	]`
	ws.Apply(tools + acctest.AgentConfig("agent", links, rules)).Lacks("will not have")
	agent := ws.ID("letta_agent.agent")
	stored := func() {
		t.Helper()
		live := ws.API.Agent(agent).Holds("tool_rules.type", "run_first", "exit_loop", "continue_loop", "required_before_exit", "requires_approval",
			"max_count_per_step", "constrain_child_tools", "parent_last_tool", "conditional")
		live.Where("tool_rules", "type", "run_first").Is("args", `{"x": 1}`)
		live.Where("tool_rules", "type", "constrain_child_tools").Is("child_arg_nodes", `[{"name": "b_UNIQ", "args": {"y": true}}]`)
		live.Where("tool_rules", "type", "conditional").Is("child_output_mapping", `{"yes": "a_UNIQ"}`).Is("default_child", `"memory_insert"`)
	}
	stored()

	ws.Apply(tools + acctest.AgentConfig("agent", links, "tool_rules = []"))
	ws.API.Agent(agent).Holds("tool_rules")
	ws.Apply(tools + acctest.AgentConfig("agent", links, rules))
	stored()

	ws.PlanFails(tools+acctest.AgentConfig("agent", links, `tool_rules = [{ type = "requires_approval", tool_name = "typo" }, { type = "exit_loop", tool_name = "web_search" }]`)+
		acctest.AgentConfig("attached", `tool_rules = [{ type = "requires_approval", tool_name = "nowhere" }]`)).
		Has("Error: A rule names a tool that the agent will not have", `names "typo"`, "not among the agent's builtin_tools", `"nowhere", and the server has no such tool`).
		Lacks("Warning: A rule")

	// An attachment may bring any tool that exists, or that this apply creates.
	ws.PlanChanges(tools + acctest.ToolConfig("later") + acctest.AgentConfig("agent",
		`tool_rules = [{ type = "exit_loop", tool_name = "a_UNIQ" }, { type = "requires_approval", tool_name = letta_tool.later.name }]`)).Lacks("will not have")
}
