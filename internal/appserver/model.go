package appserver

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"terraform-provider-letta/internal/api"
)

type (
	modelsRequest struct {
		// Force makes the server ask its model providers again.
		Force bool `json:"force"`
	}
	modelsReply struct {
		Available []string `json:"available_handles"`
		// A model has an entry for each of its reasoning efforts.
		Entries []struct {
			Handle   string `json:"handle"`
			Settings struct {
				ContextWindow   *int64 `json:"context_window"`
				MaxOutputTokens *int64 `json:"max_output_tokens"`
				ReasoningEffort string `json:"reasoning_effort"`
			} `json:"updateArgs"`
		} `json:"entries"`
	}
)

func (r modelsReply) whole() bool { return r.Available != nil }

const discoveryAttempts = 3

var listModels = command[modelsRequest, modelsReply]{name: "list_models"}

// Model is a model that the server offers.
type Model struct {
	Handle string
	// Defaults is what an agent with no settings gets.
	Defaults ModelSettings
	efforts  []string
}

// catalog keeps the list of models for the run.
type catalog struct {
	mu     sync.Mutex
	models []Model
	// fresh says that the server was made to ask its providers for this list.
	loaded, fresh bool
}

func (k *catalog) drop() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.loaded, k.fresh = false, false
}

// Models lists the models of the providers that the server has a key or an address for.
func (c *Client) Models(ctx context.Context) ([]Model, error) {
	return c.models(ctx, true)
}

// models may give the list that the server keeps for five minutes, unless it must be fresh.
func (c *Client) models(ctx context.Context, fresh bool) (_ []Model, err error) {
	k := &c.catalog
	k.mu.Lock()
	defer k.mu.Unlock()
	if fresh && !k.fresh {
		k.models, err = c.discoverModels(ctx)
		k.loaded, k.fresh = err == nil, err == nil
	} else if !k.loaded {
		k.models, err = c.keptModels(ctx)
		k.loaded = err == nil
	}
	return k.models, err
}

func (c *Client) keptModels(ctx context.Context) ([]Model, error) {
	reply, err := listModels.call(ctx, c, modelsRequest{})
	return reply.models(), err
}

// discoverModels makes the server ask its providers. It gives each two seconds, and keeps an empty
// list for one that is slower, as one that has just been woken often is. So it is asked again.
func (c *Client) discoverModels(ctx context.Context) ([]Model, error) {
	connected, err := c.ModelProviders(ctx)
	for attempt := 1; err == nil; attempt++ {
		// The reply to a forced request has the handles from before it.
		if _, err := listModels.call(ctx, c, modelsRequest{Force: true}); err != nil {
			return nil, err
		}
		models, err := c.keptModels(ctx)
		if err != nil || attempt == discoveryAttempts || !slices.ContainsFunc(connected, func(t ProviderType) bool { return t.listsNoneOf(models) }) {
			return models, err
		}
	}
	return nil, err
}

func (r modelsReply) models() []Model {
	models := make([]Model, len(r.Available))
	for i, handle := range r.Available {
		model := Model{Handle: handle}
		for _, entry := range r.Entries {
			if entry.Handle != handle {
				continue
			}
			model.Defaults = ModelSettings{ContextWindow: entry.Settings.ContextWindow, MaxOutputTokens: entry.Settings.MaxOutputTokens}
			if effort := entry.Settings.ReasoningEffort; effort != "" {
				model.efforts = append(model.efforts, effort)
			}
		}
		models[i] = model
	}
	return models
}

// Handles gives the models' handles, sorted.
func Handles(models []Model) []string {
	handles := make([]string, len(models))
	for i, model := range models {
		handles[i] = model.Handle
	}
	slices.Sort(handles)
	return handles
}

// Model returns a *api.UnknownHandleError for a handle that the server does not offer. The
// server itself accepts any, and fails at the agent's first message.
func (c *Client) Model(ctx context.Context, handle string) (Model, error) {
	var models []Model
	for _, fresh := range []bool{false, true} {
		var err error
		if models, err = c.models(ctx, fresh); err != nil {
			return Model{}, err
		}
		if i := slices.IndexFunc(models, func(model Model) bool { return model.Handle == handle }); i >= 0 {
			return models[i], nil
		}
	}
	return Model{}, &api.UnknownHandleError{Noun: "model", Handle: handle, Offered: Handles(models)}
}

// CheckAgent is Model, and returns an *api.SettingError for a setting that would have no effect, or a
// *WindowError.
func (c *Client) CheckAgent(ctx context.Context, spec AgentSpec) error {
	model, err := c.Model(ctx, spec.Model)
	if err != nil {
		return err
	}
	if err := c.checkCompaction(ctx, spec.Compaction); err != nil {
		return err
	}
	promptBytes := len(*cmp.Or(spec.System, new("")))
	for _, block := range spec.Memory {
		promptBytes += len(*cmp.Or(block.Text, &block.Initial))
	}
	return cmp.Or(model.check(spec.Settings), c.checkWindow(spec.Model, spec.Settings.over(model.Defaults), promptBytes))
}
