package v1_test

import (
	"fmt"
	"testing"

	"terraform-provider-letta/internal/acctest"
)

func TestAccAttachmentsLifecycle(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	objects := acctest.AgentConfig("agent") + acctest.ToolConfig("first") + acctest.ToolConfig("second") +
		acctest.BlockConfig("old", "policy", `value = "Old policy."`) + acctest.BlockConfig("new", "policy", `value = "New policy."`)
	links := func(tool, block string) string {
		return fmt.Sprintf(`
resource "letta_agent_tool_attachment" "link" {
  agent_id = letta_agent.agent.id
  tool_id  = letta_tool.%s.id
}
resource "letta_agent_block_attachment" "link" {
  agent_id = letta_agent.agent.id
  block_id = letta_block.%s.id
}
`, tool, block)
	}
	ws.Apply(objects + links("first", "old"))
	agent := ws.ID("letta_agent.agent")
	conversation := ws.API.NewConversation(agent)
	ws.API.PromptHas(agent, "Old policy.")

	config := objects + links("second", "new")
	ws.Apply(config).Has("2 added, 0 changed, 2 destroyed")
	ws.API.Agent(agent).Holds("tools.name", "second_UNIQ", "conversation_search", "memory_insert", "memory_replace")
	ws.API.PromptHas(agent, "New policy.", "!Old policy.")
	ws.API.PromptHas(conversation, "New policy.", "!Old policy.")

	tool, block := ws.ID("letta_tool.second"), ws.ID("letta_block.new")
	ws.Expect(0, "state", "rm", "letta_agent_tool_attachment.link", "letta_agent_block_attachment.link")
	ws.PlanFails(config + acctest.ImportConfig("letta_agent_tool_attachment.link", agent)).Has("is imported as AGENT_ID/TOOL_ID")
	ws.Apply(config + acctest.ImportConfig("letta_agent_tool_attachment.link", agent+"/"+tool) + acctest.ImportConfig("letta_agent_block_attachment.link", agent+"/"+block)).
		Has("2 imported, 0 added, 0 changed")

	ws.Write(config)
	ws.API.Patch("/agents/"+agent, `{"block_ids": []}`)
	ws.API.Delete("/tools/" + tool)
	ws.Repair().Has("3 added, 0 changed, 0 destroyed")
	ws.API.Delete("/agents/" + agent)
	ws.Repair().Has("3 added, 0 changed, 0 destroyed")

	agent = ws.ID("letta_agent.agent")
	ws.Apply(objects)
	ws.API.Agent(agent).Holds("tools.name", "conversation_search", "memory_insert", "memory_replace")
	ws.API.PromptHas(agent, "!New policy.")
	ws.API.Get("/blocks/"+block).Is("value", `"New policy."`)
}

func TestAccEachLinkHasOneOwner(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	objects := acctest.ToolConfig("tool") + acctest.BlockConfig("block", "notes", `value = "x"`)
	links := acctest.AttachmentConfig("tool", "agent", "tool") + acctest.AttachmentConfig("block", "agent", "block")
	exact := acctest.AgentConfig("agent", "tool_ids = []", "block_ids = []")

	// A new agent's ID is known only at apply.
	ws.ApplyFails(objects+exact+links).Has("The agent already manages this link", "sets tool_ids", "sets block_ids")
	agent := ws.ID("letta_agent.agent")
	ws.API.Agent(agent).Holds("blocks").Where("tools", "name", "tool_UNIQ").Is("", "null")
	ws.PlanFails(objects+exact+links).Has("sets tool_ids", "sets block_ids")
	// With no reference, Terraform may plan the attachment before the agent.
	ws.PlanFails(objects + exact + acctest.LiteralAttachmentConfig("literal", agent, ws.ID("letta_tool.tool"))).Has("sets tool_ids")

	held := func() {
		t.Helper()
		ws.API.Agent(agent).Holds("blocks.label", "notes").Where("tools", "name", "tool_UNIQ").Is("tool_type", `"custom"`)
	}
	ws.Apply(objects + acctest.AgentConfig("agent") + links).Has("2 added, 0 changed")
	held()

	// The state still has the sets, so the agent would not be updated after the attachments go.
	moved := objects + acctest.AgentConfig("agent", movedLinks...)
	ws.PlanFails(moved).Has("would undo tool_ids", "would undo block_ids", "terraform state rm")
	ws.Expect(0, "state", "rm", "letta_agent_tool_attachment.tool", "letta_agent_block_attachment.block")
	ws.Apply(moved)
	held()
}

var movedLinks = []string{"tool_ids = [letta_tool.tool.id]", "block_ids = [letta_block.block.id]"}

func TestAccLinksMoveFromAttachmentsToTheAgent(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	objects := acctest.ToolConfig("tool", "default_requires_approval = true") + acctest.BlockConfig("block", "notes", `value = "x"`)
	attached := objects + acctest.AgentConfig("agent") + acctest.AttachmentConfig("tool", "agent", "tool") + acctest.AttachmentConfig("block", "agent", "block")
	ws.Apply(attached)
	ws.Apply(objects + acctest.AgentConfig("agent", movedLinks...)).Has("1 changed, 2 destroyed")
	ws.API.Agent(ws.ID("letta_agent.agent")).Holds("blocks.label", "notes").Holds("tool_rules.tool_name", "tool_UNIQ")

	// Links that the sets gave are detached on the way back, so only attachments that are created restore them.
	ws.Apply(objects + acctest.AgentConfig("agent", "tool_ids = []", "block_ids = []"))
	ws.Apply(objects + acctest.AgentConfig("agent", movedLinks...))
	agent := ws.ID("letta_agent.agent")
	ws.PlanFails(attached + acctest.ImportConfig("letta_agent_tool_attachment.tool", agent+"/"+ws.ID("letta_tool.tool"))).Has("Removing tool_ids would undo an attachment")
	ws.Apply(attached).Has("2 added, 1 changed")
	ws.API.Agent(agent).Holds("blocks.label", "notes").Holds("tool_rules.tool_name", "tool_UNIQ")
}
