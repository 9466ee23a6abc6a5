package app_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"terraform-provider-letta/internal/acctest"
	"terraform-provider-letta/internal/appserver"
	"terraform-provider-letta/internal/devserver"
	"terraform-provider-letta/internal/devserver/devtest"
)

func TestAccAppUpgradeInPlace(t *testing.T) {
	t.Parallel()
	if devserver.AppServerRelease() == appserver.OldestVersion {
		t.Skip("there is no earlier release to upgrade from")
	}
	ws := acctest.NewBareWorkspace(t)
	app := ws.PointAtAppServer(devtest.PrivateAppServer(t, devserver.Options{LettaCode: appserver.OldestVersion}))
	const oldText = "---\ndescription: Rules\n---\nAn old rule.\n"
	agent := func(label, persona string) string {
		return acctest.AppAgentConfig(label, "depends_on = [letta_app_permissions.server]",
			fmt.Sprintf(`memory = { persona = { value = %q }, human = { initial_value = "Nothing yet." } }`, persona))
	}
	ws.WriteFile("notes/SKILL.md", skillText("Takes notes."))
	children := permissionsConfig() + skillConfig("notes") + acctest.AppToolConfig("tool", acctest.PythonReturning("answer", "42")) +
		acctest.AppFileConfig("rules", "system/rules.md", fmt.Sprintf("content = %q", oldText))
	ws.Apply(agent("agent", "First $$5.") + children)
	old := ws.ID("letta_app_agent.agent")
	open := app.NewConversation(old)
	expectResult(t, app.Call(old, "memory_apply_patch", `{"reason": "r", "input": "*** Begin Patch\n*** Update File: system/persona.md\n@@\n+Mine.\n*** End Patch"}`), "read-only")
	ws.PlanFails(acctest.AppAgentConfig("agent", `compaction_settings = { mode = "self_compact_all" }`) + children).Has("has no compaction mode")

	if err := app.Server.Upgrade(t.Context()); err != nil {
		t.Fatal(err)
	}
	ws.Write(agent("agent", "First $$5.") + children)
	ws.PlanIsEmpty()
	expectResult(t, app.Call(old, "CodeMode", `{"code": "1"}, offered or not`), "denied")
	expectResult(t, app.Call(old, "answer", ""), "42")

	// One module serves both layouts.
	both := agent("agent", "Second $$5.") + agent("fresh", "Second $$5.") + children
	ws.Apply(both).Has("1 added, 1 changed")
	fresh := ws.ID("letta_app_agent.fresh")
	for _, id := range []string{old, fresh} {
		expectResult(t, app.Call(id, "memory", `{"label": "human", "text": "Ada likes tea."}`), "Saved")
		app.EmptyConversation(id).PromptHas("Second $$5.", "Ada likes tea.")
	}
	open.PromptHas("Second $$5.", "An old rule.", "Takes notes.")
	ws.PlanFails(both+fmt.Sprintf("resource \"letta_app_memory_file\" \"misplaced\" {\nagent_id = %q\npath = \"system/a.md\"\ncontent = %q\n}\n", fresh, oldText)).
		Has("the new memory layout", "the memory argument")

	// Somebody gives the old agent the new layout.
	memory := app.Server.MemoryFolder(old)
	if err := os.WriteFile(filepath.Join(memory, "MEMORY.md"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	acctest.Git(t, memory, "add", "MEMORY.md")
	acctest.Git(t, memory, "commit", "--no-verify", "-m", "Change the layout")
	ws.Write(both)
	ws.Expect(2, "plan", "-detailed-exitcode").Has("Warning: The path does not suit the agent's memory layout", `+ "human"`)
	ws.Destroy().Has("6 destroyed")
}
