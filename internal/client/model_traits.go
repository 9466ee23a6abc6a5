package client

import (
	"slices"
	"strings"
)

// traits says which settings Letta passes on to a model. It stores the others and drops them when it
// builds the request, going by the provider and the start of the model's name.
type traits struct {
	// providerType picks the shape of model_settings.
	providerType   string
	temperature    bool
	strict         bool
	responseFormat bool
	// efforts is empty for a model that takes no reasoning effort.
	efforts       []string
	defaultEffort string
	budget        bool
}

const (
	providerOpenAI    = "openai"
	providerAnthropic = "anthropic"
	providerGoogleAI  = "google_ai"
	providerVertex    = "google_vertex"
	providerChatGPT   = "chatgpt_oauth"

	// defaultBudget is also the least that Anthropic takes.
	defaultBudget = 1024
)

func (m Model) traits() traits {
	switch m.EndpointType {
	case providerAnthropic, "minimax":
		return m.anthropicTraits()
	case providerGoogleAI, providerVertex:
		return traits{providerType: m.EndpointType, temperature: true, budget: m.named("gemini-2.5-flash", "gemini-2.5-pro")}
	case providerChatGPT:
		return traits{providerType: providerChatGPT, efforts: []string{"none", "low", "medium", "high", "xhigh"}, defaultEffort: "medium"}
	case "azure", "xai", "zai", "zai_coding", "groq", "deepseek", "together", "openrouter":
		return traits{providerType: strings.TrimSuffix(m.EndpointType, "_coding"), temperature: true, responseFormat: true}
	case "bedrock", "baseten":
		return traits{providerType: m.EndpointType, temperature: true}
	default:
		// Letta talks to all the others as it does to OpenAI.
		return m.openAITraits()
	}
}

func (m Model) openAITraits() traits {
	t := traits{providerType: providerOpenAI, strict: true, responseFormat: true}
	if !m.named("o1", "o3", "o4", "gpt-5") {
		t.temperature = true
		return t
	}
	t.efforts, t.defaultEffort = []string{"low", "medium", "high", "xhigh"}, "medium"
	// Letta stores "minimal" for a Codex model, and then cannot load the agent.
	if !strings.Contains(strings.ToLower(m.Name), "codex") {
		t.efforts = slices.Insert(t.efforts, 0, "minimal")
		if m.named("gpt-5") {
			t.defaultEffort = "minimal"
		}
	}
	t.efforts = slices.Insert(t.efforts, 0, "none")
	if m.named("gpt-5.1", "gpt-5.2", "gpt-5.3", "gpt-5.4") {
		t.defaultEffort = "none"
	}
	return t
}

func (m Model) anthropicTraits() traits {
	t := traits{providerType: providerAnthropic, temperature: true, strict: true}
	if m.named("claude-opus-4-5", "claude-opus-4-6", "claude-sonnet-4-6") {
		t.efforts, t.defaultEffort = []string{"low", "medium", "high", "max"}, "medium"
	}
	if m.named("claude-opus-4-6", "claude-sonnet-4-6") {
		// These always decide for themselves how long to think, which fixes the temperature.
		t.temperature = false
	} else {
		t.budget = m.named("claude-3-7-sonnet", "claude-sonnet-4", "claude-opus-4", "claude-haiku-4-5")
	}
	return t
}

func (m Model) named(prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(m.Name, prefix) })
}

// thinkingFixesTemperature is true where Letta sends 1.0 whatever is stored.
func (t traits) thinkingFixesTemperature(budget *int64) bool {
	return t.providerType == providerAnthropic && t.budget && valueOr(budget, defaultBudget) > 0
}
