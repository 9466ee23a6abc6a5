package client

import (
	"context"
	"slices"
	"strings"
)

// Letta calls every embedding with the server's own OpenAI key, at whatever address its model provider has.

// The consent to that is stored with the provider, so that every workspace sees it. A provider has no metadata, so it
// ends the region, which only Bedrock uses. Letta cannot clear a region, hence the second marker.
const (
	sharesKeyMarker = "+share-server-key"
	keepsKeyMarker  = "+keep-server-key"
)

const (
	// serverEmbeddingPrefix starts the handles that a server lists only if it has an OpenAI key.
	serverEmbeddingPrefix = "openai/"
	openAIURL             = "https://api.openai.com/v1"
)

func (p *ModelProvider) sharesServerKey() bool { return strings.HasSuffix(p.Region, sharesKeyMarker) }

// ExposesServerKey reports whether the embeddings of such a provider would be sent the server's own OpenAI key,
// without consent, at another address than the server itself sends that key to.
func (c *Client) ExposesServerKey(ctx context.Context, providerType string, access ProviderAccess) (bool, error) {
	if access.SharesServerKey {
		return false, nil
	}
	embeddings, err := c.Embeddings(ctx)
	i := slices.IndexFunc(embeddings, func(e Embedding) bool { return strings.HasPrefix(e.Handle, serverEmbeddingPrefix) })
	if i < 0 {
		return false, err
	}
	if access.BaseURL == "" && providerType == providerOpenAI {
		access.BaseURL = openAIURL
	}
	return strings.TrimRight(access.BaseURL, "/") != strings.TrimRight(embeddings[i].Endpoint, "/"), nil
}

// EmbeddingProviderName gives the name of the model provider that an embedding's handle starts with.
// It is empty for the server's own OpenAI embeddings.
func EmbeddingProviderName(handle string) string {
	if strings.HasPrefix(handle, serverEmbeddingPrefix) {
		return ""
	}
	name, _, _ := strings.Cut(handle, "/")
	return name
}

// ModelProviderNamed is ModelProviderByName from the run's shared read.
func (c *Client) ModelProviderNamed(ctx context.Context, name string) (*ModelProvider, error) {
	return c.findProvider(ctx, func(provider *ModelProvider) bool { return provider.Name == name })
}

// EmbeddingUsers names the agents that have one of the provider's embeddings, or is empty.
func (c *Client) EmbeddingUsers(ctx context.Context, provider string) (string, error) {
	users, err := c.agentsUsing(ctx, provider, ProviderHandles{})
	return agentNames(slices.DeleteFunc(users, func(agent *Agent) bool { return EmbeddingProviderName(agent.Embedding.HandleOrName()) != provider })), err
}
