package provider

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"terraform-provider-letta/internal/devserver"
	"terraform-provider-letta/internal/devserver/socketproxy"
)

func TestAccAppResourcesSurviveARestart(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	app := ws.usePrivateAppServer()
	// The V1 server is not needed.
	v1 := ws.throughProxy()
	ws.apply(appConfig(1)).has("5 added")
	state, agent := ws.readFile("terraform.tfstate"), ws.id("letta_app_agent.agent")
	open := app.newConversation(agent)

	app.server.Stop()
	ws.settings = "max_retries = 1"
	ws.applyFails(appConfig(2)).has("Cannot reach the App Server").lacks("will be created")
	if ws.readFile("terraform.tfstate") != state {
		t.Fatal("the state changed while the server was down")
	}
	if err := app.server.Restart(t.Context()); err != nil {
		t.Fatal(err)
	}
	ws.write(appConfig(1))
	ws.planIsEmpty().lacks("Warning: The")

	ws.apply(appConfig(2)).has("0 added, 5 changed, 0 destroyed")
	if r := open.nextRequest(); r.APIKey != devserver.ModelKey+"-2" || !strings.HasPrefix(r.System, "System 2.") || !strings.Contains(r.System, "Persona 2.") {
		t.Fatalf("the model was called with the key %s and the prompt:\n%s", r.APIKey, r.System)
	}
	app.schedules(agent).holds("tasks.prompt", "Prompt 2.")
	app.secrets(agent).holds("secrets.value", "secret-2")
	ws.destroy().has("5 destroyed")
	if requests := v1.take(); len(requests) > 0 {
		t.Fatalf("the V1 server was sent %v", requests)
	}
}

func TestAccAppWrongServerLeavesTheStateAlone(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	app := ws.useAppServer()
	proxy := ws.throughSocketProxy(app)
	config := appAgentConfig("agent") + appSecretConfig("TOKEN", `value_wo = "x"`) + agentConfig("old")
	ws.apply(config).has("3 added")
	state := ws.readFile("terraform.tfstate")
	other := httptest.NewServer(http.NotFoundHandler())
	defer other.Close()

	for _, fault := range []struct {
		settings string
		spoil    socketproxy.Fault
		want     []string
	}{
		{fmt.Sprintf("app_server_url = %q\nbase_url = %q", ws.api.server.URL, app.server.URL), socketproxy.None,
			[]string{"app_server_url points at a V1 server", "goes in base_url", "base_url points at an App Server", "goes in app_server_url"}},
		{fmt.Sprintf("base_url = %q\npassword = %q", app.server.URL, app.server.Token), socketproxy.None, []string{"base_url points at an App Server"}},
		{`app_server_token = "wrong"`, socketproxy.None, []string{"The App Server refused the token"}},
		{fmt.Sprintf("app_server_url = %q", other.URL), socketproxy.None, []string{"The answer did not come from an App Server"}},
		{`app_server_url = "localhost"`, socketproxy.None, []string{"Invalid App Server address"}},
		{"max_retries = 1", socketproxy.Cut, []string{"Cannot reach the App Server", "the connection was lost"}},
		{`request_timeout = "1s"`, socketproxy.Ignore, []string{"The App Server did not reply", "within 1s"}},
	} {
		ws.settings = fault.settings
		proxy.Always("agent_retrieve", fault.spoil)
		ws.applyFails(config).has(fault.want...).lacks("will be created", app.server.Token)
		if ws.readFile("terraform.tfstate") != state {
			t.Fatalf("%s: the state changed", fault.want)
		}
	}
	ws.settings, ws.env = "", append(ws.env, "LETTA_APP_SERVER_URL=")
	ws.planFails(config).has("No App Server is configured", "app_server_url")
}

func TestAccAppFailedApplyConverges(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	app := ws.useAppServer()
	proxy := ws.throughSocketProxy(app)
	ws.settings = "max_retries = 0"
	spoil := func(faults map[string]socketproxy.Fault) {
		proxy.Spoil(func(requestType string) socketproxy.Fault { return faults[requestType] })
	}

	// The agent is made, and can then be neither finished nor removed.
	protected := appAgentConfig("agent", "deletion_protection = true")
	spoil(map[string]socketproxy.Fault{"agent_update": socketproxy.Refuse, "agent_delete": socketproxy.Refuse})
	ws.applyFails(protected).has("The next apply finds out")
	// Its replacement's reply is lost, and the server cannot be asked about it.
	spoil(map[string]socketproxy.Fault{"agent_create": socketproxy.LoseReply, "agent_list": socketproxy.Cut})
	ws.applyFails(protected).has("is tainted", "The next apply finds out")

	config := func(text string) string {
		return protected + appScheduleConfig(`prompt = "x"`, `cron = "0 9 29 2 *"`) +
			appFileConfig("policy", "system/policy.md", contentOf("content", text)) + appFileConfig("human", "system/human.md", contentOf("initial_content", "Start."))
	}
	spoil(map[string]socketproxy.Fault{"cron_add": socketproxy.LoseReply, "cron_list": socketproxy.Refuse, "conversation_recompile": socketproxy.Refuse})
	ws.write(config("First text."))
	ws.expect(1, "apply", "-auto-approve", "-parallelism=1").has("The next apply finds out", "The next apply recompiles it")
	spoil(nil)
	ws.repair()
	agent := ws.id("letta_app_agent.agent")
	if made := app.agentsNamed("UNIQ"); len(made) != 1 || made[0] != agent {
		t.Fatalf("the server has the agents %v, want only %s", made, agent)
	}
	app.schedules(agent).holds("tasks.id", ws.id("letta_app_schedule.report"))
	open := app.newConversation(agent)

	// After a lost reply the text reads back as applied, and the prompt is still the old one.
	spoil(map[string]socketproxy.Fault{"write_memory_file": socketproxy.LoseReply})
	ws.applyFails(config("Second text.")).has("The next apply recompiles it")
	spoil(nil)
	ws.repair().has("recompile_pending = true -> false")
	open.promptHas("Second text.", "Start.", "!First text.")

	withoutPolicy := protected + appFileConfig("human", "system/human.md", contentOf("initial_content", "Start."))
	spoil(map[string]socketproxy.Fault{"conversation_recompile": socketproxy.Refuse})
	ws.applyFails(withoutPolicy).has("The next apply recompiles it")
	spoil(nil)
	ws.repair().has("1 destroyed")
	open.promptHas("!Second text.")
}

func TestAccAppSettingsThatAreUnknownAtPlan(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	app := ws.useAppServer()
	proxy := ws.throughSocketProxy(app)
	ws.settings = "app_server_url = terraform_data.late.output.url"
	config := func(text string) string {
		return fmt.Sprintf(`resource "terraform_data" "late" {
  input = { url = %q, text = %q, model = "openai/gpt-4o", settings = { temperature = 0.5 } }
}
`, strings.Replace(app.server.URL, "http", "ws", 1)+"/ws", memoryText(text)) +
			appAgentConfig("agent", "model = terraform_data.late.output.model", "model_settings = terraform_data.late.output.settings") +
			appFileConfig("notes", "system/notes.md", "content = terraform_data.late.output.text") +
			appSecretConfig("TOKEN", "value_wo = terraform_data.late.output.text")
	}
	ws.apply(config("first"))
	ws.apply(config("second")).has("Drift was not checked")
	app.fileHas(ws.id("letta_app_agent.agent"), "system/notes.md", memoryText("second"))
	app.secrets(ws.id("letta_app_agent.agent")).holds("secrets.value", memoryText("second"))
	if requests := proxy.Take(); len(requests) > 0 {
		t.Fatalf("the provider fell back to LETTA_APP_SERVER_URL: %v", requests)
	}
}
