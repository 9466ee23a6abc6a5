package provider

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"

	"terraform-provider-letta/internal/appserver"
	"terraform-provider-letta/internal/client"
)

// providerData is what everything shares for one run.
type providerData struct {
	client   *client.Client
	app      *appserver.Client
	sandbox  sandboxRequirement
	declared declarations
}

// baseResource gives a resource its name, its identity and the provider's data.
type baseResource struct {
	*providerData
	// name follows "letta_".
	name string
	// identity lists the string attributes that tell one object from another, in import ID order.
	identity []string
}

func newBaseResource(name string, identity ...string) baseResource {
	return baseResource{name: name, identity: identity}
}

func (r *baseResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "letta_" + r.name
}

// Configure has no data during validation.
func (r *baseResource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.providerData, _ = req.ProviderData.(*providerData)
}

func (r *baseResource) ConfigValidators(context.Context) []resource.ConfigValidator {
	return []resource.ConfigValidator{storableValues{}}
}

func (r *baseResource) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema.Attributes = map[string]identityschema.Attribute{}
	for _, name := range r.identity {
		resp.IdentitySchema.Attributes[name] = identityschema.StringAttribute{
			Description:       "The " + strings.NewReplacer("_id", "'s ID", "id", "ID").Replace(name) + ".",
			RequiredForImport: true,
		}
	}
}

// baseDataSource gives a data source its name and the provider's data.
type baseDataSource struct {
	*providerData
	name string
}

func (d *baseDataSource) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = "letta_" + d.name
}

func (d *baseDataSource) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	d.providerData, _ = req.ProviderData.(*providerData)
}
