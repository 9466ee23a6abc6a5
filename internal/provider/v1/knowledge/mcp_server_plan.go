package knowledge

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit"
	"terraform-provider-letta/internal/provider/v1/base"
)

// ValidateConfig points its errors at the type, since another attribute's line may hold a literal secret.
func (r *mcpServerResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var config mcpServerModel
	if resp.Diagnostics.Append(req.Config.Get(ctx, &config)...); resp.Diagnostics.HasError() {
		return
	}
	refuse := func(summary, detail string) { resp.Diagnostics.AddAttributeError(path.Root("type"), summary, detail) }
	check := func(attribute string, check func(string) error, values ...string) {
		for _, value := range values {
			if err := check(value); err != nil {
				refuse("Invalid "+attribute, kit.Sentence(base.WithAdvice(err).Error()))
			}
		}
	}
	if kit.IsSet(config.SecretURL) {
		check("url_wo", client.CheckMCPURL, config.SecretURL.ValueString())
	}
	check("args_wo", client.CheckMCPArgument, kit.StringsOf(config.SecretArgs)...)
	check("headers_wo", client.CheckMCPHeader, slices.Collect(maps.Values(kit.StringMapOf(config.Headers)))...)
	check("fetch_secrets_wo", client.CheckMCPFetchSecret, slices.Collect(maps.Values(kit.StringMapOf(config.FetchSecrets)))...)
	check("include_tools", func(tool string) error { return client.CheckMCPToolInclusion(config.Name.ValueString(), tool) }, kit.StringsOf(config.IncludeTools)...)

	// No arguments are the default, which generated configuration spells out.
	given := func(name string) bool {
		value := kit.Attribute[attr.Value](ctx, req.Config, name, &resp.Diagnostics)
		return kit.IsSet(value) && (name != "args" || !value.Equal(kit.StringList(nil)))
	}
	for _, name := range []string{"url", "args"} {
		if given(name) && given(name+"_wo") {
			refuse("Conflicting attributes", fmt.Sprintf("Set either %s or %[1]s_wo.", name))
		}
	}
	foreign := []string{"command", "args", "args_wo", "env_wo"}
	if config.Type.ValueString() == client.MCPStdio {
		if foreign = []string{"url", "url_wo", "headers_wo", "fetch_secrets_wo"}; config.Command.IsNull() {
			refuse("Missing command", `An MCP server of type "stdio" needs command.`)
		}
	}
	for _, name := range foreign {
		if kit.IsSet(config.Type) && given(name) {
			refuse("Attribute of another type", fmt.Sprintf("An MCP server of type %s does not use %s. Remove it, or change the type.", config.Type, name))
		}
	}
}

func (r *mcpServerResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	defer r.PlanSuccession(ctx, base.HeldMCPServer, req, resp)
	if req.Plan.Raw.IsNull() {
		return
	}
	config, plan, state := kit.ModelsOf[mcpServerModel](ctx, req, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	creating := req.State.Raw.IsNull()
	if name := plan.Name.ValueString(); kit.ClaimsName(ctx, req, resp) && creating {
		resp.Diagnostics.Append(r.UniqueName(name).Taken(base.Report, path.Root("name"), r.Client.MCPServerNames().Check(ctx, name)))
	}
	if creating {
		resp.Diagnostics.Append(r.checkNew(config))
	}
	if config.Args.IsNull() && (!config.SecretArgs.IsNull() || (!creating && state.Args.IsNull())) {
		plan.Args = types.ListNull(types.StringType)
	}
	if plan.ToolIDs = state.ToolIDs; creating || plan.fetchesTools(state) {
		plan.ToolIDs = plan.fetchedToolIDs(state)
		r.Declared.NoteUndecidedTools()
	}
	resp.Diagnostics.Append(resp.Plan.Set(ctx, plan)...)
	kit.PlanSecrets(ctx, req, resp, r.secrets(state.ID)...)
}

func (r *mcpServerResource) checkNew(config mcpServerModel) diag.Diagnostic {
	switch stdio := config.Type.ValueString() == client.MCPStdio; {
	case stdio && r.Sandbox.Required:
		return diag.NewAttributeWarningDiagnostic(path.Root("type"), "These tools will not run in E2B",
			"The provider requires E2B for tools that are defined by their source. Letta starts a stdio MCP server on its own host.")
	case !stdio && kit.IsSet(config.Type) && config.URL.IsNull() && config.SecretURL.IsNull():
		return diag.NewAttributeErrorDiagnostic(path.Root("type"), "Missing url", fmt.Sprintf("A new MCP server of type %s needs url or url_wo.", config.Type))
	}
	return nil
}

func (r *mcpServerResource) secrets(id types.String) []kit.Secret {
	secret := func(name string, part func(*client.MCPServer) attr.Value) kit.Secret {
		return kit.Secret{Wording: base.Report, Name: name, Fingerprint: r.Client.Fingerprints(id.ValueString()), Live: func(ctx context.Context) (map[string]string, error) {
			server, err := r.Client.MCPServer(ctx, id.ValueString())
			if err != nil {
				return nil, err
			}
			return kit.SecretValues(part(server)), nil
		}}
	}
	return []kit.Secret{
		secret("url_wo", func(server *client.MCPServer) attr.Value { return types.StringValue(server.URL) }),
		secret("headers_wo", func(server *client.MCPServer) attr.Value { return kit.StringMap(server.SentHeaders()) }),
		secret("args_wo", func(server *client.MCPServer) attr.Value { return kit.StringList(server.Args) }),
		secret("env_wo", func(server *client.MCPServer) attr.Value { return kit.StringMap(server.Env) }),
	}
}

// hiddenSecrets leaves out an address and arguments that the state has in clear.
func (r *mcpServerResource) hiddenSecrets(state mcpServerModel) []kit.Secret {
	return slices.DeleteFunc(r.secrets(state.ID), func(secret kit.Secret) bool {
		return (secret.Name == "url_wo" && !state.URL.IsNull()) || (secret.Name == "args_wo" && !state.Args.IsNull())
	})
}
