package provider

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

// modelProviderConfig declares letta_model_provider.LABEL, named LABEL_UNIQ, which offers the models.
// Their names need UNIQ: Letta gives each handle out once.
func (w *workspace) modelProviderConfig(label string, models []string, arguments ...string) string {
	return fmt.Sprintf("resource \"letta_model_provider\" %q {\nname = \"%[1]s_UNIQ\"\ntype = \"openai\"\nbase_url = %q\n%s\n}\n",
		label, w.modelURL(models...), strings.Join(arguments, "\n"))
}

func (w *workspace) modelURL(models ...string) string {
	return w.api.server.Model.BaseURL(strings.Fields(w.unique(strings.Join(models, " ")))...)
}

func (a *lettaAPI) sendsKey(agentID, key string) {
	a.t.Helper()
	if sent := a.nextRequest(agentID).APIKey; sent != key {
		a.t.Fatalf("the model was sent the key %q, want %q", sent, key)
	}
}

func TestAccModelProviderLifecycle(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	proxy := ws.throughProxy()
	agent := agentConfig("agent", `model = letta_model_provider.team.model_handles["big-UNIQ"]`, "model_settings = { temperature = 0.3 }")
	models := []string{"big-UNIQ", "old-UNIQ"}
	ws.apply(agent+ws.modelProviderConfig("team", models, `api_key_wo = "sk-stand-in-first\n"`)).lacks("sk-stand-in", "hides model keys")
	id, agentID := ws.id("letta_model_provider.team"), ws.id("letta_agent.agent")
	ws.api.sendsKey(agentID, "sk-stand-in-first")
	unmanaged := func(fields string) string { return ws.api.post("/agents/", fields).text("id") }
	follower := unmanaged(`{"model": "openai-proxy/big-UNIQ", "embedding": "team_UNIQ/text-embedding-3-small", "context_window_limit": 20000}`)
	stranded := unmanaged(`{"model": "openai-proxy/old-UNIQ", "hidden": true}`)

	ws.applyFails(agent+ws.modelProviderConfig("team", models, `api_key_wo = "sk-wrong"`)).has("could not use the key", "Incorrect API key").lacks("sk-wrong", "refused the password")
	ws.api.sendsKey(agentID, "sk-stand-in-first")
	ws.apply(agent + ws.modelProviderConfig("team", models, `api_key_wo = "sk-stand-in-second"`)).has("0 added, 1 changed")
	ws.api.sendsKey(agentID, "sk-stand-in-second")

	// The first attempt stores the address, and fails to move the agents.
	models = []string{"big-UNIQ", "new-UNIQ"}
	moved := ws.modelProviderConfig("team", models, `api_key_wo = "sk-stand-in-second"`)
	proxy.fail(`^PATCH /v1/agents/`, http.StatusInternalServerError)
	ws.applyFails(agent + moved)
	proxy.spoilWith(nil)
	ws.repair().has("models_stale = true -> false", "no longer offers some agents' models", stranded)
	address := fmt.Sprintf("%q", ws.modelURL(models...))
	ws.api.agent(agentID).is("llm_config.model_endpoint", address).is("llm_config.temperature", "0.3")
	ws.api.agent(follower).is("llm_config.model_endpoint", address).is("llm_config.context_window", "20000").is("embedding_config.embedding_endpoint", address)
	ws.resource("letta_model_provider.team").is("model_handles", `{"big-UNIQ": "openai-proxy/big-UNIQ", "new-UNIQ": "openai-proxy/new-UNIQ"}`)

	ws.api.patch("/providers/"+id, fmt.Sprintf(`{"api_key": "sk-stand-in-by-hand", "base_url": %q}`, ws.modelURL("big-UNIQ")))
	ws.repair().has("api_key_wo differs", "~ base_url")
	ws.api.sendsKey(follower, "sk-stand-in-second")
	ws.planFails(agent + strings.Replace(moved, "team_UNIQ", "other_UNIQ", 1)).has("cannot be renamed")

	// The delete is soft, and a provider of the same name takes up the same row.
	ws.write(agent + moved)
	ws.api.delete("/providers/" + id)
	ws.repair().has("letta_model_provider.team will be created")

	ws.expect(1, "destroy", "-auto-approve").has("Agents still use it", follower, stranded, "the server's own key")
	ws.api.sendsKey(follower, "sk-stand-in-second")
	ws.api.delete("/agents/" + follower)
	ws.api.delete("/agents/" + stranded)
	ws.destroy()
	ws.api.get("/providers/?name=team_UNIQ").holds("id")
	if strings.Contains(ws.readFile("terraform.tfstate.backup"), "sk-stand-in") {
		t.Error("the state holds the key")
	}
}

func TestAccModelProviderRefusalsAndImport(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	const key = `api_key_wo = "sk-stand-in-ours"`
	theirs := ws.api.post("/providers/", fmt.Sprintf(
		`{"name": "theirs_UNIQ", "provider_type": "openai", "api_key": "sk-stand-in-theirs", "base_url": %q}`, ws.modelURL("taken-UNIQ"))).text("id")

	ws.applyFails(ws.modelProviderConfig("theirs", []string{"a-UNIQ"}, key)+ws.modelProviderConfig("twin", []string{"taken-UNIQ"}, key)+
		strings.Replace(ws.modelProviderConfig("bad", []string{"b-UNIQ"}, `api_key_wo = "sk-wrong"`), `"openai"`, `"sglang"`, 1)).
		has(`Model provider "theirs_UNIQ" already exists`, "to = letta_model_provider.<name>", "Letta lists no model for it", "Incorrect API key")
	ws.api.get("/providers/?name=twin_UNIQ").holds("id")
	ws.api.get("/providers/?name=bad_UNIQ").holds("id")

	generated := ws.adoptsAsItIs(generatedImport("letta_model_provider.theirs", "theirs_UNIQ"))
	if strings.Contains(generated+ws.readFile("terraform.tfstate"), "sk-stand-in") {
		t.Errorf("the import holds the key:\n%s", generated)
	}
	ws.writeFile("generated.tf", "")
	ws.planFails(ws.modelProviderConfig("theirs", []string{"c-UNIQ"})).has("so does a new base_url")

	ws.apply(ws.modelProviderConfig("theirs", []string{"taken-UNIQ"}, "models_version = 1") + `
resource "letta_model_provider" "claude" {
  name               = "claude_UNIQ"
  type               = "anthropic"
  api_key_wo         = "sk-stand-in-claude"
  api_key_wo_version = 1
}` + "\n" + agentConfig("agent", `model = letta_model_provider.claude.model_handles["claude-haiku-4-5-20251001"]`))
	ws.api.get("/providers/"+theirs).is("api_key_enc", `"sk-stand-in-theirs"`)
	ws.api.sendsKey(ws.id("letta_agent.agent"), "sk-stand-in-claude")
	ws.destroy()
}

func TestAccModelProviderMistakesSurfaceAtPlan(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	ofType := func(name string, arguments ...string) string {
		return strings.Replace(ws.modelProviderConfig(name, nil, arguments...), `type = "openai"`, `type = "`+name+`"`, 1)
	}
	ws.planFails(ofType("groq")+ofType("anthropic")+ofType("bedrock")+ofType("openai", `api_key_wo = " "`)).
		has("sends the one in its own environment", "takes no base_url", `"bedrock" is not one of`, "api_key_wo is empty")
}
