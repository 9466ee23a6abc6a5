package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-letta/internal/api"
	"terraform-provider-letta/internal/appserver"
	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit"
)

const compatibleType = "openai-compatible"

// renamedTypes has the types of model provider that the App Server knows by another name.
var renamedTypes = map[string]string{
	"google_ai": "google", "lmstudio_openai": "lmstudio", "zai_coding": "zai-coding", "vllm": compatibleType, "sglang": compatibleType,
}

// handleMap gives each V1 model's handle on the App Server. There, a handle starts with the type of its
// provider, and a server has one provider of each type.
type handleMap struct {
	// given is from -model.
	given map[string]string
	// providers has those that the App Server can have, by their names on V1.
	providers map[string]*client.ModelProvider
	// leftOut has the names of the others.
	leftOut []string
}

func newHandleMap(providers []*client.ModelProvider, given map[string]string) handleMap {
	h, taken := handleMap{given: given, providers: map[string]*client.ModelProvider{}}, map[string]bool{client.ProviderBedrock: true}
	for _, provider := range slices.SortedFunc(slices.Values(providers), func(a, b *client.ModelProvider) int { return cmp.Compare(a.Name, b.Name) }) {
		if kind := appTypeOf(provider); !taken[kind] {
			h.providers[provider.Name], taken[kind] = provider, true
		} else {
			h.leftOut = append(h.leftOut, provider.Name)
		}
	}
	return h
}

func appTypeOf(provider *client.ModelProvider) string {
	if address := strings.TrimRight(provider.BaseURL, "/"); provider.Type == "openai" && address != "" && address != appserver.DefaultBaseURL("openai") {
		return compatibleType
	}
	return cmp.Or(renamedTypes[provider.Type], provider.Type)
}

func (h handleMap) of(agent *client.Agent) string {
	old := agent.LLMConfig.HandleOrName()
	prefix, model, _ := strings.Cut(old, "/")
	prefix = cmp.Or(renamedTypes[prefix], prefix)
	if provider := h.providerOf(agent); provider != nil {
		prefix = appTypeOf(provider)
	}
	return cmp.Or(h.given[old], strings.TrimSuffix(prefix, "-coding")+"/"+model)
}

// providerOf is nil for a model that comes from the V1 server's environment.
func (h handleMap) providerOf(agent *client.Agent) *client.ModelProvider {
	return h.providers[agent.LLMConfig.ProviderName]
}

func (h handleMap) lacksProvider(agent *client.Agent) bool {
	return slices.Contains(h.leftOut, agent.LLMConfig.ProviderName) && h.given[agent.LLMConfig.HandleOrName()] == ""
}

func withModelAdvice(err error, old *client.Agent) error {
	if unknown, ok := errors.AsType[*api.UnknownHandleError](err); ok {
		return fmt.Errorf("%s To choose a model, add -model %s=NEW", oneLine(kit.UnknownHandle(unknown)), old.LLMConfig.HandleOrName())
	}
	return err
}
