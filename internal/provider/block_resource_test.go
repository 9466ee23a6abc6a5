package provider

import (
	"fmt"
	"testing"
)

func TestAccBlockLifecycle(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	ws.apply(blockConfig("block", "policy", `value = "First text."`, `description = "The rules."`, "limit = 90", "read_only = true",
		`tags = ["a"]`, `metadata = { owner = "legal" }`))
	id := ws.resource("letta_block.block").is("deletion_protection", "false").text("id")
	ws.api.get("/blocks/"+id).is("description", `"The rules."`).is("limit", "90").is("read_only", "true").holds("tags", "a").is("metadata.owner", `"legal"`)
	agent := ws.api.newAgent(fmt.Sprintf(`"block_ids": [%q]`, id))
	conversation := ws.api.newConversation(agent)

	ws.apply(blockConfig("block", "terms", `value = "Second text."`)).has("1 changed").lacks("known after apply")
	ws.api.get("/blocks/"+id).is("description", `""`).is("limit", "100000").is("read_only", "false").holds("tags").is("metadata.owner", "null")
	for _, holder := range []string{agent, conversation} {
		ws.api.promptHas(holder, "<terms>", "Second text.", "!First text.", "!The rules.")
	}

	// Without a value, the text is the agent's, and protected.
	ws.apply(blockConfig("block", "terms")).has("deletion_protection = false -> true")
	ws.api.learn(agent, "terms", "Learned.")
	ws.planIsEmpty()
	ws.expect(1, "destroy", "-auto-approve").has("Protected from deletion", id)
	ws.expect(1, "plan", "-replace=letta_block.block").has("This would replace the block")
	ws.planFails(blockConfig("block", "terms", `value = "Third text."`)).has("This would overwrite learned memory")

	ws.expect(0, "state", "rm", "letta_block.block")
	ws.apply(blockConfig("block", "terms") + importConfig("letta_block.block", id)).has("1 imported, 0 added, 0 changed")
	ws.resource("letta_block.block").is("value", "null").is("deletion_protection", "true")

	ws.apply(blockConfig("block", "terms", "deletion_protection = false"))
	ws.destroy()
	ws.api.isGone("/blocks/" + id)
	for _, holder := range []string{agent, conversation} {
		ws.api.promptHas(holder, "!<terms>")
	}

	ws.apply(blockConfig("block", "notes", `initial_value = "Start."`))
	ws.api.delete("/blocks/" + ws.id("letta_block.block"))
	ws.repair().has("1 added")
	ws.api.blockHas(ws.id("letta_block.block"), "Start.")
}
