package provider

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"terraform-provider-letta/internal/devserver"
)

func (a *appAPI) connection(kind string) document {
	a.t.Helper()
	return a.send("list_connect_providers", `"target": "local"`).where("providers", "id", kind).at("connected")
}

func TestAccAppModelProviderLifecycle(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	app := ws.usePrivateAppServer()
	const address, model = "letta_app_model_provider.claude", "claude-haiku-4-5-20251001"
	config := func(arguments ...string) string {
		return fmt.Sprintf("resource \"letta_app_model_provider\" \"claude\" {\n  type = \"anthropic\"\n%s\n}\n", strings.Join(arguments, "\n")) +
			appAgentConfig("agent", `model = "${letta_app_model_provider.claude.id}/`+model+`"`)
	}
	key := func(suffix string) string { return fmt.Sprintf("api_key_wo = %q", devserver.ModelKey+suffix) }
	usesKey := func(suffix string) {
		t.Helper()
		if r := app.defaultConversation(ws.id("letta_app_agent.agent")).nextRequest(); r.APIKey != devserver.ModelKey+suffix || r.Model != model {
			t.Fatalf("the server called %s with the key %s", r.Model, r.APIKey)
		}
	}

	baseURL := strings.TrimSuffix(app.server.Model.BaseURL(model), "/v1")
	ws.apply(config(key("-1"), fmt.Sprintf("base_url = %q", baseURL))).lacks(devserver.ModelKey)
	app.connection("anthropic").is("base_url", fmt.Sprintf("%q", baseURL))
	usesKey("-1")
	ws.planFails(config()).has(`"anthropic" needs api_key_wo`)

	// The server keeps an address that it is not sent.
	ws.apply(config(key("-2")))
	app.connection("anthropic").is("is_connected", "true").is("base_url", "null")
	usesKey("-2")
	rotated := config(key("-3"), "api_key_wo_version = 1")
	ws.apply(rotated + `data "letta_app_server" "this" {}`)
	usesKey("-3")
	ws.resource(address).is("secrets_revision", "3")
	server := ws.resource("data.letta_app_server.this").is("backend", `"local"`).is("protocol_version", "1").is("version", `"`+devserver.AppServerVersion+`"`)
	if models := server.texts("models"); !slices.Contains(models, "anthropic/"+model) || !slices.Contains(models, "openai/gpt-4o-mini") {
		t.Fatalf("the models are %v", models)
	}
	if strings.Contains(ws.readFile("terraform.tfstate"), devserver.ModelKey) {
		t.Fatal("the key is in the state")
	}

	app.send("connect_provider", `"target": "local", "provider_id": "anthropic", "fields": {"apiKey": "x", "baseUrl": %q}`, baseURL)
	ws.repair().has("1 changed")
	usesKey("-3")
	app.send("disconnect_provider", `"target": "local", "provider_id": "anthropic"`)
	ws.repair().has("1 added, 0 changed", "The agent's model is not offered")

	ws.expect(0, "state", "rm", address)
	ws.applyFails(rotated).has(`App model provider "anthropic" already exists`, "to = letta_app_model_provider.<name>")
	ws.apply(config() + importConfig(address, "anthropic")).has("1 imported, 0 added, 0 changed")
	usesKey("-3")
	ws.destroy()
	app.connection("anthropic").is("is_connected", "false")
}
