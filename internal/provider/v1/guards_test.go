package v1_test

import (
	"fmt"
	"net/http"
	"testing"

	"terraform-provider-letta/internal/acctest"
)

func TestAccWhatIsLearnedDuringAnApplyIsNotOverwritten(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	proxy := ws.ThroughProxy()
	config := func(own, shared string) string {
		return acctest.BlockConfig("shared", "shared", shared, "deletion_protection = true") +
			acctest.ProtectedAgentConfig("agent", "memory = { notes = { "+own+" } }", "block_ids = [letta_block.shared.id]")
	}
	const initial, owned = `initial_value = "Empty."`, `value = "Ours now."`
	ws.Apply(config(initial, initial))
	agent := ws.ID("letta_agent.agent")

	for _, block := range []struct{ label, id, config string }{
		{"notes", ws.MemoryID("notes"), config(owned, initial)}, {"shared", ws.ID("letta_block.shared"), config(initial, owned)},
	} {
		// The apply has planned again by the time of its first write.
		proxy.BeforeFirst("^POST ", func() { ws.API.Learn(agent, block.label, "Just learned.") })
		ws.ApplyFails(block.config).Has("Modifying...", "This would overwrite learned memory")
		ws.API.BlockHas(block.id, "Just learned.")
	}
}

func TestAccAgentThatGetsAToolDuringItsChangeIsNotMissed(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	proxy := ws.ThroughProxy()
	ws.Apply(acctest.ToolConfig("refund") + acctest.BlockConfig("policy", "policy", `value = "Old policy."`))
	tool, block := ws.ID("letta_tool.refund"), ws.ID("letta_block.policy")
	late := ws.API.NewAgent()

	var conversation string
	proxy.SpoilWith(func(_ http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		switch acctest.OperationOf(r) {
		case "PATCH /v1/tools/" + tool:
			ws.API.Patch("/agents/"+late+"/tools/attach/"+tool, "")
		case "PATCH /v1/blocks/" + block:
			conversation = ws.API.NewConversation(ws.API.NewAgent(fmt.Sprintf(`"block_ids": [%q]`, block)))
		}
		return false
	})
	ws.Apply(acctest.ToolConfig("refund", "default_requires_approval = true") + acctest.BlockConfig("policy", "policy", `value = "New policy."`))
	proxy.SpoilWith(nil)
	ws.API.ApprovalRules(late, "refund_UNIQ")
	ws.API.PromptHas(conversation, "New policy.", "!Old policy.")
}

func TestAccPlanSaysWhatADestroyTakesOrLeaves(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	shared := acctest.ToolConfig("tool") + acctest.BlockConfig("policy", "policy", `value = "Be kind."`)
	const memory, embedding = `memory = { notes = { initial_value = "Learned." } }`, `embedding = "openai/text-embedding-3-small"`
	ws.Apply(shared + acctest.AgentConfig("agent", memory, embedding, "tool_ids = [letta_tool.tool.id]", "block_ids = [letta_block.policy.id]"))
	agent, notes := ws.ID("letta_agent.agent"), ws.MemoryID("notes")
	ws.Expect(0, "plan", "-destroy").Lacks("Agents lose", "archive")

	member := ws.API.NewAgent(`"name": "ann_UNIQ"`, fmt.Sprintf(`"tool_ids": [%q], "block_ids": [%q]`, ws.ID("letta_tool.tool"), ws.ID("letta_block.policy")))
	ws.API.NewAgent(`"name": "bob_UNIQ"`, fmt.Sprintf(`"tool_ids": [%q]`, ws.ID("letta_tool.tool")))
	ws.API.Post("/agents/"+agent+"/archival-memory", `{"text": "Remembered."}`)
	ws.Expect(0, "plan", "-destroy").Has(`Agents lose the tool "tool_UNIQ"`, "That includes: ann_UNIQ, bob_UNIQ.",
		`Agents lose the block "policy"`, "That includes: ann_UNIQ.",
		"The agent's archive is kept", ws.API.Get("/archives/?agent_id="+agent).Text("0.id"))

	const kept = "This would delete a block that the configuration keeps"
	ws.ApplyFails(shared + acctest.BlockConfig("notes", "notes") + acctest.ImportConfig("letta_block.notes", notes)).Has(kept)
	ws.ApplyFails(shared+acctest.AgentConfig("heir", fmt.Sprintf("memory = { notes = { adopt_id = %q } }", notes))).Has(kept, "is held by agent_UNIQ")
	ws.API.BlockHas(notes, "Learned.")

	group := ws.API.Post("/groups/", fmt.Sprintf(`{"description": "Team", "agent_ids": [%q], "manager_config": {"manager_type": "supervisor", "manager_agent_id": %q}}`, member, agent)).Text("id")
	ws.PlanFails(shared).Has("The agent leads a group", "DELETE /v1/groups/"+group).Lacks("409")
}
