package appserver

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-letta/internal/api"
)

type (
	providerRequest struct {
		Target     string          `json:"target"`
		ProviderID string          `json:"provider_id,omitempty"`
		Fields     *providerFields `json:"fields,omitempty"`
	}
	providerFields struct {
		APIKey  string `json:"apiKey,omitempty"`
		BaseURL string `json:"baseUrl,omitempty"`
	}
	providerList struct {
		Providers []providerEntry `json:"providers"`
	}
	providerEntry struct {
		ID string `json:"id"`
		// Name is where the connection is stored. A subscription shares it with its provider's API key.
		Name        string          `json:"provider_name"`
		IsOAuth     bool            `json:"is_oauth"`
		AuthMethods json.RawMessage `json:"auth_methods"`
		Fields      []providerField `json:"fields"`
		Connected   struct {
			IsConnected bool   `json:"is_connected"`
			BaseURL     string `json:"base_url"`
		} `json:"connected"`
	}
	providerField struct {
		Key      string `json:"key"`
		Required bool   `json:"required"`
	}
)

func (e providerEntry) ObjectID() string { return e.ID }
func (l providerList) whole() bool       { return len(l.Providers) > 0 }

func (r providerRequest) secrets() []string {
	if r.Fields == nil {
		return nil
	}
	return []string{r.Fields.APIKey}
}

var (
	listProviders      = command[providerRequest, providerList]{name: "list_connect_providers"}
	connectProvider    = command[providerRequest, none]{name: "connect_provider"}
	disconnectProvider = command[providerRequest, none]{name: "disconnect_provider"}
)

// ProviderType is a kind of model provider. A server has at most one connection of each.
type ProviderType struct {
	ID                     string
	NeedsKey, NeedsBaseURL bool
	Connected              bool
	BaseURL                string
	// takenBy is the ID of the type whose connection a connect would overwrite.
	takenBy string
}

// ModelProviderSpec is what a connection should be. The server takes all of it at once.
type ModelProviderSpec struct {
	Type, BaseURL, APIKey string
}

// UnknownProviderTypeError is a type that cannot be connected with an address and a key.
type UnknownProviderTypeError struct {
	Type    string
	Offered []string
}

func (e *UnknownProviderTypeError) Error() string {
	return fmt.Sprintf("the server has no type of model provider %q that takes an API key or an address", e.Type)
}

func (c *Client) providerTypes(ctx context.Context) ([]ProviderType, error) {
	reply, err := listProviders.call(ctx, c, providerRequest{Target: localBackend})
	var kinds []ProviderType
	for _, entry := range reply.Providers {
		if !entry.IsOAuth && entry.AuthMethods == nil {
			kinds = append(kinds, entry.describe(reply.Providers))
		}
	}
	return kinds, err
}

// ModelProviders lists the types that are connected.
func (c *Client) ModelProviders(ctx context.Context) ([]ProviderType, error) {
	kinds, err := c.providerTypes(ctx)
	return slices.DeleteFunc(kinds, func(kind ProviderType) bool { return !kind.Connected }), err
}

// renamedTypes pairs the names that one type has in different releases, so that a configuration works on both.
func renamedTypes() map[string]string {
	return map[string]string{"azure-openai-responses": "azure", "azure": "azure-openai-responses"}
}

// ProviderType describes a type and its connection, but never the key.
func (c *Client) ProviderType(ctx context.Context, id string) (ProviderType, error) {
	kinds, err := c.providerTypes(ctx)
	if err != nil {
		return ProviderType{}, err
	}
	unknown := &UnknownProviderTypeError{Type: id}
	for _, kind := range kinds {
		if kind.ID == id || kind.ID == renamedTypes()[id] {
			return kind, nil
		}
		unknown.Offered = append(unknown.Offered, kind.ID)
	}
	return ProviderType{}, unknown
}

// Serves reports whether a model's handle is one of this type's.
func (t ProviderType) Serves(handle string) bool {
	return strings.HasPrefix(handle, strings.NewReplacer("llama-cpp", "llama.cpp", "zai-coding", "zai").Replace(t.ID)+"/")
}

// listsNoneOf is false for a type whose models the server knows without asking.
func (t ProviderType) listsNoneOf(models []Model) bool {
	return slices.Contains([]string{"openai-compatible", "ollama", "ollama-cloud", "lmstudio", "llama-cpp"}, t.ID) &&
		!slices.ContainsFunc(models, func(model Model) bool { return t.Serves(model.Handle) })
}

// ListsNoModels reports whether the server has asked a type's API for its models, and got none in time.
func (c *Client) ListsNoModels(ctx context.Context, id string) (bool, error) {
	kind := ProviderType{ID: id}
	if !kind.listsNoneOf(nil) {
		return false, nil
	}
	models, err := c.Models(ctx)
	return err == nil && kind.listsNoneOf(models), err
}

// DefaultBaseURL is a type's own address. It is "" for a type that has several, or whose address the
// server's environment can set.
func DefaultBaseURL(id string) string {
	return map[string]string{
		"anthropic":   "https://api.anthropic.com",
		"cerebras":    "https://api.cerebras.ai/v1",
		"deepseek":    "https://api.deepseek.com",
		"groq":        "https://api.groq.com/openai/v1",
		"huggingface": "https://router.huggingface.co/v1",
		"mistral":     "https://api.mistral.ai",
		"nvidia":      "https://integrate.api.nvidia.com/v1",
		"openai":      "https://api.openai.com/v1",
		"together":    "https://api.together.ai/v1",
	}[id]
}

func (e providerEntry) describe(all []providerEntry) ProviderType {
	kind := ProviderType{
		ID: e.ID, Connected: e.Connected.IsConnected, BaseURL: e.Connected.BaseURL,
		NeedsKey: slices.Contains(e.Fields, providerField{"apiKey", true}), NeedsBaseURL: slices.Contains(e.Fields, providerField{"baseUrl", true}),
	}
	for _, other := range all {
		if other.Name == e.Name && other.Connected.IsConnected {
			kind.takenBy = other.ID
		}
	}
	return kind
}

// CheckFree returns an error if connecting would overwrite a connection.
func (t ProviderType) CheckFree() error {
	switch {
	case t.Connected:
		return &api.NameTakenError{Noun: "app model provider", Name: t.ID, ID: "the server has one of each type"}
	case t.takenBy != "":
		return fmt.Errorf("the server is signed in to the subscription %q, which an API key would replace. Disconnect that first, with /connect in Letta Code", t.takenBy)
	}
	return nil
}

// ModelProvider is ProviderType for one that is connected.
func (c *Client) ModelProvider(ctx context.Context, id string) (ProviderType, error) {
	kind, err := c.ProviderType(ctx, id)
	if err == nil && !kind.Connected {
		err = notFound(listProviders.name, "a connection of the type "+id)
	}
	return kind, err
}

// CreateModelProvider refuses a type that is connected. After a *api.UnconfirmedError, it may be.
func (c *Client) CreateModelProvider(ctx context.Context, spec ModelProviderSpec) error {
	kind, err := c.ProviderType(ctx, spec.Type)
	if err != nil {
		return err
	}
	if err := kind.CheckFree(); err != nil {
		return err
	}
	return unconfirmedIfSent(spec.Type, c.connectProvider(ctx, kind.ID, spec))
}

// UpdateModelProvider writes the key, and the address if that changes. The connection is never down.
func (c *Client) UpdateModelProvider(ctx context.Context, change api.Change[ModelProviderSpec]) error {
	spec := change.To
	live, err := c.ModelProvider(ctx, spec.Type)
	if err != nil {
		return err
	}
	// The server keeps the old address when it is sent none, and has no way to forget it.
	if spec.BaseURL = api.Merge(change.From.BaseURL, spec.BaseURL, live.BaseURL); spec.BaseURL == "" && live.BaseURL != "" {
		if spec.BaseURL = DefaultBaseURL(spec.Type); spec.BaseURL == "" {
			return fmt.Errorf("the server forgets the address of %q only when it is disconnected", spec.Type)
		}
	}
	return c.connectProvider(ctx, live.ID, spec)
}

// DeleteModelProvider succeeds for a type that is not connected.
func (c *Client) DeleteModelProvider(ctx context.Context, id string) error {
	kind, err := c.ProviderType(ctx, id)
	if err != nil {
		return err
	}
	defer c.catalog.drop()
	_, err = disconnectProvider.call(ctx, c, providerRequest{Target: localBackend, ProviderID: kind.ID})
	return err
}

func (c *Client) connectProvider(ctx context.Context, id string, spec ModelProviderSpec) error {
	defer c.catalog.drop()
	_, err := connectProvider.call(ctx, c, providerRequest{localBackend, id, &providerFields{spec.APIKey, spec.BaseURL}})
	return err
}
