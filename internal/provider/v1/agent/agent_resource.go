// Package agent holds the V1 server's agents, fleets, memory blocks and messages.
package agent

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-letta/internal/api"
	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit"
	"terraform-provider-letta/internal/provider/v1/base"
)

var agentProtection = kit.Protection{Noun: "agent", Loss: "its messages and what it has learned"}

type agentResource struct{ base.Resource }

func NewResource() resource.Resource {
	return &agentResource{base.NewResource("agent", "id")}
}

func (r *agentResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var config, plan agentModel
	resp.Diagnostics.Append(req.Config.Get(ctx, &config)...)
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	if resp.Diagnostics.Append(r.requireNewToolsInSandbox(ctx, plan, agentModel{})); resp.Diagnostics.HasError() {
		return
	}
	spec := plan.changeFrom(agentModel{}, nil).To
	spec.Secrets = kit.StringMapOf(config.Secrets)

	agent, err := r.Client.CreateAgent(ctx, spec)
	if base.Report.CreateFailed(ctx, resp, plan, "create agent", spec.Name, err) {
		return
	}
	plan.SecretsRevision = kit.AppliedRevision(plan.SecretsRevision, types.Int64Null(), spec.Secrets != nil)
	plan = plan.applied(agent)
	r.declareLinks(plan.ID, config, agentModel{}, &resp.Diagnostics)
	rememberSeen(ctx, resp.Private, plan, agent, &resp.Diagnostics)
	resp.Diagnostics.Append(recordCreate(ctx, resp.Private, config)...)
	resp.Diagnostics.Append(kit.Save(ctx, plan, &resp.State, resp.Identity)...)
}

func (r *agentResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var state agentModel
	if resp.Diagnostics.Append(req.State.Get(ctx, &state)...); resp.Diagnostics.HasError() {
		return
	}
	name := kit.DisplayName(state.Name, state.ID)
	r.Client.PrefetchModels(ctx)
	agent, err := r.Client.Agent(ctx, state.ID.ValueString())
	if r.ReadFailed(ctx, resp, "agent", name, err) {
		if resp.State.Raw.IsNull() || (errors.Is(err, api.ErrNotFound) && state.DeletionProtection.ValueBool()) {
			resp.Diagnostics.Append(r.stillStored(ctx, memoryOf(state.Memory)).keptWarning("If the agent " + name + " was deleted outside Terraform, a new one gets new blocks."))
		}
		return
	}
	r.Declared.NoteLink(agent.ID, "")
	kit.RememberLive(ctx, resp, r.secrets(state, state))
	record := givenOf(ctx, req.Private)
	if state, err = r.refresh(ctx, record.track(state), agent); err != nil {
		resp.Diagnostics.Append(base.Report.APIError("read agent", name, err))
		return
	}
	record.forgetUndone(state, agent)
	resp.Diagnostics.Append(record.save(ctx, resp.Private)...)
	state.SandboxMismatch = types.BoolValue(len(state.ToolIDs.Elements()) > 0 &&
		(r.SandboxMismatch(ctx, &resp.Diagnostics).ValueBool() || r.ModalMismatch(&resp.Diagnostics, agent.Tools...)))
	resp.Diagnostics.Append(kit.Save(ctx, state, &resp.State, resp.Identity)...)
	rememberSeen(ctx, resp.Private, state, agent, &resp.Diagnostics)
	r.RefreshWork(ctx, resp)
}

func (r *agentResource) refresh(ctx context.Context, state agentModel, agent *client.Agent) (agentModel, error) {
	defaults, err := r.Client.DefaultSettings(ctx, agent)
	if err != nil || state.Model.IsNull() {
		return importedAgent(agent, defaults), err
	}
	memory, err := r.refreshMemory(ctx, agent, memoryOf(state.Memory))
	if state.Memory = memory.value(); err == nil {
		state.SleeptimeSettings, err = r.refreshSleeptime(ctx, agent, state.SleeptimeSettings)
	}
	return state.fromAPI(agent, defaults), err
}

func (r *agentResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var config, plan, state agentModel
	resp.Diagnostics.Append(req.Config.Get(ctx, &config)...)
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	name, record := plan.Name.ValueString(), givenOf(ctx, req.Private)
	resp.Diagnostics.Append(r.requireNewToolsInSandbox(ctx, plan, state))
	secrets := r.secrets(plan, state).Planned(ctx, req, resp)
	if resp.Diagnostics.HasError() {
		return
	}
	plan, err := r.withStock(ctx, plan)
	if err == nil {
		err = r.recordUpdate(ctx, &record, plan, state, secrets)
	}
	resp.Diagnostics.Append(record.save(ctx, resp.Private)...)
	if resp.Diagnostics.Append(base.Report.APIError("update agent", name, err)); err != nil {
		return
	}
	change := plan.changeFrom(state, seenOf(ctx, req.Private))
	change.To.Secrets = secrets
	record.keepMovedKeys(&change, config)
	dropsSecrets := kit.HasMarker(ctx, req.Private, dropSecretsKey)
	record.complete(&change, config, state, dropsSecrets && config.Secrets.IsNull())

	agent, err := r.Client.UpdateAgent(ctx, state.ID.ValueString(), change)
	if err = r.FinishWork(ctx, resp.Private, &resp.State, &resp.Diagnostics, err); err != nil {
		resp.Diagnostics.Append(base.Report.APIError("update agent", name, err))
		return
	}
	plan.SecretsRevision = kit.AppliedRevision(plan.SecretsRevision, state.SecretsRevision, secrets != nil)
	if dropsSecrets {
		plan.SecretsRevision, record.SecretKeys = types.Int64Null(), nil
	}
	plan = plan.applied(agent)
	record.forgetUnset(config)
	record.forgetUndone(plan, agent)
	resp.Diagnostics.Append(record.save(ctx, resp.Private)...)
	rememberSeen(ctx, resp.Private, plan, agent, &resp.Diagnostics)
	resp.Diagnostics.Append(kit.Save(ctx, plan, &resp.State, resp.Identity)...)
	// Other changes and detaches are done, but the apply must not claim that the mismatch is repaired.
	if state.SandboxMismatch.ValueBool() && len(plan.ToolIDs.Elements()) > 0 {
		resp.Diagnostics.Append(r.RequireToolsInSandbox(ctx, "run the tools of agent", name, change.To.ToolIDs...))
	}
}

func (r *agentResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var state agentModel
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	if resp.Diagnostics.Append(agentProtection.Check(ctx, req.State)...); resp.Diagnostics.HasError() {
		return
	}
	err := r.Client.DeleteAgent(ctx, state.ID.ValueString(), memoryOf(state.Memory).deletedWithAgent())
	err = r.FinishWork(ctx, resp.Private, &resp.State, &resp.Diagnostics, err)
	resp.Diagnostics.Append(base.Report.APIError("delete agent", state.Name.ValueString(), err))
}

func (r *agentResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	r.ImportByIDOrName(ctx, req, resp, "agent", func(context.Context, string) (string, error) {
		return "", errors.New(`names are not unique, so an agent is imported by its ID, which starts with "agent-"`)
	})
}
