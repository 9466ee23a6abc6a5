package knowledge

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-letta/internal/api"
	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit"
)

// mcpServerModel has a null URL or null Args while the live ones may hold a secret.
type mcpServerModel struct {
	mcpSecrets
	ID              types.String `tfsdk:"id"`
	Name            types.String `tfsdk:"name"`
	Type            types.String `tfsdk:"type"`
	URL             types.String `tfsdk:"url"`
	URLVersion      types.Int64  `tfsdk:"url_wo_version"`
	HeadersVersion  types.Int64  `tfsdk:"headers_wo_version"`
	Command         types.String `tfsdk:"command"`
	Args            types.List   `tfsdk:"args"`
	ArgsVersion     types.Int64  `tfsdk:"args_wo_version"`
	EnvVersion      types.Int64  `tfsdk:"env_wo_version"`
	IncludeTools    types.Set    `tfsdk:"include_tools"`
	ToolsVersion    types.Int64  `tfsdk:"tools_version"`
	ToolIDs         types.Map    `tfsdk:"tool_ids"`
	ToolsStale      types.Bool   `tfsdk:"tools_stale"`
	SecretsRevision types.Int64  `tfsdk:"secrets_revision"`
}

// mcpSecrets are the write-only values, which only a configuration holds.
type mcpSecrets struct {
	SecretURL    types.String `tfsdk:"url_wo"`
	Headers      types.Map    `tfsdk:"headers_wo"`
	FetchSecrets types.Map    `tfsdk:"fetch_secrets_wo"`
	SecretArgs   types.List   `tfsdk:"args_wo"`
	Env          types.Map    `tfsdk:"env_wo"`
}

func noMCPSecrets() mcpSecrets {
	none := types.MapNull(types.StringType)
	return mcpSecrets{Headers: none, FetchSecrets: none, Env: none, SecretArgs: types.ListNull(types.StringType)}
}

// only drops the values that Letta stores and that an update is not to write.
func (s mcpSecrets) only(written func(attribute string) bool) mcpSecrets {
	kept := mcpSecrets{FetchSecrets: s.FetchSecrets}
	if written("url_wo") {
		kept.SecretURL = s.SecretURL
	}
	if written("headers_wo") {
		kept.Headers = s.Headers
	}
	if written("args_wo") {
		kept.SecretArgs = s.SecretArgs
	}
	if written("env_wo") {
		kept.Env = s.Env
	}
	return kept
}

func (s mcpSecrets) anyStored() bool {
	return slices.ContainsFunc([]attr.Value{s.SecretURL, s.Headers, s.SecretArgs, s.Env}, kit.IsSet)
}

func (m mcpServerModel) toAPI(secrets mcpSecrets) client.MCPServerSpec {
	if kit.IsSet(secrets.SecretURL) {
		m.URL = secrets.SecretURL
	}
	if kit.IsSet(secrets.SecretArgs) {
		m.Args = secrets.SecretArgs
	}
	return client.MCPServerSpec{
		Name: m.Name.ValueString(), Type: m.Type.ValueString(), IncludeTools: kit.StringsOf(m.IncludeTools), FetchSecrets: kit.StringMapOf(secrets.FetchSecrets),
		MCPConnection: client.MCPConnection{
			URL: m.URL.ValueString(), Headers: kit.StringMapOf(secrets.Headers),
			Command: m.Command.ValueString(), Args: kit.StringsOf(m.Args), Env: kit.StringMapOf(secrets.Env),
		},
	}
}

// fromAPI on an empty model gives an import, which holds no secret and leaves the live ones alone.
func (m mcpServerModel) fromAPI(server *client.MCPServer, toolIDs map[string]string) mcpServerModel {
	prior, importing := m, m.Name.IsNull()
	m.mcpSecrets, m.ToolIDs = noMCPSecrets(), kit.StringMap(toolIDs)
	m.ID, m.Name, m.Type = types.StringValue(server.ID), types.StringValue(server.Name), types.StringValue(server.Type)
	m.URL, m.Command, m.Args = kit.NullIfEmpty(server.URL), kit.NullIfEmpty(server.Command), kit.StringList(server.Args)
	if (importing && kit.SeemsToHoldCredential(server.URL)) || (!importing && prior.URL.IsNull()) {
		m.URL = types.StringNull()
	}
	if (importing && kit.SeemsToHoldCredential(server.Args...)) || (!importing && prior.Args.IsNull()) {
		m.Args = types.ListNull(types.StringType)
	}
	if importing {
		m.IncludeTools = types.SetNull(types.StringType)
	}
	stored, included := slices.Collect(maps.Keys(toolIDs)), kit.StringsOf(m.IncludeTools)
	lost := api.Without(slices.Collect(maps.Keys(prior.ToolIDs.Elements())), stored)
	m.ToolsStale = types.BoolValue(!importing && (prior.ToolsStale.ValueBool() || len(lost) > 0 || (included != nil && len(api.Without(stored, included)) > 0)))
	return m
}

// fetchesTools reports whether the update from state has Letta fetch the tools again. A new secret
// alone does not: the IDs would be unknown, and every attachment of a tool would be replaced.
func (m mcpServerModel) fetchesTools(state mcpServerModel) bool {
	differs := func(planned, prior attr.Value) bool { return !planned.IsNull() && !planned.Equal(prior) }
	return state.ToolsStale.ValueBool() || !m.ToolsVersion.Equal(state.ToolsVersion) || !m.IncludeTools.Equal(state.IncludeTools) ||
		differs(m.URL, state.URL) || differs(m.Command, state.Command) || differs(m.Args, state.Args)
}

// fetchedToolIDs gives what is known before a fetch. A tool that is stored keeps its ID.
func (m mcpServerModel) fetchedToolIDs(state mcpServerModel) types.Map {
	if m.IncludeTools.IsNull() || !kit.Known(m.IncludeTools) {
		return types.MapUnknown(types.StringType)
	}
	ids, stored := map[string]attr.Value{}, state.ToolIDs.Elements()
	for _, name := range kit.StringsOf(m.IncludeTools) {
		if ids[name] = stored[name]; ids[name] == nil {
			ids[name] = types.StringUnknown()
		}
	}
	return types.MapValueMust(types.StringType, ids)
}

// HiddenByImport names the write-only arguments that stand in for an address or arguments that an import leaves out.
func HiddenByImport(server *client.MCPServer) (attributes []string) {
	imported := mcpServerModel{}.fromAPI(server, nil)
	if server.URL != "" && imported.URL.IsNull() {
		attributes = append(attributes, "url_wo")
	}
	if imported.Args.IsNull() {
		attributes = append(attributes, "args_wo")
	}
	return attributes
}
