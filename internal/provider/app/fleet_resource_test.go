package app_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-letta/internal/acctest"
	"terraform-provider-letta/internal/devserver/socketproxy"
)

const fleetAddress = "letta_app_fleet.customers"

func fleetConfig(arguments ...string) string {
	return "resource \"letta_app_fleet\" \"customers\" {\nmatch_tags = [\"customer_UNIQ\"]\n" + strings.Join(arguments, "\n") + "\n}\n"
}

func commitsOf(app *acctest.AppAPI, agentID string) int {
	app.T.Helper()
	commits, err := exec.Command("git", "-C", app.Server.MemoryFolder(agentID), "rev-list", "HEAD").Output()
	if err != nil {
		app.T.Fatal(err)
	}
	return len(strings.Fields(string(commits)))
}

// giveOldLayout makes an agent with no blocks like one from before an upgrade of the server.
func giveOldLayout(app *acctest.AppAPI, agentID string) {
	app.T.Helper()
	if memory := app.Server.MemoryFolder(agentID); acctest.PromptPath("a") == "a.md" {
		acctest.Git(app.T, memory, "rm", "MEMORY.md")
		acctest.Git(app.T, memory, "commit", "--no-verify", "-m", "Use the old layout")
	}
}

func TestAccAppFleet(t *testing.T) {
	t.Parallel()
	ws := acctest.NewBareWorkspace(t)
	app := ws.UseAppServer()
	proxy := ws.ThroughSocketProxy(app)
	ann := signUp(app, `"name": "ann", "system": "Stock.", "tags": ["customer_UNIQ", "staff"], "memory_blocks": [{"label": "human", "value": "Likes tea."}]`)
	bob := signUp(app, `"name": "bob", "system": "Stock.", "tags": ["customer_UNIQ"]`)
	outsider := signUp(app, `"name": "outsider", "system": "Mine.", "tags": ["customer_UNIQ", "vip"]`)
	giveOldLayout(app, bob)
	app.Send("secret_apply", `"agent_id": %q, "set": {"OWN": "anns-own-secret"}, "unset": []`, ann)
	ws.WriteFile("refunds/SKILL.md", skillText("Refunds orders."))
	ws.WriteFile("refunds/limits.txt", "100")
	config := func(version int, arguments ...string) string {
		return fleetConfig(append(arguments, `exclude_tags = ["vip"]`, `model = "openai/gpt-4o"`, "context_window_limit = 90000",
			"model_settings = { temperature = 0.3 }", "compaction_settings = { clip_chars = 4000 }", `skills = { refunds = "refunds" }`, fmt.Sprintf(`system = "System %d."
			memory = { persona = { value = "Persona %[1]d costs $$5.\r\n", description = "Who you are" }, human = { initial_value = "Nothing yet." } }
			secrets_wo = { SHOP_TOKEN = "shop-token-%[1]d" }`, version))...)
	}

	ws.PlanFails(fleetConfig(`memory = { human = { value = "Ours." } }`)).Has("would erase what members own", `memory["human"].value: ann`)
	open, commits := app.NewConversation(ann), map[string]int{ann: commitsOf(app, ann), bob: commitsOf(app, bob)}
	ws.Apply(config(1)).Has("changes 2 of its 2 members").Lacks("shop-token")
	open.PromptHas("System 1.", "Persona 1 costs $$5.", "Likes tea.", "!Nothing yet.")
	app.DefaultConversation(bob).RequestHas("System 1.", "Persona 1 costs $$5.", "Nothing yet.", "Refunds orders.", `"temperature":0.3`, `"gpt-4o"`)
	for id, before := range commits {
		app.Agent(id).Is("model_settings.context_window_limit", "90000").Is("compaction_settings.clip_chars", "4000")
		if made := commitsOf(app, id) - before; made != 1 {
			t.Errorf("the rollout made %d commits in one member", made)
		}
	}
	app.Agent(outsider).Is("system", `"Mine."`)
	if _, err := os.Stat(filepath.Join(app.Server.MemoryFolder(bob), "system", "persona.md")); err != nil || strings.Contains(ws.ReadFile("terraform.tfstate"), "shop-token") {
		t.Fatalf("the secret is in the state, or the old layout was not kept: %v", err)
	}

	// A sign-up has all but the skills and the secrets, and cannot write to what the next apply would overwrite.
	cat := app.Send("agent_create", `"body": %s`, ws.Resource(fleetAddress).Text("create_body")).Text("agent.id")
	if acctest.PromptPath("a") == "a.md" {
		expectResult(t, app.Call(cat, "memory", `{"label": "persona", "text": "Mine."}`), "read-only")
	}
	app.WriteFile(ann, "skills/refunds/mine.txt", "Ann's notes.")
	ws.Repair().Has("changes 1 of its 3 members", "secrets_wo: 1 member skills: 1 member Agents:")
	app.Secrets(cat).Is("secrets", `[{"key": "SHOP_TOKEN", "value": "shop-token-1"}]`)

	// A canary, whose apply dies between its commit and its recompile.
	ws.Remove("refunds/limits.txt")
	ws.Write(config(2, "rollout_percent = 0", `canary_tags = ["staff"]`))
	killAt(ws, proxy, "conversation_list")
	ws.Repair().Has("a prompt that may be stale: 1 member")
	ws.Resource(fleetAddress).Is("behind", "2").Is("canary_ids", acctest.JSONList(ann))
	open.PromptHas("System 2.", "Persona 2", "!Persona 1", "Likes tea.")
	app.FileIsGone(ann, "skills/refunds/limits.txt")
	app.FileHas(bob, "skills/refunds/limits.txt", "100")
	app.Secrets(bob).Is("secrets", `[{"key": "SHOP_TOKEN", "value": "shop-token-1"}]`)

	ws.Apply(config(2, "deletion_protection = false")).Has("changes 2 of its 3 members")
	app.Secrets(bob).Is("secrets", `[{"key": "SHOP_TOKEN", "value": "shop-token-2"}]`)
	app.FileIsGone(cat, "skills/refunds/limits.txt")
	proxy.Take()
	if ws.PlanIsEmpty(); len(acctest.Matching("^(memory_file_at_ref|"+socketproxy.Commit+")$", proxy.Take())) > 0 {
		t.Error("a plan with no change ran git on the server")
	}

	// A renamed fleet takes nothing. A destroyed one takes what it gave, and no more.
	ws.Apply(strings.Replace(config(2, "deletion_protection = false"), `"customers"`, `"renamed"`, 1)).Has("1 added, 0 changed, 1 destroyed")
	ws.Destroy().Has("takes what it gave from 3 members")
	app.FileIsGone(ann, "skills/refunds/SKILL.md")
	app.FileHas(ann, "skills/refunds/mine.txt", "Ann's notes.")
	app.Secrets(ann).Is("secrets", `[{"key": "OWN", "value": "anns-own-secret"}]`)
	open.PromptHas("System 2.", "Persona 2", "Likes tea.")
	if acctest.PromptPath("a") == "a.md" {
		expectResult(t, app.Call(cat, "memory", `{"label": "persona", "text": "Mine."}`), "Saved")
	}
}

func TestAccAppFleetRefusals(t *testing.T) {
	t.Parallel()
	ws := acctest.NewBareWorkspace(t)
	app := ws.UseAppServer()
	ann := signUp(app, `"name": "ann", "tags": ["customer_UNIQ"]`)
	app.WriteFile(ann, "skills/refunds/SKILL.md", skillText("Ann's own way."))
	ws.WriteFile("refunds/SKILL.md", skillText("Refunds orders."))

	ws.PlanFails(fleetConfig(`skills = { refunds = "refunds" }`)).Has("would erase what members own", "the file skills/refunds/SKILL.md: ann")
	ws.PlanFails(fleetConfig(`model = "openai/gpt-4o-mimi"`, `secrets_wo = { KEY = "hush" }`)).Has("Unknown model", "The secret is too short").Lacks("hush")
	ws.PlanFails(fleetConfig() + acctest.AppAgentConfig("agent", `tags = ["customer_UNIQ"]`)).Has("A fleet and a letta_app_agent would set one agent")
	ws.ApplyFails(fleetConfig(`model_settings = { reasoning_effort = "high" }`)).Has("1 member cannot take the change", "failed on 1 member", "does not send reasoning_effort")
}

func TestAccAppFleetNeedsTheDenial(t *testing.T) {
	t.Parallel()
	ws := acctest.NewBareWorkspace(t)
	ws.UsePrivateAppServer()
	ws.PlanFails(fleetConfig()).Has("would have a shell on the server's host")
	ws.Apply(permissionsConfig() + fleetConfig(`memory = { persona = { value = "Ours." } }`, "depends_on = [letta_app_permissions.server]")).Has("has no members")
}
