package app_test

import (
	"strings"
	"testing"

	"terraform-provider-letta/internal/acctest"
	"terraform-provider-letta/internal/devserver/socketproxy"
)

func withMemory(entries ...string) string {
	return acctest.AppAgentConfig("agent", "deletion_protection = true", "memory = {\n"+strings.Join(entries, "\n")+"\n}")
}

func TestAccAppAgentMemory(t *testing.T) {
	t.Parallel()
	ws := acctest.NewBareWorkspace(t)
	app := ws.UseAppServer()
	proxy := ws.ThroughSocketProxy(app)
	const address, human = "letta_app_agent.agent", `human = { initial_value = "Nothing yet." }`
	ws.WriteFile("manner.md", "\uFEFFIt costs $$5,\r\nor $&.")
	ws.Apply(withMemory(`manner = { value = file("manner.md"), description = "Who you are", limit = 500 }`, human))
	agent := ws.ID(address)
	open := app.NewConversation(agent)
	open.PromptHas("It costs $$5,\nor $&.", "Who you are Keep it under 500 characters.", "Nothing yet.")

	// What the agent learns is not drift, and an edit of the configuration's text is.
	app.WriteFile(agent, acctest.PromptPath("human"), acctest.MemoryText("Learned."))
	app.WriteFile(agent, acctest.PromptPath("manner"), acctest.MemoryText("An edit."))
	ws.Repair().Has("- An edit.", `"Notes" -> "Who you are"`).Lacks("Learned.")
	ws.PlanFails(withMemory(`human = { value = "Mine." }`)).Has("This would overwrite learned memory")
	ws.PlanFails(withMemory(human) + acctest.AppFileConfig("file", acctest.PromptPath("human"), contentOf("content", "Mine."))).Has(`Two resources manage the label "human"`)

	// The apply dies with the commit made, and the prompt as it was.
	const manner = `manner = { value = "Second." }`
	ws.Write(withMemory(manner, `user = { moved_from = "human" }`))
	killAt(ws, proxy, socketproxy.Commit)
	ws.Repair().Has("recompile_pending = true -> false")
	open.PromptHas("Second.", "Learned.", "!It costs", "!Who you are")
	app.FileIsGone(agent, acctest.PromptPath("human"))

	// A revert renames the file back, and takes away what the configuration gave.
	ws.Apply(withMemory(human))
	app.FileHas(agent, acctest.PromptPath("human"), acctest.MemoryText("Learned."))
	open.PromptHas("Learned.", "!Second.")

	// A file's resource is destroyed after the agent has taken its text over.
	ws.Apply(withMemory(human) + acctest.AppFileConfig("file", acctest.PromptPath("notes"), contentOf("content", "Ours."), "lifecycle { create_before_destroy = true }"))
	ws.Apply(withMemory(human, `notes = {}`)).Has("1 changed, 1 destroyed")
	app.FileHas(agent, acctest.PromptPath("notes"), acctest.MemoryText("Ours."))

	ws.Expect(0, "state", "rm", address)
	ws.Apply(withMemory(human, `notes = { value = "Ours.\n", read_only = false }`)+acctest.ImportConfig(address, agent)).Has("1 imported", "The block keeps its text")
	app.Send("delete_memory_file", `"agent_id": %q, "path": %q`, agent, acctest.PromptPath("notes"))
	ws.Repair().Has(`+ "notes"`)
	app.WriteFile(agent, acctest.PromptPath("notes"), acctest.MemoryText("Theirs."))
	ws.Apply(strings.Replace(withMemory(human, `notes = { value = "Ours." }`), "memory =", "lifecycle { ignore_changes = [memory] }\nmemory =", 1)).Has("No changes.")

	ws.Apply(acctest.AppAgentConfig("agent")).Has("Learned text stays in the prompt")
	open.PromptHas("Learned.", "!Theirs.")
	if strings.Contains(ws.ReadFile("terraform.tfstate"), "Learned.") {
		t.Fatal("learned text is in the state")
	}
}
