package knowledge

import (
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit"
)

type modelProviderModel struct {
	ID               types.String `tfsdk:"id"`
	Name             types.String `tfsdk:"name"`
	Type             types.String `tfsdk:"type"`
	BaseURL          types.String `tfsdk:"base_url"`
	APIVersion       types.String `tfsdk:"api_version"`
	Region           types.String `tfsdk:"region"`
	APIKey           types.String `tfsdk:"api_key_wo"`
	APIKeyVersion    types.Int64  `tfsdk:"api_key_wo_version"`
	AccessKey        types.String `tfsdk:"access_key_wo"`
	AccessKeyVersion types.Int64  `tfsdk:"access_key_wo_version"`
	ShareServerKey   types.Bool   `tfsdk:"share_server_key"`
	ModelsVersion    types.Int64  `tfsdk:"models_version"`
	ModelHandles     types.Map    `tfsdk:"model_handles"`
	EmbeddingHandles types.Map    `tfsdk:"embedding_handles"`
	ModelsStale      types.Bool   `tfsdk:"models_stale"`
	SecretsRevision  types.Int64  `tfsdk:"secrets_revision"`
}

// toAPI takes the keys to write, which no plan holds.
func (m modelProviderModel) toAPI(key, accessKey string) client.ModelProviderSpec {
	return client.ModelProviderSpec{Name: m.Name.ValueString(), Type: m.Type.ValueString(), ProviderAccess: client.ProviderAccess{
		BaseURL: m.BaseURL.ValueString(), APIVersion: m.APIVersion.ValueString(), Region: m.Region.ValueString(), APIKey: key, AccessKey: accessKey,
		SharesServerKey: m.ShareServerKey.ValueBool(),
	}}
}

// fromAPI on an empty model gives an import, which holds no key and leaves the live one alone.
func (m modelProviderModel) fromAPI(provider *client.ModelProvider, handles client.ProviderHandles) modelProviderModel {
	access := provider.Access()
	// The user's spelling of the address stays.
	if !kit.IsSet(m.BaseURL) || client.WorkingURL(provider.Type, m.BaseURL.ValueString()) != access.BaseURL {
		m.BaseURL = kit.NullIfEmpty(access.BaseURL)
	}
	m.ID, m.Name, m.Type = types.StringValue(provider.ID), types.StringValue(provider.Name), types.StringValue(provider.Type)
	m.APIVersion, m.Region = kit.NullIfEmpty(access.APIVersion), kit.NullIfEmpty(access.Region)
	m.ModelHandles, m.EmbeddingHandles = kit.StringMap(handles.Models), kit.StringMap(handles.Embeddings)
	if m.ShareServerKey.ValueBool() != access.SharesServerKey {
		m.ShareServerKey = types.BoolValue(access.SharesServerKey)
	}
	m.ModelsStale = types.BoolValue(false)
	return m
}

// moves reports whether other models may be offered than in the state.
func (m modelProviderModel) moves(state modelProviderModel) bool {
	return !m.BaseURL.Equal(state.BaseURL) || !m.Region.Equal(state.Region)
}

// changesAccess reports whether the update from state writes a setting, with which Letta needs the key.
func (m modelProviderModel) changesAccess(state modelProviderModel) bool {
	return m.moves(state) || !m.APIVersion.Equal(state.APIVersion) || m.changesSharing(state)
}

// changesSharing takes null for false.
func (m modelProviderModel) changesSharing(state modelProviderModel) bool {
	return m.ShareServerKey.IsUnknown() || m.ShareServerKey.ValueBool() != state.ShareServerKey.ValueBool()
}

func (m modelProviderModel) traits() client.ProviderType {
	return client.ProviderTypes()[m.Type.ValueString()]
}
