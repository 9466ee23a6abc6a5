package agent_test

import (
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"terraform-provider-letta/internal/acctest"
)

func TestAccParallelAttachmentsKeepEveryApprovalRule(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	ws.Write(acctest.AgentConfig("agent") + `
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
	proxy := ws.ThroughProxy()
	ws.Expect(0, "apply", "-auto-approve", "-parallelism=25")
	// Each read of the agent carries all its tools.
	if reads := acctest.Matching("^GET /v1/agents/", proxy.Take()); len(reads) > 12 {
		t.Errorf("25 attachments read the agent %d times", len(reads))
	}
	var names []string
	for i := range 25 {
		names = append(names, fmt.Sprintf("gated_UNIQ_%d", i))
	}
	ws.API.ApprovalRules(ws.ID("letta_agent.agent"), names...)
	ws.PlanIsEmpty()
}

func TestAccApprovalFollowsTheTool(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	const flag = "default_requires_approval = true"
	links := func(rules string) string {
		return acctest.AgentConfig("agent", rules) + acctest.AttachmentConfig("tool", "agent", "refund")
	}
	renamed := func(config string) string { return strings.Replace(config, "def refund_UNIQ", "def repay_UNIQ", 1) }

	ws.Apply(acctest.ToolConfig("refund") + links(""))
	agent := ws.ID("letta_agent.agent")
	// Terraform knows nothing of this one, and the server's lists hide it.
	foreign := ws.API.NewAgent(`"hidden": true`, fmt.Sprintf(`"tool_ids": [%q]`, ws.ID("letta_tool.refund")))
	both := func(want ...string) {
		t.Helper()
		ws.API.ApprovalRules(agent, want...)
		ws.API.ApprovalRules(foreign, want...)
	}

	ws.Apply(acctest.ToolConfig("refund", flag) + links(""))
	both("refund_UNIQ")

	// The new name is guarded before the tool takes it.
	proxy := ws.ThroughProxy()
	proxy.Fail("^PATCH /v1/tools/", http.StatusForbidden)
	ws.ApplyFails(renamed(acctest.ToolConfig("refund", flag)) + links(""))
	both("refund_UNIQ", "repay_UNIQ")
	proxy.SpoilWith(nil)
	ws.Repair()
	both("repay_UNIQ")
	ws.API.Say(foreign, "call repay_UNIQ").Is("stop_reason.stop_reason", `"requires_approval"`)

	ws.API.Patch("/agents/"+agent, `{"tool_rules": []}`)
	ws.Repair().Has("approval_rule_missing = true -> false", `missing_approval_rules = [ - "repay_UNIQ"`)
	both("repay_UNIQ")

	ws.Apply(renamed(acctest.ToolConfig("refund", flag)) + links(`tool_rules = [{ type = "exit_loop", tool_name = "repay_UNIQ" }]`))
	both("repay_UNIQ")

	// A rule that the agent declares outlives the flag. An implied one does not.
	declared := links(`tool_rules = [{ type = "requires_approval", tool_name = letta_tool.refund.name }]`)
	ws.Apply(renamed(acctest.ToolConfig("refund", flag)) + declared)
	ws.Apply(renamed(acctest.ToolConfig("refund")) + declared)
	ws.API.ApprovalRules(agent, "repay_UNIQ")
	ws.API.ApprovalRules(foreign)

	ws.Apply(acctest.ToolConfig("refund", flag) + links("tool_rules = []"))
	both("refund_UNIQ")
	ws.Apply(acctest.ToolConfig("refund", flag) + acctest.AgentConfig("agent", "tool_rules = []"))
	ws.API.ApprovalRules(agent)
	ws.Apply(acctest.AgentConfig("agent", "tool_rules = []"))
	both()
}

func TestAccTwoWorkspacesKeepEachOthersApprovalRules(t *testing.T) {
	t.Parallel()
	letta := acctest.NewLettaAPI(t)
	agent := letta.NewAgent()
	var names []string
	var applies []*exec.Cmd
	var ready sync.WaitGroup
	for range 2 {
		ws := acctest.NewWorkspace(t)
		var config string
		for i := range 8 {
			name := ws.Unique(fmt.Sprintf("gated_%d_UNIQ", i))
			names = append(names, name)
			config += acctest.LiteralAttachmentConfig(name, agent, letta.NewTool(name, `"default_requires_approval": true`))
		}
		ws.Write(config)
		ready.Add(1)
		ws.ThroughProxy().BeforeFirst("^PATCH ", func() { ready.Done(); ready.Wait() })
		applies = append(applies, ws.Command("apply", "-auto-approve"))
	}
	var running sync.WaitGroup
	for _, apply := range applies {
		running.Go(func() {
			if printed, err := apply.CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, printed)
			}
		})
	}
	running.Wait()
	letta.ApprovalRules(agent, names...)
}

func TestAccGateOutlastsItsTool(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	proxy := ws.ThroughProxy()
	const flag = "default_requires_approval = true"
	declares := func(names ...string) string {
		return fmt.Sprintf(`tool_rules = [for name in [%s] : { type = "requires_approval", tool_name = name }]`, strings.Join(names, ", "))
	}
	tools := acctest.ToolConfig("flagged", flag) + acctest.ToolConfig("plain")
	ws.Apply(tools + acctest.AgentConfig("agent", "tool_ids = [letta_tool.flagged.id, letta_tool.plain.id]", declares("letta_tool.plain.name")) +
		acctest.AgentConfig("linked") + acctest.AttachmentConfig("tool", "linked", "flagged") +
		acctest.AgentConfig("declaring", "tool_ids = [letta_tool.flagged.id]", declares("letta_tool.flagged.name")))
	agent, linked, declaring := ws.ID("letta_agent.agent"), ws.ID("letta_agent.linked"), ws.ID("letta_agent.declaring")

	bare := acctest.AgentConfig("agent", "tool_ids = []", declares()) + acctest.AgentConfig("linked") +
		acctest.AgentConfig("declaring", "tool_ids = [letta_tool.flagged.id]", declares("letta_tool.flagged.name"))
	proxy.Fail("/tools/detach/", http.StatusForbidden)
	ws.ApplyFails(tools + bare)
	ws.API.ApprovalRules(agent, "flagged_UNIQ", "plain_UNIQ")
	ws.API.ApprovalRules(linked, "flagged_UNIQ")
	proxy.SpoilWith(nil)

	// An application replaces the metadata whole. The rule that the agent declares still outlives the flag.
	ws.API.Patch("/agents/"+declaring, `{"metadata": {}}`)
	unflagged := acctest.ToolConfig("flagged") + acctest.ToolConfig("plain")
	ws.Apply(unflagged + bare)
	ws.API.ApprovalRules(agent)
	ws.API.ApprovalRules(linked)
	ws.API.ApprovalRules(declaring, "flagged_UNIQ")
	ws.Apply(unflagged + strings.Replace(bare, declares("letta_tool.flagged.name"), declares(), 1))
	ws.API.ApprovalRules(declaring)
}

func TestAccARenameCannotOutrunADeclaredRule(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	const rule, refusal = `tool_rules = [{ type = "requires_approval", tool_name = "tool_UNIQ" }]`, "Error: A rule names a tool that the agent will not have"
	tool := acctest.ToolConfig("tool")
	renamed := strings.Replace(tool, "def tool_", "def renamed_", 1)
	attached := acctest.AgentConfig("attached", rule, "depends_on = [letta_tool.tool]") + acctest.AttachmentConfig("tool", "attached", "tool")
	exact := acctest.AgentConfig("exact", rule, "tool_ids = [letta_tool.tool.id]")
	ws.Apply(tool + attached + exact)
	ws.PlanFails(renamed+attached+exact).Has(refusal, "with letta_agent.exact,")

	// The rename gives this agent a rule for the new name, which its next apply must not remove.
	ws.Write(renamed + attached)
	ws.Expect(0, "apply", "-auto-approve")
	ws.ApplyFails(renamed + attached).Has(refusal)
	ws.API.ApprovalRules(ws.ID("letta_agent.attached"), "tool_UNIQ", "renamed_UNIQ")
}
