package knowledge_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"terraform-provider-letta/internal/acctest"
)

// typedProviderConfig declares letta_model_provider.LABEL, named LABEL_UNIQ.
func typedProviderConfig(label, providerType, address string, arguments ...string) string {
	return fmt.Sprintf("resource \"letta_model_provider\" %q {\nname = \"%[1]s_UNIQ\"\ntype = %q\nbase_url = %q\napi_key_wo = \"sk-stand-in-%[1]s\"\n%[4]s\n}\n",
		label, providerType, address, strings.Join(arguments, "\n"))
}

func TestAccEachAcceptedModelAddressWorks(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	model := ws.API.Server.Model
	// Each provider has a model of its own, since some types share their handles.
	keyless := func(label string) string { return model.KeylessURL(ws.Unique(label+"-UNIQ"), "embed-small") }
	keyed := func(label string) string { return modelURL(ws, label+"-UNIQ") }
	providers := []struct{ label, providerType, address string }{
		{"vllm", "vllm", keyless("vllm")},
		{"slashed", "vllm", keyless("slashed") + "/v1/"},
		{"ollama", "ollama", keyless("ollama") + "/"},
		{"studio", "lmstudio_openai", keyless("studio")},
		{"gpu", "sglang", strings.TrimSuffix(keyed("gpu"), "/v1")},
		{"mistral", "mistral", keyed("mistral") + "/"},
		{"gateway", "openai", keyed("gateway") + "/"},
		{"router", "openrouter", keyed("router")},
		{"together", "together", keyed("together")},
		{"cerebras", "cerebras", keyed("cerebras")},
		{"zai", "zai", modelURL(ws, "glm-4.6") + "/"},
		{"deployed", "azure", model.AzureURL(ws.Unique("deployed-UNIQ")) + "/openai/v1/"},
	}
	var config string
	for _, p := range providers {
		config += typedProviderConfig(p.label, p.providerType, p.address)
	}
	ws.Apply(config).Lacks("Some requests")
	for _, p := range providers {
		t.Run(p.label, func(t *testing.T) {
			a := &acctest.LettaAPI{UniqueNames: ws.UniqueNames, T: t, Server: ws.API.Server}
			handles, _ := ws.Resource("letta_model_provider." + p.label).At("model_handles").Value.(map[string]any)
			handle := cmp.Or(handles[ws.Unique(p.label+"-UNIQ")], handles["glm-4.6"])
			sendsKey(a, a.Post("/agents/", fmt.Sprintf(`{"model": %q}`, handle)).Text("id"), "sk-stand-in-"+p.label)
		})
	}
	archive := ws.API.Post("/archives/", `{"name": "UNIQ", "embedding": "ollama_UNIQ/embed-small"}`).Text("id")
	ws.API.Post("/archives/"+archive+"/passages", `{"text": "Embedded by Ollama."}`)

	// This is what the first release stored for an address without /v1.
	ws.API.Patch("/providers/"+ws.ID("letta_model_provider.vllm"), fmt.Sprintf(`{"api_key": "sk-stand-in-vllm", "base_url": %q}`, keyless("vllm")))
	ws.PlanFails(config+typedProviderConfig("sglang", "sglang", keyed("gpu"))).
		Has("Some requests to this address fail", keyless("vllm")+"/v1", "Error: This name turns on Letta's training mode")
}

func TestAccAzureModelProvider(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	config := func(settings string, arguments ...string) string {
		return typedProviderConfig("azure", "azure", ws.API.Server.Model.AzureURL("gpt-5", "text-embedding-3-small")+"/", arguments...) +
			acctest.AgentConfig("agent", `model = letta_model_provider.azure.model_handles["gpt-5"]`, "model_settings = { "+settings+" }")
	}
	sent := func(version, effort string) {
		t.Helper()
		if request := ws.API.NextRequest(ws.ID("letta_agent.agent")); request.APIVersion != version || request.ReasoningEffort != effort {
			t.Fatalf("the model was sent the version %q and the effort %q", request.APIVersion, request.ReasoningEffort)
		}
	}
	ws.Apply(config(`reasoning_effort = "high"`)).Has("AZURE_API_KEY")
	sent("2025-04-01-preview", "high")
	ws.Apply(config(`reasoning_effort = "low"`, `api_version = "2025-03-01-preview"`)).Has("0 added, 2 changed")
	sent("2025-03-01-preview", "low")
	ws.PlanFails(config("temperature = 0.3")).Has("does not send temperature")
}
