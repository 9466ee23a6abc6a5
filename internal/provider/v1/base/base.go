// Package base holds what the V1 server's subjects share: the run's data, the wording of errors, attachments,
// unfinished work and the checks of the sandbox.
package base

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit"
)

// Data is what all V1 types share for one run.
type Data struct {
	Client     *client.Client
	Sandbox    kit.SandboxRequirement
	Declared   declarations
	Successors kit.Successors
}

// NewData is for the provider's Configure.
func NewData(c *client.Client, sandbox kit.SandboxRequirement) *Data {
	return &Data{Client: c, Sandbox: sandbox}
}

// Resource is embedded by every V1 resource.
type Resource struct {
	kit.Resource
	*Data
}

// NewResource takes the name without letta_, and the attributes that identify an object.
func NewResource(name string, identity ...string) Resource {
	return Resource{Resource: kit.Resource{Name: name, Identity: identity, Wording: Report}}
}

func (r *Resource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.Data = kit.SharedPart[*Data](req.ProviderData)
}

// UniqueName is a name that only one object of the resource's type can have.
func (r *Resource) UniqueName(name string) kit.UniqueName {
	return kit.UniqueName{Notes: &r.Declared.Notes, Scope: r.Name, Name: name}
}

// DataSource is embedded by every V1 data source.
type DataSource struct {
	*Data
	Name string
}

func (d *DataSource) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = "letta_" + d.Name
}

func (d *DataSource) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	d.Data = kit.SharedPart[*Data](req.ProviderData)
}

// Action is embedded by every V1 action.
type Action struct {
	*Data
	Name string
}

func (a *Action) Metadata(_ context.Context, _ action.MetadataRequest, resp *action.MetadataResponse) {
	resp.TypeName = "letta_" + a.Name
}

func (a *Action) Configure(_ context.Context, req action.ConfigureRequest, _ *action.ConfigureResponse) {
	a.Data = kit.SharedPart[*Data](req.ProviderData)
}
