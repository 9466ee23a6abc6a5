package provider

import (
	"fmt"
	"strings"
	"testing"
)

func (w *workspace) memoryID(label string) string {
	w.t.Helper()
	return w.resource("letta_agent.agent").text("memory." + label + ".id")
}

func (a *lettaAPI) blockHas(id, text string) {
	a.t.Helper()
	if value := a.get("/blocks/" + id).text("value"); !strings.Contains(value, text) {
		a.t.Fatalf("%s holds %q, without %q", id, value, text)
	}
}

func TestAccLearnedMemorySurvives(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	memory := func(entries string) string { return protectedAgentConfig("agent", "memory = { "+entries+" }") }
	ws.apply(memory(`human = { initial_value = "Nothing yet." }, persona = { value = "You are Ada." }`))
	agent, human, persona := ws.id("letta_agent.agent"), ws.memoryID("human"), ws.memoryID("persona")
	conversation := ws.api.newConversation(agent)
	ws.api.learn(agent, "human", "Likes tea.")

	config := memory(`human = { initial_value = "A new start.", limit = 10 }, persona = { value = "You are Grace." }`)
	ws.apply(config).has("The block keeps its text", "The text is longer than its limit").lacks("known after apply")
	ws.api.promptHas(conversation, "You are Grace.", "!You are Ada.", "Likes tea.", "!A new start.")
	if strings.Contains(ws.readFile("terraform.tfstate"), "Likes tea.") {
		t.Fatal("learned text is in the state")
	}

	ws.applyFails(memory(`human = { value = "Overwritten." }`)).has("This would overwrite learned memory", human)

	// Someone swaps the block for another of the same label.
	ws.write(config)
	intruder := ws.api.post("/blocks/", `{"label": "human", "value": "Someone else."}`).text("id")
	ws.api.patch("/agents/"+agent+"/core-memory/blocks/detach/"+human, "")
	ws.api.patch("/agents/"+agent+"/core-memory/blocks/attach/"+intruder, "")
	ws.api.delete("/blocks/" + persona)
	ws.repair().has("detached = true -> false", `+ "persona" = {`)
	ws.api.promptHas(agent, "Likes tea.", "!Someone else.", "You are Grace.")
	ws.api.blockHas(intruder, "Someone else.")

	persona = ws.memoryID("persona")
	ws.apply(memory("")).has("Memory blocks are kept", "human: "+human)
	ws.api.promptHas(conversation, "!Likes tea.", "!You are Grace.")
	ws.api.blockHas(human, "Likes tea.")
	ws.api.isGone("/blocks/" + persona)

	// An attached block is adopted by its label, and guarded from the start.
	ws.api.patch("/agents/"+agent+"/core-memory/blocks/attach/"+human, "")
	ws.planFails(memory(`human = { value = "Overwritten." }`)).has("This would overwrite learned memory")
	ws.apply(memory(`human = {}`))
	ws.api.agent(agent).holds("blocks.id", human)

	ws.api.delete("/agents/" + agent)
	ws.repair().has("was deleted outside Terraform", "human: "+human)
	ws.api.blockHas(human, "Likes tea.")
}

func TestAccWhatIsLearnedAfterAPlanIsNotOverwritten(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	ws.apply(protectedAgentConfig("agent", `memory = { notes = { initial_value = "Empty." } }`))
	owned := `memory = { notes = { value = "Ours now." } }`
	ws.write(protectedAgentConfig("agent", owned))
	ws.expect(0, "plan", "-out=saved")
	ws.api.learn(ws.id("letta_agent.agent"), "notes", "Just learned.")
	ws.expect(1, "apply", "saved").has("This would overwrite learned memory")
	ws.api.blockHas(ws.memoryID("notes"), "Just learned.")

	ws.apply(agentConfig("agent", `memory = { notes = {} }`))
	ws.apply(agentConfig("agent", owned)).has("This will overwrite learned memory")
	ws.api.promptHas(ws.id("letta_agent.agent"), "Ours now.", "!Just learned.")
}

func TestAccBlocksAndTheirLabels(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	blocks := blockConfig("old", "policy", `value = "Old policy."`) + blockConfig("new", "policy", `value = "New policy."`)
	const memory = `memory = { mine = { initial_value = "Mine." }, lent = { initial_value = "Lent." } }`

	ws.applyFails(blocks + agentConfig("agent", memory, "block_ids = [letta_block.old.id, letta_block.new.id]")).has(`both have the label "policy"`)
	ws.planFails(blocks + agentConfig("agent", `memory = { policy = {} }`, "block_ids = [letta_block.old.id]")).has("Two blocks have one label")
	ws.apply(blocks + agentConfig("agent", memory, "block_ids = [letta_block.old.id]"))
	agent := ws.id("letta_agent.agent")
	ws.planFails(blocks + agentConfig("agent", `memory = { policy = {} }`, "block_ids = [letta_block.old.id]")).has("a block cannot have two owners")

	swapped := blocks + agentConfig("agent", memory, "block_ids = [letta_block.new.id]")
	ws.apply(swapped)
	ws.api.promptHas(agent, "New policy.", "!Old policy.", "Mine.")
	ws.applyFails(blocks + agentConfig("agent", memory) + attachmentConfig("block", "agent", "old")).has(`both have the label "policy"`)

	mine, lent := ws.memoryID("mine"), ws.memoryID("lent")
	ws.api.newAgent(fmt.Sprintf(`"block_ids": [%q]`, lent))
	ws.apply(blocks)
	ws.api.isGone("/blocks/" + mine)
	ws.api.blockHas(lent, "Lent.")
	ws.api.blockHas(ws.id("letta_block.new"), "New policy.")
}

func TestAccSleeptimeCompanionComesAndGoes(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	blocks := blockConfig("old", "policy", `value = "Old."`) + blockConfig("new", "policy", `value = "New."`)
	config := func(on bool, block string) string {
		return blocks + agentConfig("agent", `embedding = "openai/text-embedding-3-small"`, fmt.Sprintf("enable_sleeptime = %t", on),
			`memory = { human = { initial_value = "Known." } }`, "block_ids = [letta_block."+block+".id]")
	}
	companion := func() (paths []string) {
		t.Helper()
		id := ws.api.agent(ws.id("letta_agent.agent")).is("enable_sleeptime", "true").text("managed_group.agent_ids.0")
		live := ws.api.agent(id).holds("blocks.label", "human", "memory_persona", "policy")
		return []string{"/agents/" + id, "/blocks/" + live.where("blocks", "label", "memory_persona").text("id")}
	}
	allGone := func(paths []string) {
		t.Helper()
		for _, path := range paths {
			ws.api.isGone(path)
		}
	}

	ws.apply(config(true, "old"))
	ws.apply(config(true, "new"))
	first := companion()
	ws.api.get(first[0]).where("blocks", "label", "policy").is("value", `"New."`)
	ws.apply(config(false, "new"))
	allGone(first)
	ws.api.blockHas(ws.memoryID("human"), "Known.")

	ws.apply(config(true, "new"))
	ws.api.delete(companion()[0])
	ws.repair().has("enable_sleeptime = false -> true")

	last := append(companion(), "/blocks/"+ws.memoryID("human"))
	ws.destroy()
	allGone(last)
}
