package client

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"terraform-provider-letta/internal/api"
)

var (
	// Only the list tells that a provider is deleted: its GET still answers 200.
	listProviders   = endpoint[none, []*ModelProvider]{method: http.MethodGet, path: "/providers/", retry: api.Repeatable}
	postProvider    = endpoint[providerRequest, *ModelProvider]{method: http.MethodPost, path: "/providers/", retry: api.Once}
	patchProvider   = endpoint[ProviderAccess, none]{method: http.MethodPatch, path: "/providers/{provider_id}", retry: api.Repeatable}
	refreshProvider = endpoint[none, *ModelProvider]{method: http.MethodPatch, path: "/providers/{provider_id}/refresh", retry: api.Repeatable}
	deleteProvider  = endpoint[none, none]{method: http.MethodDelete, path: "/providers/{provider_id}", retry: api.Repeatable}
)

// ModelProvider is an account at a model API, beside those in the server's own environment.
type ModelProvider struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Type string `json:"provider_type"`
	// Read these three through Access.
	BaseURL    string `json:"base_url"`
	APIVersion string `json:"api_version"`
	Region     string `json:"region"`
	// The keys are in clear, unless the server has an encryption key.
	APIKey     string `json:"api_key_enc"`
	AccessKey  string `json:"access_key_enc"`
	LastSynced string `json:"last_synced"`
}

func (p *ModelProvider) ObjectID() string { return p.ID }

// Access gives the settings that the provider's type uses, without the keys.
func (p *ModelProvider) Access() ProviderAccess {
	switch p.Type {
	case ProviderAzure:
		return ProviderAccess{BaseURL: p.BaseURL, APIVersion: p.APIVersion, SharesServerKey: p.sharesServerKey()}
	case ProviderBedrock:
		return ProviderAccess{Region: p.Region}
	}
	return ProviderAccess{BaseURL: p.BaseURL, SharesServerKey: p.sharesServerKey()}
}

func (p *ModelProvider) workingURL() string { return WorkingURL(p.Type, p.BaseURL) }

// ProviderAccess says how to reach a model API. What is empty has the type's default in a create,
// and is kept in an update, except for APIKey, which Letta needs each time.
type ProviderAccess struct {
	BaseURL    string `json:"base_url,omitempty"`
	APIVersion string `json:"api_version,omitempty"`
	Region     string `json:"region,omitempty"`
	APIKey     string `json:"api_key"`
	AccessKey  string `json:"access_key,omitempty"`
	// SharesServerKey is the user's consent that Letta may send the server's own OpenAI key to the address.
	SharesServerKey bool `json:"-"`
}

func (a ProviderAccess) secrets() []string { return []string{a.APIKey, a.AccessKey} }

// StoredKey gives a key as Letta stores it: without white space around it, such as a file's last newline.
func StoredKey(key string) string { return strings.TrimSpace(key) }

// ModelProviderSpec is what a model provider should be. Its name and type never change.
type ModelProviderSpec struct {
	Name, Type string
	ProviderAccess
}

type providerRequest struct {
	Name string `json:"name"`
	providerTrial
}

// marked puts a create's marker in a field that the type does not use, since a provider has no metadata.
func (r providerRequest) marked(marker string) providerRequest {
	if r.Type == ProviderAzure {
		r.Region = marker
	} else {
		r.APIVersion = marker
	}
	if r.SharesServerKey {
		r.Region += sharesKeyMarker
	}
	return r
}

// ProviderInUseError refuses to delete a provider. Letta would let its agents go on calling its
// address, with the server's own key.
type ProviderInUseError struct {
	Agents []*Agent
}

func (e *ProviderInUseError) Error() string {
	return fmt.Sprintf("agents still use it: %s. Letta would have them call its address with the server's own key", agentNames(e.Agents))
}

// ModelProvider reads a model provider.
func (c *Client) ModelProvider(ctx context.Context, id string) (*ModelProvider, error) {
	if strings.HasPrefix(id, api.UnconfirmedPrefix) {
		return nil, api.ErrUnconfirmed
	}
	return c.findProvider(ctx, func(provider *ModelProvider) bool { return provider.ID == id })
}

// ModelProviderByName finds a model provider, or returns ErrNotFound.
func (c *Client) ModelProviderByName(ctx context.Context, name string) (*ModelProvider, error) {
	c.providers.drop()
	return c.findProvider(ctx, func(provider *ModelProvider) bool { return provider.Name == name })
}

func (c *Client) findProvider(ctx context.Context, matches func(*ModelProvider) bool) (*ModelProvider, error) {
	providers, err := c.providers.get(ctx, pagesOf(c, listProviders, nil).collect)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(providers, matches); i >= 0 {
		return providers[i], nil
	}
	return nil, api.ErrNotFound
}

// CreateModelProvider stores a provider whose key works and whose name is free. One that then offers
// no model is rolled back. If that fails too, the error is an *UnconfirmedError.
func (c *Client) CreateModelProvider(ctx context.Context, spec ModelProviderSpec) (provider *ModelProvider, handles ProviderHandles, err error) {
	request := providerRequest{spec.Name, providerTrial{spec.Type, spec.working(spec.Type)}}
	err = c.ModelProviderNames().claim(ctx, spec.Name, func() error {
		if err := c.checkProviderKey(ctx, spec.Type, request.ProviderAccess); err != nil {
			return err
		}
		defer c.providerWritten()
		marker := "terraform-" + api.NewMarker()
		provider, err = api.Creation[*ModelProvider]{
			Key: createKey(spec.Name, marker), Find: c.findCreatedProvider, Remove: c.removeProvider,
			Send: func(ctx context.Context) (*ModelProvider, error) {
				return postProvider.call(ctx, c, request.marked(marker))
			},
			Finish: func(ctx context.Context, created *ModelProvider) (err error) {
				c.providerWritten()
				handles, err = c.usableHandles(ctx, created)
				return err
			},
		}.Run(ctx, c.retrier)
		return err
	})
	return provider, handles, err
}

func (c *Client) findCreatedProvider(ctx context.Context, key string) (*ModelProvider, error) {
	name, marker := splitCreateKey(key)
	provider, err := c.ModelProviderByName(ctx, name)
	if err == nil && provider.APIVersion != marker && !strings.HasPrefix(provider.Region, marker) {
		return nil, api.ErrNotFound
	}
	return provider, err
}

// SetModelProviderAccess stores keys and settings, if they work. After a new address, call SyncModelProvider.
func (c *Client) SetModelProviderAccess(ctx context.Context, id string, change api.Change[ModelProviderSpec]) error {
	return c.locks.Hold(ctx, id, func() error {
		c.providers.drop()
		live, err := c.ModelProvider(ctx, id)
		if err != nil {
			return err
		}
		access := mergedAccess(change, live)
		if err := c.checkProviderKey(ctx, live.Type, access); err != nil {
			return err
		}
		if former := live.Access(); access.BaseURL != former.BaseURL || access.Region != former.Region {
			if err := c.Journal(id).Add(ctx, Work{WorkReaddress: {former.BaseURL}}); err != nil {
				return err
			}
		}
		if access.SharesServerKey != live.sharesServerKey() {
			access.Region = keepsKeyMarker
			if access.SharesServerKey {
				access.Region = sharesKeyMarker
			}
		}
		defer c.providerWritten()
		_, err = patchProvider.call(ctx, c, access, id)
		return err
	})
}

func mergedAccess(change api.Change[ModelProviderSpec], provider *ModelProvider) ProviderAccess {
	from, to, live := change.From, change.To.ProviderAccess, provider.Access()
	if to.BaseURL == from.BaseURL {
		to.BaseURL = live.BaseURL
	} else {
		to.BaseURL = WorkingURL(provider.Type, to.BaseURL)
	}
	to.APIVersion, to.Region = api.Merge(from.APIVersion, to.APIVersion, live.APIVersion), api.Merge(from.Region, to.Region, live.Region)
	to.SharesServerKey = api.Merge(from.SharesServerKey, to.SharesServerKey, live.SharesServerKey)
	return to
}

// CheckModelProviderUnused returns a *ProviderInUseError if an agent has one of the provider's models.
func (c *Client) CheckModelProviderUnused(ctx context.Context, id string) error {
	provider, err := c.ModelProvider(ctx, id)
	if err != nil {
		return err
	}
	handles, err := c.HandlesOf(ctx, provider.Name)
	if err != nil {
		return err
	}
	users, err := c.agentsUsing(ctx, provider.Name, handles)
	if err != nil || len(users) == 0 {
		return err
	}
	return &ProviderInUseError{Agents: users}
}

// DeleteModelProvider deletes a provider that no agent uses.
func (c *Client) DeleteModelProvider(ctx context.Context, id string) error {
	c.providerWritten()
	id, err := api.ConfirmID(ctx, id, c.findCreatedProvider)
	if err == nil {
		err = c.CheckModelProviderUnused(ctx, id)
	}
	if err != nil {
		return api.IgnoreNotFound(err)
	}
	return c.removeProvider(ctx, id)
}

func (c *Client) removeProvider(ctx context.Context, id string) error {
	defer c.providerWritten()
	_, err := deleteProvider.call(ctx, c, none{}, id)
	return api.IgnoreNotFound(err)
}

func (c *Client) providerWritten() {
	c.providers.drop()
	c.models.drop()
	c.embeddings.drop()
}
