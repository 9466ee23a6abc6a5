package client

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"testing"

	"terraform-provider-letta/internal/api"
)

func TestProviderAddresses(t *testing.T) {
	for _, c := range []struct{ providerType, given, stored string }{
		{"vllm", "http://gpu:8000", "http://gpu:8000/v1"},
		{"ollama", "http://gpu:11434/", "http://gpu:11434/v1"},
		{"sglang", "http://gpu/v1/", "http://gpu/v1"},
		{"azure", "https://a.example/openai/v1/", "https://a.example/openai/v1"},
		{"openai", "https://a.example/api/", "https://a.example/api/"},
		{"anthropic", "https://api.anthropic.com/v1", "https://api.anthropic.com/v1"},
		// These are refused.
		{"anthropic", "https://a.example/v1", ""},
		{"bedrock", "https://a.example", ""},
		{"lmstudio_openai", "http://gpu:1231", ""},
		{"vllm", "gpu:8000", ""},
	} {
		err := CheckProviderURL(c.providerType, c.given)
		if stored := WorkingURL(c.providerType, c.given); (err != nil) != (c.stored == "") || (err == nil && stored != c.stored) {
			t.Errorf("%s at %s: stored as %s, %v", c.providerType, c.given, stored, err)
		}
	}
}

func TestSettingsThatAModelTakes(t *testing.T) {
	budget := func(tokens int64) ModelSettings { return ModelSettings{ReasoningBudgetTokens: &tokens} }
	warm, hard := ModelSettings{Temperature: new(0.3)}, ModelSettings{ReasoningEffort: new("high")}
	for _, c := range []struct {
		providerType, model string
		settings            ModelSettings
		refused             string
	}{
		{"azure", "gpt-5", warm, "temperature"},
		{"azure", "gpt-5", hard, ""},
		{"azure", "gpt-4o", warm, ""},
		{"azure", "gpt-4o", hard, "reasoning_effort"},
		{"google_ai", "gemini-2.5-pro", budget(0), "reasoning_budget_tokens"},
		{"google_ai", "gemini-2.5-pro", budget(128), ""},
		{"google_ai", "gemini-2.5-flash", budget(0), ""},
		{"bedrock", "claude-sonnet-4-5-20250929", budget(2048), ""},
		{"bedrock", "claude-sonnet-4-5-20250929", warm, "temperature"},
		{"bedrock", "claude-3-5-haiku-20241022", warm, ""},
	} {
		refused := ""
		if err, ok := errors.AsType[*api.SettingError](Model{Name: c.model, EndpointType: c.providerType}.Check(c.settings)); ok {
			refused = err.Setting
		}
		if refused != c.refused {
			t.Errorf("%s/%s refuses %q, want %q", c.providerType, c.model, refused, c.refused)
		}
	}
}

// Bedrock's address cannot be set, so a fake Letta takes the requests.
func TestBedrockRequests(t *testing.T) {
	const stored = `{"id": "p", "name": "aws", "provider_type": "bedrock", "base_url": "bedrock", "region": "us-east-1"}`
	sent, listed := map[string]ProviderAccess{}, "[]"
	c := fakeClient(t, api.Connection{}, func(w http.ResponseWriter, r *http.Request) {
		var access ProviderAccess
		_ = json.NewDecoder(r.Body).Decode(&access)
		access.APIVersion = ""
		operation := r.Method + " " + r.URL.Path
		sent[operation] = access
		switch operation {
		case "GET /v1/providers/":
			fmt.Fprint(w, listed)
		case "GET /v1/models/":
			fmt.Fprint(w, `[{"model": "claude", "handle": "aws/us.anthropic.claude-v1:0", "provider_name": "aws"}]`)
		case "GET /v1/models/embedding", "GET /v1/blocks/":
			fmt.Fprint(w, "[]")
		default:
			listed = "[" + stored + "]"
			fmt.Fprint(w, stored)
		}
	})
	spec := ModelProviderSpec{Name: "aws", Type: ProviderBedrock, ProviderAccess: ProviderAccess{Region: "us-east-1", APIKey: "secret", AccessKey: "key-id"}}
	provider, handles, err := c.CreateModelProvider(t.Context(), spec)
	if err != nil || handles.Models["claude"] != "aws/us.anthropic.claude-v1:0" || provider.Access() != (ProviderAccess{Region: "us-east-1"}) {
		t.Fatalf("got %v, %v, %v", provider, handles, err)
	}
	moved := spec
	moved.Region = "eu-west-1"
	if err := c.SetModelProviderAccess(t.Context(), "p", api.Change[ModelProviderSpec]{From: spec, To: moved}); err != nil {
		t.Fatal(err)
	}
	for operation, want := range map[string]ProviderAccess{
		"POST /v1/providers/": spec.ProviderAccess, "POST /v1/providers/check": moved.ProviderAccess, "PATCH /v1/providers/p": moved.ProviderAccess,
	} {
		if sent[operation] != want {
			t.Errorf("%s sent %+v, want %+v", operation, sent[operation], want)
		}
	}
}
