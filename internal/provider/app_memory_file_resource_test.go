package provider

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"terraform-provider-letta/internal/devserver"
)

func contentOf(attribute, text string) string {
	return fmt.Sprintf("%s = %q", attribute, memoryText(text))
}

func TestAccAppMemoryFileLifecycle(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	app := ws.useAppServer()
	const policy, skill = "system/policy.md", "skills/refunds/SKILL.md"
	config := func(text string) string {
		return appAgentConfig("agent") + appFileConfig("policy", policy, contentOf("content", text))
	}
	ws.apply(config("First text. It costs $$5.")).has("replaces the $$ in it")
	agent := ws.id("letta_app_agent.agent")
	ws.resource("letta_app_memory_file.policy").is("id", fmt.Sprintf(`"%s/%s"`, agent, policy)).is("deletion_protection", "false")
	conversations := []appConversation{app.defaultConversation(agent), app.newConversation(agent)}
	conversations[0].promptHas("First text. It costs $5.")

	skillText := "---\nname: refunds\ndescription: Refund an order of UNIQ\n---\nAsk first. é\n"
	ws.apply(config("Second text.") + appFileConfig("skill", skill, fmt.Sprintf("content = %q", skillText))).has("1 added, 1 changed")
	app.fileHas(agent, skill, skillText)
	for _, conversation := range conversations {
		conversation.promptHas("Second text.", "!First text.", "Refund an order of UNIQ")
	}

	// A refused write stays on the server's disk.
	app.try("write_memory_file", `"agent_id": %q, "path": %q, "content": "No frontmatter."`, agent, policy).is("success", "false")
	app.send("delete_memory_file", `"agent_id": %q, "path": %q`, agent, skill)
	ws.repair().has("commit_pending = true -> false", "1 added, 1 changed")
	app.fileHas(agent, policy, memoryText("Second text."))
	app.fileHas(agent, skill, skillText)

	app.writeFile(agent, policy, memoryText("The agent's edit."))
	ws.apply(config("Second text.")).has("- The agent's edit.", "1 changed, 1 destroyed")
	app.fileIsGone(agent, skill)
	conversations[1].promptHas("Second text.", "!edit.", "!Refund an order of UNIQ")

	// Only the server knows what git ignores.
	app.writeFile(agent, ".gitignore", "other.md\n")
	ws.applyFails(config("Second text.")+appFileConfig("other", "system/other.md", contentOf("content", "Other."))).
		has("Cannot create memory file", ".gitignore").lacks("Command failed")
	app.fileIsGone(agent, "system/other.md")
	ws.expect(2, "plan", "-detailed-exitcode").has("1 to add, 0 to change, 0 to destroy")

	ws.apply(appAgentConfig("agent"))
	app.fileIsGone(agent, policy)
	conversations[1].promptHas("!Second text.")
}

func TestAccAppLearnedMemoryIsKept(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	app := ws.useAppServer()
	const human, address = "system/human.md", "letta_app_memory_file.human"
	config := func(arguments ...string) string {
		return appAgentConfig("agent") + appFileConfig("human", human, arguments...)
	}
	ws.apply(config(contentOf("initial_content", "Nothing yet.")))
	agent := ws.id("letta_app_agent.agent")
	app.fileHas(agent, human, memoryText("Nothing yet."))
	app.writeFile(agent, human, memoryText("Learned."))

	ws.apply(config(contentOf("initial_content", "Another start."))).has("The file keeps its text")
	ws.expect(1, "destroy", "-auto-approve").has("Protected from deletion", human)
	ws.planFails(strings.Replace(config(contentOf("initial_content", "x")), human, "system/moved.md", 1)).has("This would replace the memory file")
	ws.planFails(config(contentOf("content", "Mine."))).has("This would overwrite learned memory")

	ws.expect(0, "state", "rm", address)
	ws.applyFails(config(contentOf("content", "Mine."))).has("already exists", fmt.Sprintf(`to = letta_app_memory_file.<name> id = "%s/%s"`, agent, human))
	ws.apply(config() + importConfig(address, agent+"/"+human)).has("1 imported, 0 added, 0 changed")
	ws.resource(address).is("content", "null").is("deletion_protection", "true")
	app.fileHas(agent, human, memoryText("Learned."))
	if strings.Contains(ws.readFile("terraform.tfstate"), "Learned.") {
		t.Fatal("learned text is in the state")
	}

	// The server keeps the files of a deleted agent.
	app.send("agent_delete", `"agent_id": %q`, agent)
	unprotected := "deletion_protection = false"
	ws.apply(config(contentOf("initial_content", "Again."), unprotected)).has("Learned memory is left on the server", "2 added, 0 changed, 0 destroyed")
	app.fileHas(agent, human, memoryText("Learned."))

	agent = ws.id("letta_app_agent.agent")
	app.writeFile(agent, human, memoryText("Learned."))
	ws.apply(config(contentOf("content", "Mine."))).has("This will overwrite learned memory")
	app.fileHas(agent, human, memoryText("Mine."))
}

func TestAccAppTwentyMemoryFiles(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	app := ws.useAppServer()
	proxy := ws.throughSocketProxy(app)
	ws.write(appAgentConfig("agent") + appChildConfig("memory_file", "each", "count = 20", `path = "system/note${count.index}.md"`,
		contentOf("content", "Note ${count.index}.")))
	ws.expect(0, "apply", "-auto-approve").has("21 added")
	requests := proxy.Take()
	if writes, recompiles := matching("^write_memory_file$", requests), matching("recompile", requests); len(writes) != 20 || len(recompiles) > 10 {
		t.Fatalf("%d writes and %d recompiles, want 20 and a few", len(writes), len(recompiles))
	}
	ws.planIsEmpty()
	if connections := matching("connection", proxy.Take()); len(connections) != 1 {
		t.Fatalf("a plan opened %d connections", len(connections))
	}
	var notes []string
	for i := range 20 {
		notes = append(notes, fmt.Sprintf("Note %d.", i))
	}
	app.defaultConversation(ws.id("letta_app_agent.agent")).promptHas(notes...)
}

func TestAccAppMods(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	app := ws.useAppServer()
	const mod = "mods/greet.js"
	source := `export default (letta) => letta.tools.register({
  name: "greet_UNIQ", description: "Greets.", parameters: { type: "object", properties: {} }, run: () => "Hello.",
});`
	config := appAgentConfig("agent") + appFileConfig("mod", mod, fmt.Sprintf("content = %q", source))
	ws.apply(appAgentConfig("agent"))
	agent := ws.id("letta_app_agent.agent")
	open := app.newConversation(agent)
	offered := func(want bool) {
		t.Helper()
		if got := slices.ContainsFunc(open.nextRequest().Tools, func(tool devserver.ModelTool) bool { return tool.Name == ws.unique("greet_UNIQ") }); got != want {
			t.Fatalf("the mod's tool is offered: %t", got)
		}
	}

	ws.settings = "require_e2b = true"
	ws.planFails(config).has("Error: A mod would not run in the required sandbox", mod)
	ws.settings = ""
	ws.apply(config).has("Warning: This code runs unsandboxed")
	offered(true)

	ws.settings = "require_e2b = true"
	ws.applyFails(config).has("sandbox_mismatch = true -> false", "Error: A mod would not run in the required sandbox")
	ws.expect(0, "destroy", "-auto-approve", "-target=letta_app_memory_file.mod")
	app.fileIsGone(agent, mod)
	offered(false)
}
