package export_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"terraform-provider-letta/internal/acctest"
	"terraform-provider-letta/internal/devserver"
)

const logo = "\x89PNG\xff\x00"

// fillAppServer makes tools and permissions through the provider, which alone can, and the rest as scripts would.
func fillAppServer(w *acctest.Workspace, app *acctest.AppAPI) (support string) {
	w.T.Helper()
	w.Write("resource \"letta_app_permissions\" \"server\" { deny = [\"Skill\"] }\n" + acctest.AppAgentConfig("agent") +
		acctest.AppToolConfig("plain", acctest.PythonReturning("plain", "1")) +
		acctest.AppToolConfig("full", "import money\n"+acctest.PythonReturning("price", "money.EURO"), `function = "price"`, `name = "price_list"`,
			`modules = { money = "EURO = '$${x}'\n" }`, `secrets = ["TOKEN"]`, "requires_approval = true", "timeout = 30", `description = "Prices."`))
	w.WriteFile("tagged.tf", fmt.Sprintf("resource \"letta_app_tool\" \"tagged\" {\nmatch_tags = [\"customer\"]\nsource_code = %q\n}\n", acctest.PythonReturning("search", "1")))
	w.Expect(0, "apply", "-auto-approve")
	support = w.ID("letta_app_agent.agent")

	app.Send("connect_provider", `"target": "local", "provider_id": "openai-compatible", "fields": {"apiKey": %q, "baseUrl": %q}`,
		devserver.ModelKey+"-hush", app.Server.Model.BaseURL("small"))
	app.Send("connect_provider", `"target": "local", "provider_id": "groq", "fields": {"apiKey": "hush", "baseUrl": %q}`, app.Server.Model.BaseURL()+"?key=hush")
	app.Send("agent_update", `"agent_id": %q, "body": {"name": "support", "system": %s, "tags": ["team"], "compaction_settings": {"mode": "all"},
		"model_settings": {"sampling_params": {"temperature": 0.2}}}`, support, asJSON(awkward))
	app.Send("secret_apply", `"agent_id": %q, "set": {"TOKEN": "hush"}, "unset": []`, support)
	app.Send("cron_add", `"agent_id": %q, "name": "daily report", "description": "", "cron": "0 9 29 2 *", "timezone": "Europe/Paris", "recurring": true,
		"prompt": %s, "conversation_id": "default"`, support, asJSON(awkward))
	app.Send("cron_add", `"agent_id": %q, "name": "reminder", "description": "", "cron": "0 9 29 2 *", "recurring": false, "prompt": "p",
		"scheduled_for": "2096-02-29T09:00:00Z"`, support)
	for path, content := range map[string]string{
		acctest.PromptPath("human"): acctest.MemoryText("learned-from a user"), "notes/é.txt": "learned-elsewhere", "mods/edited.e2b.js": "export default () => {};",
		"skills/refunds/SKILL.md": "---\ndescription: Refunds.\n---\n" + awkward, "skills/refunds/assets/logo.png": logo,
	} {
		app.Send("write_memory_file", `"agent_id": %q, "path": %q, "encoding": "base64", "content": %q`, support, path, base64.StdEncoding.EncodeToString([]byte(content)))
	}
	for range 2 {
		app.Send("agent_create", `"body": {"name": "../a twin", "model": "openai-compatible/small", "system": ""}`)
	}
	return support
}

func TestAccExportAppServer(t *testing.T) {
	t.Parallel()
	scripts := acctest.NewBareWorkspace(t)
	app := scripts.UsePrivateAppServer()
	scripts.Env = append(scripts.Env, "E2B_SANDBOX_TEMPLATE_ID="+devserver.TemplateName)
	support := fillAppServer(scripts, app)
	ws := scripts.Sibling()
	ws.Env = append(ws.Env, "LETTA_BASE_URL=")
	proxy := ws.ThroughSocketProxy(app)

	ws.Export(0, "-out", ".").Lacks("will show these changes").Has("3 letta_app_agent", `"groq": Its base_url seems to hold a credential`,
		`"reminder" of the agent "support": It runs only once`, `"edited" of the agent "support": Its mod has been edited`, `cannot handle the name "é.txt"`)
	isFitToCommit(ws)
	hasEveryType(ws, true)
	exportsTheSameAgain(ws)
	fileOf(ws, "app_agents.tf").Lacks("deletion_protection").Has(`system = file("${path.module}/prompts/support.md")`, "temperature = 0.2", `mode = "all"`,
		"depends_on = [letta_app_model_provider.openai-compatible, letta_app_permissions.server]")
	fileOf(ws, "app_tools.tf").Has(`"support_plain" { agent_id = letta_app_agent.support.id source_code = file("${path.module}/tools/support_plain.py") }`)
	fileOf(ws, "app_skills.tf").Has(`{ agent_id = letta_app_agent.support.id source_dir = "${path.module}/skills/support/refunds" }`)
	if ws.ReadFile("skills/support/refunds/assets/logo.png") != logo || ws.ReadFile("tools/lib/money.py") != "EURO = '${x}'\n" {
		t.Error("a file has not come out as it is")
	}

	picked := ws.Sibling()
	picked.Export(0, "-out", ".", "-tag", "team").Has("1 letta_app_agent", "1 letta_app_permissions").Lacks("letta_app_model_provider")

	adopt(ws, 0)
	// The provider finds the server's folders and its loaded tools by an edit of no file, and a command that does not exist.
	requests := acctest.Matching(`write|delete|update|create|apply|add|^set|^(dis)?connect_|recompile`, proxy.Take())
	if len(requests) > 0 {
		t.Fatalf("the adoption sent %v", requests)
	}

	// The files and the variables are live.
	ws.WriteFile("tools/support_plain.py", strings.Replace(ws.ReadFile("tools/support_plain.py"), "return 1", "return 'edited'", 1))
	ws.Env = append(ws.Env, "TF_VAR_support_TOKEN=a-new-token")
	ws.Repair().Has("0 added, 2 changed, 0 destroyed")
	if app.Secrets(support).Holds("secrets.value", "a-new-token"); !strings.Contains(app.Call(support, "plain", ""), "edited") {
		t.Error("the tool has not been changed")
	}
}

func TestAccExportAppFleet(t *testing.T) {
	t.Parallel()
	ws := acctest.NewBareWorkspace(t)
	app := ws.UsePrivateAppServer()
	ws.Env = append(ws.Env, "LETTA_BASE_URL=")
	for i := range 3 {
		id := app.Send("agent_create", `"body": {"name": "learned-%d", "model": "openai/gpt-4o-mini", "system": "Help one customer.", "tags": ["customer"],
			"model_settings": {"sampling_params": {"temperature": 0.3}},
			"memory_blocks": [{"label": "human", "value": "learned-"}, {"label": "learned-%[1]d", "value": "learned-"}]}`, i).Text("agent.id")
		app.Send("secret_apply", `"agent_id": %q, "set": {"SERVICE_KEY": "hush-hush", "USER_TOKEN": "hush-hush-%d"}, "unset": []`, id, i)
	}
	proxy := ws.ThroughSocketProxy(app)
	ws.Export(0, "-out", ".", "-fleet", "customer").Has("1 letta_app_fleet", `letta_app_fleet.customer: the text of "human", secrets_wo (SERVICE_KEY)`).Lacks("letta_app_agent")
	isFitToCommit(ws)
	fileOf(ws, "app_fleets.tf").Has(`match_tags = ["customer"]`, `system = "Help one customer."`, `model = "openai/gpt-4o-mini"`, "temperature = 0.3", "human = {}").
		Lacks("context_window_limit")
	ws.Expect(0, "apply", "-auto-approve").Has("1 added, 0 changed").Lacks("Warning: The fleet")
	if writes := acctest.Matching("^(agent_update|secret_apply|commit)$", proxy.Take()); len(writes) > 0 {
		t.Fatalf("the adoption sent %v", writes)
	}
	ws.PlanIsEmpty()
}
