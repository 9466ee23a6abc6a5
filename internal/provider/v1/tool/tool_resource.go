// Package tool holds the V1 server's tools, and the sandbox that they run in.
package tool

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-letta/internal/api"
	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit"
	"terraform-provider-letta/internal/provider/v1/base"
)

type toolResource struct{ base.Resource }

// foreignSourceKey marks, in private state, a source that this resource did not deploy: it was imported, or edited
// outside. It is not wrapped until the configuration's source differs from it.
const foreignSourceKey = "foreign_source"

var toolProtection = kit.Protection{Noun: "tool", Loss: "its place in every agent that holds it"}

func NewResource() resource.Resource {
	return &toolResource{base.NewResource("tool", "id")}
}

func (r *toolResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var plan toolModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	spec, err := plan.toAPI()
	resp.Diagnostics.Append(kit.PythonError(err), r.RequireSandbox(ctx, "create tool", plan.Name.ValueString()))
	if resp.Diagnostics.HasError() {
		return
	}
	tool, err := r.Client.CreateTool(ctx, spec)
	if base.Report.CreateFailed(ctx, resp, plan, "create tool", plan.Name.ValueString(), err) {
		return
	}
	plan.ID = types.StringValue(tool.ID)
	r.Declared.NoteName(plan.ID, plan.Name)
	resp.Diagnostics.Append(kit.Save(ctx, plan, &resp.State, resp.Identity)...)
	r.AttachToHolders(ctx, base.HeldTool, resp)
}

func (r *toolResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var state toolModel
	if resp.Diagnostics.Append(req.State.Get(ctx, &state)...); resp.Diagnostics.HasError() {
		return
	}
	r.toolName(state.Name).Refreshed(ctx, resp)
	tool, err := r.Client.Tool(ctx, state.ID.ValueString())
	if base.Report.ReadFailed(ctx, resp, "tool", kit.DisplayName(state.Name, state.ID), err) {
		return
	}
	if !tool.Type.Custom() {
		resp.Diagnostics.AddError(fmt.Sprintf("Tool %q is not defined by its source", tool.Name), fmt.Sprintf(
			"Its type is %s: it is built in, or an MCP server provides it. Refer to it with the letta_tool data source. "+
				"If it is in the state, take it out with `terraform state rm`.", tool.Type))
		return
	}
	prior := state
	if state.SourceType.IsNull() {
		state = importedTool(tool)
	} else {
		state = state.fromAPI(tool)
	}
	foreign := state.WrapperOutdated.ValueBool() &&
		(kit.HasMarker(ctx, req.Private, foreignSourceKey) || !state.SpelledLike(prior.PythonSource).Equal(prior.PythonSource))
	state.WrapperOutdated = types.BoolValue(state.WrapperOutdated.ValueBool() && !foreign)
	state.SandboxMismatch = types.BoolValue(r.SandboxMismatch(ctx, &resp.Diagnostics).ValueBool() ||
		r.ModalMismatch(&resp.Diagnostics, client.AttachedTool{Name: tool.Name, Metadata: tool.Metadata}))
	resp.Diagnostics.Append(kit.SetMarker(ctx, resp.Private, foreignSourceKey, foreign)...)
	resp.Diagnostics.Append(kit.Save(ctx, state, &resp.State, resp.Identity)...)
}

func (r *toolResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var plan, state toolModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	change, err := plan.changeFrom(state)
	resp.Diagnostics.Append(kit.PythonError(err), r.RequireSandbox(ctx, "update tool", plan.Name.ValueString()))
	if resp.Diagnostics.HasError() {
		return
	}
	if err := r.Client.UpdateTool(ctx, plan.ID.ValueString(), change, state.SandboxMismatch.ValueBool()); err != nil {
		resp.Diagnostics.Append(base.Report.APIError("update tool", plan.Name.ValueString(), err))
		return
	}
	if !plan.Name.Equal(state.Name) {
		r.Declared.NoteSuccessor(plan.Name.ValueString())
	}
	if plan.redeploys(state) {
		resp.Diagnostics.Append(kit.SetMarker(ctx, resp.Private, foreignSourceKey, false)...)
	}
	resp.Diagnostics.Append(kit.Save(ctx, plan, &resp.State, resp.Identity)...)
}

func (r *toolResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var state toolModel
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	if resp.Diagnostics.Append(toolProtection.Check(ctx, req.State)...); resp.Diagnostics.HasError() {
		return
	}
	if r.RecordHolders(ctx, base.HeldTool, req, resp); resp.Diagnostics.HasError() {
		return
	}
	resp.Diagnostics.Append(base.Report.APIError("delete tool", state.Name.ValueString(), r.Client.DeleteTool(ctx, state.ID.ValueString())))
}

func (r *toolResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	r.ImportByIDOrName(ctx, req, resp, "tool", api.IDBy(r.Client.ToolByName))
}
