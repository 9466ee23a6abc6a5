package provider

import (
	"fmt"
	"testing"
)

func importConfig(address, id string) string {
	return fmt.Sprintf("import {\n  to = %s\n  id = %q\n}\n", address, id)
}

func blockConfig(name, label string, arguments ...string) string {
	body := fmt.Sprintf("label = %q\n", label)
	for _, argument := range arguments {
		body += argument + "\n"
	}
	return fmt.Sprintf("resource \"letta_block\" %q {\n%s}\n", name, body)
}

func TestAccAttachmentsLifecycle(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	objects := agentConfig("agent") + toolConfig("first") + toolConfig("second") +
		blockConfig("old", "policy", `value = "Old policy."`) + blockConfig("new", "policy", `value = "New policy."`)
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
	ws.apply(objects + links("first", "old"))
	agent := ws.id("letta_agent.agent")
	conversation := ws.api.newConversation(agent)
	ws.api.promptHas(agent, "Old policy.")

	config := objects + links("second", "new")
	ws.apply(config).has("2 added, 0 changed, 2 destroyed")
	ws.api.agent(agent).holds("tools.name", "second_UNIQ", "conversation_search", "memory_insert", "memory_replace")
	ws.api.promptHas(agent, "New policy.", "!Old policy.")
	ws.api.promptHas(conversation, "New policy.", "!Old policy.")

	tool, block := ws.id("letta_tool.second"), ws.id("letta_block.new")
	ws.expect(0, "state", "rm", "letta_agent_tool_attachment.link", "letta_agent_block_attachment.link")
	ws.planFails(config + importConfig("letta_agent_tool_attachment.link", agent)).has("is imported as AGENT_ID/TOOL_ID")
	ws.apply(config + importConfig("letta_agent_tool_attachment.link", agent+"/"+tool) + importConfig("letta_agent_block_attachment.link", agent+"/"+block)).
		has("2 imported, 0 added, 0 changed")

	ws.write(config)
	ws.api.patch("/agents/"+agent, `{"block_ids": []}`)
	ws.api.delete("/tools/" + tool)
	ws.repair().has("3 added, 0 changed, 0 destroyed")
	ws.api.delete("/agents/" + agent)
	ws.repair().has("3 added, 0 changed, 0 destroyed")

	agent = ws.id("letta_agent.agent")
	ws.apply(objects)
	ws.api.agent(agent).holds("tools.name", "conversation_search", "memory_insert", "memory_replace")
	ws.api.promptHas(agent, "!New policy.")
	ws.api.get("/blocks/"+block).is("value", `"New policy."`)
}

func TestAccEachLinkHasOneOwner(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	objects := toolConfig("tool") + blockConfig("block", "notes", `value = "x"`)
	links := attachmentConfig("tool", "agent", "tool") + attachmentConfig("block", "agent", "block")
	exact := agentConfig("agent", "tool_ids = []", "block_ids = []")

	// A new agent's ID is known only at apply.
	ws.applyFails(objects+exact+links).has("The agent already manages this link", "sets tool_ids", "sets block_ids")
	agent := ws.id("letta_agent.agent")
	ws.api.agent(agent).holds("blocks").where("tools", "name", "tool_UNIQ").is("", "null")
	ws.planFails(objects+exact+links).has("sets tool_ids", "sets block_ids")

	held := func() {
		t.Helper()
		ws.api.agent(agent).holds("blocks.label", "notes").where("tools", "name", "tool_UNIQ").is("tool_type", `"custom"`)
	}
	ws.apply(objects + agentConfig("agent") + links).has("2 added, 0 changed")
	held()

	// The state still has the sets, so the agent would not be updated after the attachments go.
	moved := objects + agentConfig("agent", movedLinks...)
	ws.planFails(moved).has("would undo tool_ids", "would undo block_ids", "terraform state rm")
	ws.expect(0, "state", "rm", "letta_agent_tool_attachment.tool", "letta_agent_block_attachment.block")
	ws.apply(moved)
	held()
}

var movedLinks = []string{"tool_ids = [letta_tool.tool.id]", "block_ids = [letta_block.block.id]"}

func TestAccLinksMoveFromAttachmentsToTheAgent(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	objects := toolConfig("tool", "default_requires_approval = true") + blockConfig("block", "notes", `value = "x"`)
	ws.apply(objects + agentConfig("agent") + attachmentConfig("tool", "agent", "tool") + attachmentConfig("block", "agent", "block"))
	ws.apply(objects + agentConfig("agent", movedLinks...)).has("1 changed, 2 destroyed")
	ws.api.agent(ws.id("letta_agent.agent")).holds("blocks.label", "notes").holds("tool_rules.tool_name", "tool_UNIQ")
}
