package agent_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"terraform-provider-letta/internal/acctest"
)

func TestAccLearnedMemorySurvives(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	memory := func(entries string) string { return acctest.ProtectedAgentConfig("agent", "memory = { "+entries+" }") }
	ws.Apply(memory(`human = { initial_value = "Nothing yet." }, persona = { value = "You are Ada." }`))
	agent, human, persona := ws.ID("letta_agent.agent"), ws.MemoryID("human"), ws.MemoryID("persona")
	conversation := ws.API.NewConversation(agent)
	ws.API.Learn(agent, "human", "Likes tea.")
	ws.API.Agent(agent).Where("blocks", "label", "persona").Is("read_only", "true")

	config := memory(`human = { initial_value = "A new start.", limit = 10 }, persona = { value = "You are Grace." }`)
	ws.Apply(config).Has("The block keeps its text", "The text is longer than its limit").Lacks("known after apply")
	ws.API.PromptHas(conversation, "You are Grace.", "!You are Ada.", "Likes tea.", "!A new start.")
	if strings.Contains(ws.ReadFile("terraform.tfstate"), "Likes tea.") {
		t.Fatal("learned text is in the state")
	}

	ws.ApplyFails(memory(`human = { value = "Overwritten." }`)).Has("This would overwrite learned memory", human)

	// Someone swaps the block for another of the same label.
	ws.Write(config)
	intruder := ws.API.Post("/blocks/", `{"label": "human", "value": "Someone else."}`).Text("id")
	ws.API.Patch("/agents/"+agent+"/core-memory/blocks/detach/"+human, "")
	ws.API.Patch("/agents/"+agent+"/core-memory/blocks/attach/"+intruder, "")
	ws.API.Delete("/blocks/" + persona)
	ws.PlanFails(config).Has("This would detach a block that may hold learned text", intruder)
	ws.Apply(strings.Replace(config, "memory =", "deletion_protection = false\nmemory =", 1)).
		Has("detached = true -> false", `+ "persona" = {`, "Another block will be detached", intruder)
	ws.API.PromptHas(agent, "Likes tea.", "!Someone else.", "You are Grace.")
	ws.API.BlockHas(intruder, "Someone else.")

	persona = ws.MemoryID("persona")
	ws.Apply(memory("")).Has("Memory blocks are kept", "human: "+human)
	ws.API.PromptHas(conversation, "!Likes tea.", "!You are Grace.")
	ws.API.BlockHas(human, "Likes tea.")
	ws.API.IsGone("/blocks/" + persona)

	// An attached block is adopted by its label, and guarded from the start.
	ws.API.Patch("/agents/"+agent+"/core-memory/blocks/attach/"+human, "")
	ws.PlanFails(memory(`human = { value = "Overwritten." }`)).Has("This would overwrite learned memory")
	ws.Apply(memory(`human = {}, gone = {}`))
	gone := ws.MemoryID("gone")
	ws.API.Agent(agent).Holds("blocks.id", human, gone)

	ws.API.Delete("/blocks/" + gone)
	ws.API.Delete("/agents/" + agent)
	ws.PlanFails(memory(`human = {}`)).Has("A protected agent is missing", "human: "+human, "adopt_id").Lacks(gone)
	ws.Expect(0, "state", "rm", "letta_agent.agent")
	ws.Apply(memory(fmt.Sprintf(`user = { initial_value = "A new start.", adopt_id = %q }`, human)))
	ws.API.PromptHas(ws.ID("letta_agent.agent"), "<user>", "Likes tea.", "!A new start.")
	ws.API.Agent(ws.ID("letta_agent.agent")).Holds("blocks.id", human)
}

func TestAccAdoptedBlockOutlivesAFailedCreate(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	proxy := ws.ThroughProxy()
	kept := ws.API.Post("/blocks/", `{"label": "human", "value": "Likes tea."}`).Text("id")
	config := acctest.AgentConfig("agent", fmt.Sprintf(`memory = { human = { adopt_id = %q } }`, kept))
	proxy.Fail("/blocks/attach/|^DELETE ", http.StatusForbidden)
	ws.ApplyFails(config)
	proxy.SpoilWith(nil)
	ws.Apply(config).Has("1 added, 0 changed, 1 destroyed")
	ws.API.PromptHas(ws.ID("letta_agent.agent"), "Likes tea.")

	// Without adopt_id it is a block of the agent's like any other.
	ws.Apply(acctest.AgentConfig("agent", `memory = { human = {} }`))
	ws.API.Agent(ws.ID("letta_agent.agent")).Holds("blocks.id", kept)
	ws.Destroy()
	ws.API.IsGone("/blocks/" + kept)
}

func TestAccMemoryMoves(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	memory := func(entries string) string { return acctest.ProtectedAgentConfig("agent", "memory = { "+entries+" }") }
	ws.Apply(memory(`notes = { initial_value = "Empty." }, facts = {}`))
	agent, notes, facts := ws.ID("letta_agent.agent"), ws.MemoryID("notes"), ws.MemoryID("facts")
	conversation := ws.API.NewConversation(agent)
	ws.API.Learn(agent, "notes", "Likes tea.")
	// The application has given the agent one block, and another agent has left one.
	theirs := ws.API.Post("/blocks/", `{"label": "theirs", "value": "From the app."}`).Text("id")
	ws.API.Patch("/agents/"+agent+"/core-memory/blocks/attach/"+theirs, "")
	kept := ws.API.Post("/blocks/", `{"label": "old", "value": "From before."}`).Text("id")

	ws.PlanFails(memory(`journal = { value = "Ours.", moved_from = "notes" }, facts = { adopt_id = "block-00000000-0000-4000-8000-000000000000" }`)).
		Has("This would overwrite learned memory", "There is no block to adopt")
	ws.Apply(memory(fmt.Sprintf(`journal = { initial_value = "Empty.", moved_from = "notes" }, ours = { moved_from = "theirs" }, facts = { adopt_id = %q }`, kept))).
		Has("Memory blocks are kept", "facts: "+facts).Lacks("notes: " + notes)
	ws.API.Agent(agent).Holds("blocks.id", notes, theirs, kept).Holds("blocks.label", "journal", "ours", "facts")
	ws.API.PromptHas(conversation, "<journal>", "Likes tea.", "!<notes>", "<ours>", "From the app.", "From before.")
	ws.API.Get("/blocks/" + facts)

	// A block has one label, for all its entries and all its agents.
	now := `journal = { initial_value = "Empty.", moved_from = "notes" }, ours = { moved_from = "theirs" }, `
	ws.PlanFails(memory(now + fmt.Sprintf(`facts = {}, copy = { adopt_id = %q }`, notes))).Has("Two entries take one block")
	ws.API.NewAgent(fmt.Sprintf(`"name": "other_UNIQ", "block_ids": [%q]`, kept))
	ws.PlanFails(memory(now+`truths = { moved_from = "facts" }`)).Has("This would relabel a block on other agents", "other_UNIQ")

	// A revert renames a block back. One that memory did not list before has no entry to go back to.
	reverted := `notes = { initial_value = "Empty." }, facts = {}`
	ws.PlanFails(memory(reverted)).Has("This would detach a renamed block", `add an entry "theirs" = {}`)
	ws.Apply(memory(reverted + ", theirs = {}")).Lacks("Memory blocks are kept")
	ws.API.Agent(agent).Holds("blocks.id", notes, theirs, kept).Holds("blocks.label", "notes", "theirs", "facts")
	ws.API.PromptHas(conversation, "<notes>", "Likes tea.", "!<journal>")
}

func TestAccGitMemoryShowsOnlyItsSystemBlocks(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	const tag, human = `tags = ["git-memory-enabled"]`, `memory = { human = { initial_value = "Likes tea." } }`
	born := acctest.AgentConfig("born", tag, `memory = { "system/human" = { value = "Likes coffee." } }`)
	ws.Apply(acctest.AgentConfig("agent", human) + born)
	ws.API.Agent(ws.ID("letta_agent.born")).Holds("blocks.label", "system/human")
	ws.API.PromptHas(ws.ID("letta_agent.born"), "Likes coffee.")

	ws.PlanFails(acctest.AgentConfig("agent", tag, human)+acctest.AgentConfig("new", tag, human)+born).
		Has("with letta_agent.agent,", "with letta_agent.new,", "The model would not see these blocks", "and not: human", "moved_from")
	ws.Apply(acctest.AgentConfig("agent", tag, `memory = { "system/human" = { moved_from = "human" } }`) + born)
	ws.API.PromptHas(ws.ID("letta_agent.agent"), "Likes tea.")
}

func TestAccWhatIsLearnedAfterAPlanIsNotOverwritten(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	ws.Apply(acctest.ProtectedAgentConfig("agent", `memory = { notes = { initial_value = "Empty." } }`))
	owned := `memory = { notes = { value = "Ours now." } }`
	ws.Write(acctest.ProtectedAgentConfig("agent", owned))
	ws.Expect(0, "plan", "-out=saved")
	ws.API.Learn(ws.ID("letta_agent.agent"), "notes", "Just learned.")
	ws.Expect(1, "apply", "saved").Has("This would overwrite learned memory")
	ws.API.BlockHas(ws.MemoryID("notes"), "Just learned.")

	ws.Apply(acctest.AgentConfig("agent", `memory = { notes = {} }`))
	ws.Apply(acctest.AgentConfig("agent", owned)).Has("This will overwrite learned memory")
	ws.API.PromptHas(ws.ID("letta_agent.agent"), "Ours now.", "!Just learned.")
}

func TestAccBlocksAndTheirLabels(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	blocks := acctest.BlockConfig("old", "policy", `value = "Old policy."`) + acctest.BlockConfig("new", "policy", `value = "New policy."`)
	const memory = `memory = { mine = { initial_value = "Mine." }, lent = { initial_value = "Lent." } }`

	ws.ApplyFails(blocks + acctest.AgentConfig("agent", memory, "block_ids = [letta_block.old.id, letta_block.new.id]")).Has(`both have the label "policy"`)
	ws.PlanFails(blocks + acctest.AgentConfig("agent", `memory = { policy = {} }`, "block_ids = [letta_block.old.id]")).Has("Two blocks have one label")
	ws.Apply(blocks + acctest.AgentConfig("agent", memory, "block_ids = [letta_block.old.id]"))
	agent := ws.ID("letta_agent.agent")
	ws.PlanFails(blocks + acctest.AgentConfig("agent", `memory = { policy = {} }`, "block_ids = [letta_block.old.id]")).Has("a block cannot have two owners")

	swapped := blocks + acctest.AgentConfig("agent", memory, "block_ids = [letta_block.new.id]")
	ws.Apply(swapped)
	ws.API.PromptHas(agent, "New policy.", "!Old policy.", "Mine.")
	ws.ApplyFails(blocks + acctest.AgentConfig("agent", memory) + acctest.AttachmentConfig("block", "agent", "old") + acctest.AttachmentConfig("block", "agent", "new")).Has(`both have the label "policy"`)

	mine, lent := ws.MemoryID("mine"), ws.MemoryID("lent")
	ws.API.NewAgent(fmt.Sprintf(`"block_ids": [%q]`, lent))
	ws.Apply(blocks)
	ws.API.IsGone("/blocks/" + mine)
	ws.API.BlockHas(lent, "Lent.")
	ws.API.BlockHas(ws.ID("letta_block.new"), "New policy.")
}

func TestAccSleeptimeCompanionComesAndGoes(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	blocks := acctest.BlockConfig("old", "policy", `value = "Old."`) + acctest.BlockConfig("new", "policy", `value = "New."`)
	config := func(on bool, block string, settings ...string) string {
		return blocks + acctest.AgentConfig("agent", append(settings, `embedding = "openai/text-embedding-3-small"`, fmt.Sprintf("enable_sleeptime = %t", on),
			`memory = { human = { initial_value = "Known." } }`, "block_ids = [letta_block."+block+".id]")...)
	}
	const tuned = `sleeptime_settings = { model = "openai/gpt-4o", frequency = 2 }`
	runsWith := func(model, frequency string) {
		t.Helper()
		ws.API.Agent(ws.ID("letta_agent.agent")).Is("managed_group.sleeptime_agent_frequency", frequency).Is("model", `"openai/gpt-4o-mini"`)
		if request := ws.API.NextRequest(ws.Resource("letta_agent.agent").Text("sleeptime_agent_id")); request.Model != model {
			t.Fatalf("the companion calls %s, want %s", request.Model, model)
		}
	}
	companion := func() (paths []string) {
		t.Helper()
		id := ws.API.Agent(ws.ID("letta_agent.agent")).Is("enable_sleeptime", "true").Text("managed_group.agent_ids.0")
		live := ws.API.Agent(id).Holds("blocks.label", "human", "memory_persona", "policy")
		return []string{"/agents/" + id, "/blocks/" + live.Where("blocks", "label", "memory_persona").Text("id")}
	}
	allGone := func(paths []string) {
		t.Helper()
		for _, path := range paths {
			ws.API.IsGone(path)
		}
	}

	ws.Apply(config(true, "old", tuned, `system = "Ours."`))
	runsWith("gpt-4o", "2")
	first := companion()
	ws.API.Patch(first[0], `{"model": "openai/gpt-4.1"}`)
	ws.Apply(config(true, "new", strings.Replace(tuned, "2", "3", 1))).Has(`"openai/gpt-4.1" -> "openai/gpt-4o"`)
	runsWith("gpt-4o", "3")
	ws.API.Get(first[0]).Where("blocks", "label", "policy").Is("value", `"New."`)
	ws.API.PromptHas(ws.ID("letta_agent.agent"), "!Ours.")
	ws.Apply(config(true, "new"))
	runsWith("gpt-4o-mini", "5")
	ws.Apply(config(false, "new"))
	allGone(first)
	ws.Resource("letta_agent.agent").Is("sleeptime_agent_id", "null")
	ws.API.BlockHas(ws.MemoryID("human"), "Known.")

	ws.Apply(config(true, "new", tuned))
	ws.API.Delete(companion()[0])
	ws.Repair().Has("enable_sleeptime = false -> true")
	runsWith("gpt-4o", "2")

	last := append(companion(), "/blocks/"+ws.MemoryID("human"))
	ws.Destroy()
	allGone(last)
}
