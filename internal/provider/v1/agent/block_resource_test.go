package agent_test

import (
	"fmt"
	"testing"

	"terraform-provider-letta/internal/acctest"
)

func TestAccBlockLifecycle(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	ws.Apply(acctest.BlockConfig("block", "policy", `value = "First text."`, `description = "The rules."`, "limit = 90", "read_only = true",
		`tags = ["a"]`, `metadata = { owner = "legal" }`))
	id := ws.Resource("letta_block.block").Is("deletion_protection", "false").Text("id")
	ws.API.Get("/blocks/"+id).Is("description", `"The rules."`).Is("limit", "90").Is("read_only", "true").Holds("tags", "a").Is("metadata.owner", `"legal"`)
	agent := ws.API.NewAgent(fmt.Sprintf(`"block_ids": [%q]`, id))
	conversation := ws.API.NewConversation(agent)

	ws.Apply(acctest.BlockConfig("block", "terms", `value = "Second text."`)).Has("1 changed").Lacks("known after apply")
	ws.API.Get("/blocks/"+id).Is("description", `""`).Is("limit", "100000").Is("read_only", "true").Holds("tags").Keys("metadata", "terraform_create_id")
	for _, holder := range []string{agent, conversation} {
		ws.API.PromptHas(holder, "<terms>", "Second text.", "!First text.", "!The rules.")
	}

	// Without a value, the text is the agent's, and protected.
	ws.Apply(acctest.BlockConfig("block", "terms")).Has("deletion_protection = false -> true")
	ws.API.Learn(agent, "terms", "Learned.")
	ws.PlanIsEmpty()
	ws.Expect(1, "destroy", "-auto-approve").Has("Protected from deletion", id)
	ws.Expect(1, "plan", "-replace=letta_block.block").Has("This would replace the block")
	ws.PlanFails(acctest.BlockConfig("block", "terms", `value = "Third text."`)).Has("This would overwrite learned memory")

	ws.Expect(0, "state", "rm", "letta_block.block")
	ws.Apply(acctest.BlockConfig("block", "terms") + acctest.ImportConfig("letta_block.block", id)).Has("1 imported, 0 added, 0 changed")
	ws.Resource("letta_block.block").Is("value", "null").Is("deletion_protection", "true")

	ws.Apply(acctest.BlockConfig("block", "terms", "deletion_protection = false"))
	ws.Destroy()
	ws.API.IsGone("/blocks/" + id)
	for _, holder := range []string{agent, conversation} {
		ws.API.PromptHas(holder, "!<terms>")
	}

	ws.Apply(acctest.BlockConfig("block", "notes", `initial_value = "Start."`))
	ws.API.Delete("/blocks/" + ws.ID("letta_block.block"))
	ws.Expect(1, "plan").Has("A protected block is missing")
	ws.Expect(0, "state", "rm", "letta_block.block")
	ws.Repair().Has("1 added")
	ws.API.BlockHas(ws.ID("letta_block.block"), "Start.")
}
