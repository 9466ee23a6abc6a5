package client

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"terraform-provider-letta/internal/api"
)

// Letta resolves a handle afresh whenever it is sent a model or a window. That drops the agent's own
// endpoint, and every field of llm_config that no setting covers. So a handle is sent only for a move
// to another provider, and any other change is laid over the stored llm_config.

// configPatch holds the fields of llm_config to replace.
type configPatch struct {
	Name               *string          `json:"model,omitempty"`
	Handle             *string          `json:"handle,omitempty"`
	DisplayName        **string         `json:"display_name,omitempty"`
	Endpoint           *string          `json:"model_endpoint,omitempty"`
	ContextWindow      *int64           `json:"context_window,omitempty"`
	Temperature        *float64         `json:"temperature,omitempty"`
	MaxTokens          *int64           `json:"max_tokens,omitempty"`
	ParallelToolCalls  *bool            `json:"parallel_tool_calls,omitempty"`
	Strict             *bool            `json:"strict,omitempty"`
	ReasoningEffort    **string         `json:"reasoning_effort,omitempty"`
	Effort             **string         `json:"effort,omitempty"`
	Verbosity          **string         `json:"verbosity,omitempty"`
	MaxReasoningTokens *int64           `json:"max_reasoning_tokens,omitempty"`
	ResponseFormat     **ResponseFormat `json:"response_format,omitempty"`
}

// UnmarshalJSON keeps the whole document too, with the fields that this package does not know.
func (c *LLMConfig) UnmarshalJSON(data []byte) error {
	type fields LLMConfig
	c.raw = slices.Clone(data)
	return json.Unmarshal(data, (*fields)(c))
}

func (c LLMConfig) with(patch configPatch) json.RawMessage {
	fields := map[string]json.RawMessage{}
	changes, _ := json.Marshal(patch)
	_, _ = json.Unmarshal(c.raw, &fields), json.Unmarshal(changes, &fields)
	whole, _ := json.Marshal(fields)
	return whole
}

// modelTarget is the model that an agent is to have.
type modelTarget struct {
	Model
	settings ModelSettings
	// endpoint is empty where the agent keeps its own, or takes that of another provider.
	endpoint string
}

// modelTargetOf lays a change over the agent's model. It is nil for a change that leaves that alone.
func (c *Client) modelTargetOf(ctx context.Context, from, to AgentSpec, live *Agent) (*modelTarget, error) {
	if from.Model == to.Model && from.Settings.Equal(to.Settings) && to.Endpoint == from.Endpoint {
		return nil, nil
	}
	config := live.LLMConfig
	present, err := c.modelOf(ctx, live)
	if err != nil {
		return nil, err
	}
	target := &modelTarget{Model: present, endpoint: api.Merge(from.Endpoint, to.Endpoint, "")}
	if handle := api.Merge(from.Model, to.Model, config.HandleOrName()); handle != config.HandleOrName() {
		if target.Model, err = c.Model(ctx, handle); err != nil {
			return nil, err
		}
		switch {
		case !target.sameProvider(config.Model):
			target.endpoint = to.Endpoint
		case to.Endpoint == "" && config.Endpoint == present.Endpoint:
			target.endpoint = target.Endpoint
		}
	}
	if from.Endpoint != "" && to.Endpoint == "" {
		listed, err := c.Model(ctx, target.HandleOrName())
		if err != nil {
			return nil, err
		}
		target.endpoint = listed.Endpoint
	}
	target.settings = to.Settings.over(from.Settings, config.Settings(), present.withDefaults(ModelSettings{}))
	return target, target.Check(to.Settings)
}

func (m Model) sameProvider(other Model) bool {
	return m.ProviderName == other.ProviderName && m.EndpointType == other.EndpointType
}

// Equal compares two sets of settings by value.
func (s ModelSettings) Equal(other ModelSettings) bool {
	return s.satisfies(other) && other.satisfies(s)
}

// over lays the settings that differ from `from` over the live ones. One that was unset, and is at
// its default, stays unset and so follows the model.
func (s ModelSettings) over(from, live, defaults ModelSettings) ModelSettings {
	merged := ModelSettings{
		ContextWindow:         mergeSetting(from.ContextWindow, s.ContextWindow, live.ContextWindow, defaults.ContextWindow),
		Temperature:           mergeSetting(from.Temperature, s.Temperature, live.Temperature, defaults.Temperature),
		MaxOutputTokens:       mergeSetting(from.MaxOutputTokens, s.MaxOutputTokens, live.MaxOutputTokens, defaults.MaxOutputTokens),
		ParallelToolCalls:     mergeSetting(from.ParallelToolCalls, s.ParallelToolCalls, live.ParallelToolCalls, defaults.ParallelToolCalls),
		Strict:                mergeSetting(from.Strict, s.Strict, live.Strict, defaults.Strict),
		ReasoningEffort:       mergeSetting(from.ReasoningEffort, s.ReasoningEffort, live.ReasoningEffort, defaults.ReasoningEffort),
		ReasoningBudgetTokens: mergeSetting(from.ReasoningBudgetTokens, s.ReasoningBudgetTokens, live.ReasoningBudgetTokens, defaults.ReasoningBudgetTokens),
		ResponseFormat:        s.ResponseFormat,
	}
	if from.ResponseFormat.Equal(s.ResponseFormat) {
		merged.ResponseFormat = live.ResponseFormat
	}
	return merged
}

func mergeSetting[T comparable](from, to, live, fallback *T) *T {
	if from == nil && api.Same(live, fallback) {
		live = nil
	}
	return api.MergeOptional(from, to, live)
}

// requestFrom gives the least that takes an agent from its live configuration to the target.
func (t *modelTarget) requestFrom(live LLMConfig) modelRequest {
	if t == nil {
		return modelRequest{}
	}
	switching := t.HandleOrName() != live.HandleOrName()
	if switching && !t.sameProvider(live.Model) {
		// A new agent gets reasoning wherever its model has it.
		return t.request(t.settings, true)
	}
	var request modelRequest
	patch := configPatch{Endpoint: ifChanged(live.Endpoint, cmp.Or(t.endpoint, live.Endpoint))}
	has, wanted := live.Settings(), t.withDefaults(t.settings)
	if switching {
		patch.Name, patch.Handle = &t.Name, &t.Handle
		// Letta fills these in for the new model, which may not take the old one's.
		patch.DisplayName, patch.Verbosity, patch.ReasoningEffort, patch.Effort = new(*string), new(*string), new(*string), new(*string)
		has, request.Reasoning = ModelSettings{ResponseFormat: live.ResponseFormat}, new(true)
	}
	patch.ContextWindow, patch.MaxTokens = lacking(has.ContextWindow, wanted.ContextWindow), lacking(has.MaxOutputTokens, wanted.MaxOutputTokens)
	patch.Temperature, patch.Strict = lacking(has.Temperature, wanted.Temperature), lacking(has.Strict, wanted.Strict)
	patch.ParallelToolCalls = lacking(has.ParallelToolCalls, wanted.ParallelToolCalls)
	if effort := lacking(has.ReasoningEffort, wanted.ReasoningEffort); effort != nil && t.traits().providerType == providerAnthropic {
		patch.Effort = &effort
	} else if effort != nil {
		patch.ReasoningEffort = &effort
	}
	if patch.MaxReasoningTokens = lacking(has.ReasoningBudgetTokens, wanted.ReasoningBudgetTokens); patch.MaxReasoningTokens != nil {
		request.Reasoning = new(*patch.MaxReasoningTokens > 0)
	}
	if !has.ResponseFormat.Equal(wanted.ResponseFormat) {
		patch.ResponseFormat = &wanted.ResponseFormat
	}
	if patch != (configPatch{}) {
		request.Config = live.with(patch)
	}
	return request
}

// lacking gives the wanted value, unless the agent has it.
func lacking[T comparable](has, wanted *T) *T {
	if holds(has, wanted) {
		return nil
	}
	return wanted
}
