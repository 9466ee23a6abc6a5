package provider

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

func (a *lettaAPI) approvalRules(agentID string, want ...string) {
	a.t.Helper()
	var names []any
	for _, rule := range a.agent(agentID).list("tool_rules") {
		if rule.text("type") == "requires_approval" {
			names = append(names, rule.text("tool_name"))
		}
	}
	document{a.t, a.uniqueNames, names}.holds("", want...)
}

func TestAccParallelAttachmentsKeepEveryApprovalRule(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	ws.write(agentConfig("agent") + `
resource "letta_tool" "gated" {
  count                     = 25
  source_code               = "def gated_UNIQ_${count.index}() -> str:\n    \"\"\"Act.\"\"\"\n    return 'done'\n"
  default_requires_approval = true
}
resource "letta_agent_tool_attachment" "gated" {
  count    = 25
  agent_id = letta_agent.agent.id
  tool_id  = letta_tool.gated[count.index].id
}`)
	ws.expect(0, "apply", "-auto-approve", "-parallelism=25")
	var names []string
	for i := range 25 {
		names = append(names, fmt.Sprintf("gated_UNIQ_%d", i))
	}
	ws.api.approvalRules(ws.id("letta_agent.agent"), names...)
	ws.planIsEmpty()
}

func TestAccApprovalFollowsTheTool(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	const flag = "default_requires_approval = true"
	links := func(rules string) string {
		return agentConfig("agent", rules) + attachmentConfig("tool", "agent", "refund")
	}
	renamed := func(config string) string { return strings.Replace(config, "def refund_UNIQ", "def repay_UNIQ", 1) }

	ws.apply(toolConfig("refund") + links(""))
	agent := ws.id("letta_agent.agent")
	// Terraform knows nothing of this one, and the server's lists hide it.
	foreign := ws.api.newAgent(`"hidden": true`, fmt.Sprintf(`"tool_ids": [%q]`, ws.id("letta_tool.refund")))
	both := func(want ...string) {
		t.Helper()
		ws.api.approvalRules(agent, want...)
		ws.api.approvalRules(foreign, want...)
	}

	ws.apply(toolConfig("refund", flag) + links(""))
	both("refund_UNIQ")

	// The new name is guarded before the tool takes it.
	proxy := ws.throughProxy()
	proxy.fail("^PATCH /v1/tools/", http.StatusForbidden)
	ws.applyFails(renamed(toolConfig("refund", flag)) + links(""))
	both("refund_UNIQ", "repay_UNIQ")
	proxy.spoilWith(nil)
	ws.repair()
	both("repay_UNIQ")
	ws.api.say(foreign, "call repay_UNIQ").is("stop_reason.stop_reason", `"requires_approval"`)

	ws.api.patch("/agents/"+agent, `{"tool_rules": []}`)
	ws.repair().has("approval_rule_missing = true -> false", `missing_approval_rules = [ - "repay_UNIQ"`)
	both("repay_UNIQ")

	ws.apply(renamed(toolConfig("refund", flag)) + links(`tool_rules = [{ type = "exit_loop", tool_name = "repay_UNIQ" }]`))
	both("repay_UNIQ")

	// A rule that the agent declares outlives the flag. An implied one does not.
	declared := links(`tool_rules = [{ type = "requires_approval", tool_name = letta_tool.refund.name }]`)
	ws.apply(renamed(toolConfig("refund", flag)) + declared)
	ws.apply(renamed(toolConfig("refund")) + declared)
	ws.api.approvalRules(agent, "repay_UNIQ")
	ws.api.approvalRules(foreign)

	ws.apply(toolConfig("refund", flag) + links("tool_rules = []"))
	both("refund_UNIQ")
	ws.apply(toolConfig("refund", flag) + agentConfig("agent", "tool_rules = []"))
	ws.api.approvalRules(agent)
	ws.apply(agentConfig("agent", "tool_rules = []"))
	both()
}
