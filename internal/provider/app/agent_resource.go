package app

import (
	"cmp"
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-letta/internal/api"
	"terraform-provider-letta/internal/appserver"
	"terraform-provider-letta/internal/provider/kit"
)

var agentProtection = kit.Protection{Noun: "agent", Loss: "its conversations and the use of its memory"}

type agentResource struct{ baseResource }

func newAgentResource() resource.Resource {
	return &agentResource{newBaseResource("app_agent", "id")}
}

func (r *agentResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var plan agentModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	if resp.Diagnostics.Append(r.requireDenial(ctx)); resp.Diagnostics.HasError() {
		return
	}
	agent, err := r.app.CreateAgent(ctx, plan.changeFrom(agentModel{}, new(diag.Diagnostics)).To)
	if report.CreateFailed(ctx, resp, plan, "create agent", plan.Name.ValueString(), err) {
		return
	}
	resp.Diagnostics.Append(kit.SetMarker(ctx, resp.Private, gaveSystemKey, kit.IsSet(plan.System))...)
	plan.ID, plan.Name, plan.System = types.StringValue(agent.ID), types.StringValue(agent.Name), types.StringValue(agent.System)
	resp.Diagnostics.Append(kit.Save(ctx, plan, &resp.State, resp.Identity)...)
}

func (r *agentResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var state agentModel
	if resp.Diagnostics.Append(req.State.Get(ctx, &state)...); resp.Diagnostics.HasError() {
		return
	}
	agent, err := r.app.Agent(ctx, state.ID.ValueString())
	if report.ReadFailed(ctx, resp, "agent", kit.DisplayName(state.Name, state.ID), err) {
		return
	}
	model, err := state.read(ctx, r.app, agent, &resp.Diagnostics)
	if err == nil {
		var exposed bool
		exposed, err = r.lacksDenial(ctx)
		model.SandboxMismatch = types.BoolValue(exposed)
	}
	if resp.Diagnostics.Append(report.APIError("read agent", agent.Name, err)); err == nil {
		resp.Diagnostics.Append(kit.Save(ctx, model, &resp.State, resp.Identity)...)
	}
}

// read gives the model that follows m, with what the server keeps beside the agent.
func (m agentModel) read(ctx context.Context, c *appserver.Client, agent *appserver.Agent, diags *diag.Diagnostics) (agentModel, error) {
	model, err := c.Model(ctx, agent.Model)
	if unknown, ok := errors.AsType[*api.UnknownHandleError](err); ok {
		err = nil
		diags.AddAttributeWarning(path.Root("model"), "The agent's model is not offered",
			kit.UnknownHandle(unknown)+"\n\nThe agent cannot answer until the model's provider is back, or its model is changed.")
	}
	reading := agentReading{Agent: agent, defaults: model.Defaults}
	var memoryErr error
	reading.memory, reading.awaitsRefresh, memoryErr = m.readMemory(ctx, c)
	if err = cmp.Or(err, memoryErr); err == nil && (m.isImport() || !m.ReflectionSettings.IsNull()) {
		reading.reflection, err = c.Reflection(ctx, agent.ID)
	}
	if err == nil && m.isImport() {
		reading.inherited, err = c.InheritedReflection(ctx)
	}
	return m.fromAPI(reading), err
}

func (r *agentResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var state, plan agentModel
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	if resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...); resp.Diagnostics.HasError() {
		return
	}
	// An agent without the denial can still lose its protection, or it could never be destroyed.
	if plan.writes(state) || plan.DeletionProtection.Equal(state.DeletionProtection) {
		if resp.Diagnostics.Append(r.requireDenial(ctx)); resp.Diagnostics.HasError() {
			return
		}
	}
	// A letta_app_memory_file that hands its text over must not delete it afterwards.
	for label := range plan.Memory.Elements() {
		for _, file := range []string{label + ".md", "system/" + label + ".md"} {
			r.successors.Claim(claimKey{memoryFileType, plan.ID.ValueString() + "/" + file}, nil)
		}
	}
	// The plan has given the guards' warnings.
	_, err := r.app.UpdateAgent(ctx, plan.ID.ValueString(), plan.changeFrom(state, new(diag.Diagnostics)))
	if resp.Diagnostics.Append(report.APIError("update agent", plan.Name.ValueString(), err)); err == nil {
		resp.Diagnostics.Append(kit.Save(ctx, plan, &resp.State, resp.Identity)...)
	}
}

func (r *agentResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var state agentModel
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	if resp.Diagnostics.Append(agentProtection.Check(ctx, req.State)...); resp.Diagnostics.HasError() {
		return
	}
	resp.Diagnostics.Append(report.APIError("delete agent", kit.DisplayName(state.Name, state.ID), r.app.DeleteAgent(ctx, state.ID.ValueString())))
}
