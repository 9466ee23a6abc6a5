package agent

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-letta/internal/api"
	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit"
	"terraform-provider-letta/internal/provider/v1/base"
	"terraform-provider-letta/internal/rollout"
)

const (
	defaultRolloutTimeout = 2 * time.Hour
	// driftKey has, in private state, what the last refresh found. An apply repairs no other drift.
	driftKey = "drift"
)

var fleetProtection = kit.Protection{Noun: "fleet", Loss: "the tools, blocks, folders, rules and variables that it gives every member"}

type fleetResource struct{ base.Resource }

func NewFleetResource() resource.Resource {
	return &fleetResource{base.NewResource("fleet", "id")}
}

// Create saves nothing unless it reaches every member. Terraform would taint the fleet, and the next
// apply would take its links from all of them before it gave them again.
func (r *fleetResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var config, plan fleetModel
	resp.Diagnostics.Append(req.Config.Get(ctx, &config)...)
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	timeout, diags := plan.Timeouts.Create(ctx, defaultRolloutTimeout)
	if resp.Diagnostics.Append(diags...); resp.Diagnostics.HasError() {
		return
	}
	plan.ID, plan.CreateBody = types.StringValue("fleet-"+api.NewMarker()), r.appliedBody(ctx, plan, &resp.Diagnostics)
	secrets := r.secretsOfPlan(config, fleetModel{}, nil)
	server := newFleetServer(r.Data, plan.journalKey(fleetModel{}), plan.changeFrom(fleetModel{}, secrets), plan.member())
	server.id = plan.ID.ValueString()
	survey, _ := r.rollOut(ctx, timeout, server, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	plan.SecretsRevision = kit.AppliedRevision(plan.SecretsRevision, types.Int64Null(), len(secrets.To) > 0)
	resp.Diagnostics.Append(store(ctx, resp.Private, secretKeysKey, secrets.To.keys())...)
	resp.Diagnostics.Append(kit.Save(ctx, plan.standing(survey), &resp.State, resp.Identity)...)
}

func (r *fleetResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var state fleetModel
	if resp.Diagnostics.Append(req.State.Get(ctx, &state)...); resp.Diagnostics.HasError() {
		return
	}
	secretKeys := storedAs[[]string](ctx, req.Private, secretKeysKey)
	found, err := r.refresh(ctx, state, secretKeys)
	if base.Report.ReadFailed(ctx, resp, "fleet", state.name(), err) {
		return
	}
	r.Declared.Notes.Store(refreshNote(state.ID.ValueString()), found)
	state = state.refreshed(found.survey)
	state.SandboxMismatch = types.BoolValue(r.sandboxMismatch(ctx, kit.StringsOf(state.ToolIDs), &resp.Diagnostics))
	resp.Diagnostics.Append(store(ctx, resp.Private, driftKey, found.survey.Drift)...)
	resp.Diagnostics.Append(store(ctx, resp.Private, secretFingerprintsKey, r.commonFingerprints(state, secretKeys, found.members))...)
	resp.Diagnostics.Append(kit.Save(ctx, state, &resp.State, resp.Identity)...)
}

// refreshNote holds this run's fleetRefresh by the fleet's ID, so that a plan with no edit lists nobody again.
type refreshNote string

type fleetRefresh struct {
	survey *rollout.Survey
	// members is kept for a fleet with secrets, whose values only the plan has to compare.
	members []rollout.Member
}

func (r *fleetResource) refresh(ctx context.Context, state fleetModel, secretKeys []string) (found *fleetRefresh, err error) {
	found = &fleetRefresh{}
	server := newFleetServer(r.Data, state.ID.ValueString(), rollout.Refresh(state.spec(secretsNamed(secretKeys))), state.member())
	record, err := server.Record(ctx)
	if err != nil {
		return nil, err
	}
	found.survey, err = server.change.Survey(record, func(yield func(rollout.Member, error) bool) {
		for member, err := range server.Agents(ctx) {
			if len(secretKeys) > 0 {
				found.members = append(found.members, member.Slim(server.change.To, record))
			}
			if !yield(member, err) {
				return
			}
		}
	})
	return found, err
}

func (r *fleetResource) sandboxMismatch(ctx context.Context, toolIDs []string, diags *diag.Diagnostics) bool {
	if len(toolIDs) == 0 {
		return false
	}
	var tools []client.AttachedTool
	for _, id := range toolIDs {
		tool, err := r.Client.Tool(ctx, id)
		if diags.Append(base.Report.APIError("read tool", id, api.IgnoreNotFound(err))); err == nil {
			tools = append(tools, client.AttachedTool{Name: tool.Name, Metadata: tool.Metadata})
		}
	}
	return r.SandboxMismatch(ctx, diags).ValueBool() || r.ModalMismatch(diags, tools...)
}

func (r *fleetResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var config, plan, state fleetModel
	resp.Diagnostics.Append(req.Config.Get(ctx, &config)...)
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	timeout, diags := plan.Timeouts.Update(ctx, defaultRolloutTimeout)
	if resp.Diagnostics.Append(diags...); resp.Diagnostics.HasError() {
		return
	}
	plan.CreateBody = r.appliedBody(ctx, plan, &resp.Diagnostics)
	secrets := secretsOfApply(ctx, config, req.Private)
	change := plan.changeFrom(state, secrets)
	change.Drift = storedAs[rollout.Drift](ctx, req.Private, driftKey)
	survey, unfinished := r.rollOut(ctx, timeout, newFleetServer(r.Data, plan.journalKey(state), change, plan.member()), &resp.Diagnostics)
	if survey == nil {
		return
	}
	var drift rollout.Drift
	if unfinished != nil {
		// The next plan has the rest to do, even without a refresh. The old version has it compare the secrets again.
		plan.OutOfDate, plan.SecretsVersion, drift = types.Int64Value(int64(max(1, unfinished.Left))), state.SecretsVersion, unfinished.Drift
	}
	if plan.SecretsRevision.IsUnknown() && len(secrets.To) == 0 {
		plan.SecretsRevision = types.Int64Null()
	}
	plan.SecretsRevision = kit.AppliedRevision(plan.SecretsRevision, state.SecretsRevision, secrets.Write || secrets.changesKeys())
	resp.Diagnostics.Append(store(ctx, resp.Private, driftKey, drift)...)
	resp.Diagnostics.Append(resp.Private.SetKey(ctx, secretFingerprintsKey, nil)...)
	resp.Diagnostics.Append(store(ctx, resp.Private, secretKeysKey, secrets.To.keys())...)
	resp.Diagnostics.Append(kit.Save(ctx, plan.standing(survey), &resp.State, resp.Identity)...)
	// Other changes and detaches are done, but the apply must not claim that the mismatch is repaired.
	if state.SandboxMismatch.ValueBool() && len(plan.ToolIDs.Elements()) > 0 {
		resp.Diagnostics.Append(r.RequireToolsInSandbox(ctx, "run the tools of fleet", plan.name(), kit.StringsOf(plan.ToolIDs)...))
	}
}

func (r *fleetResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var state fleetModel
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	resp.Diagnostics.Append(fleetProtection.Check(ctx, req.State)...)
	timeout, diags := state.Timeouts.Delete(ctx, defaultRolloutTimeout)
	resp.Diagnostics.Append(diags...)
	_, _ = r.rollOut(ctx, timeout, r.withdrawal(ctx, state, req.Private), &resp.Diagnostics)
}

func (r *fleetResource) withdrawal(ctx context.Context, state fleetModel, private kit.PrivateState) *fleetServer {
	change := rollout.Withdrawal(state.spec(secretsNamed(storedAs[[]string](ctx, private, secretKeysKey))))
	return newFleetServer(r.Data, state.ID.ValueString(), change, client.AgentSpec{})
}

func (r *fleetResource) ImportState(_ context.Context, _ resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resp.Diagnostics.AddError("A fleet needs no import",
		"Letta has no object for it. Declare the letta_fleet and apply: it takes on the agents that have its tags, and changes only those that differ.")
}

// rollOut does nothing after an earlier error. It gives a survey once the rollout has begun, and the outcome of one that did not finish.
func (r *fleetResource) rollOut(ctx context.Context, timeout time.Duration, server *fleetServer, diags *diag.Diagnostics) (*rollout.Survey, *rollout.Error) {
	change, member := &server.change, server.member
	name := kit.SomeOf(change.To.MatchTags)
	if change.MayGive(client.SettingTools) {
		diags.Append(r.RequireToolsInSandbox(ctx, "give tools to fleet", name, member.ToolIDs...))
	}
	if diags.HasError() {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	// A model that the server offers no longer must not hold up a new prompt.
	if !slices.ContainsFunc([]string{"model", "model_settings", api.ContextWindowSetting}, change.Edits) {
		member.Model = ""
	}
	var survey *rollout.Survey
	err := r.Client.CheckMember(ctx, member)
	if err == nil {
		change.Successors = slices.DeleteFunc(slices.Collect(maps.Keys(change.To.Parts)), func(part string) bool { return !r.isSuccessor(part, change.To.Parts[part]) })
		r.ClaimMemberLinks(slices.Concat(member.BuiltinTools, member.ToolIDs, member.BlockIDs, member.FolderIDs), func(agent *client.Agent) bool {
			return !agent.IsCompanion() && change.To.Matches(agent.Tags)
		})
		survey, err = fleetsOf(r.Data).run.RollOut(ctx, server, *change)
	}
	unfinished, began := errors.AsType[*rollout.Error](err)
	erasure, erases := errors.AsType[*rollout.ErasureError](err)
	switch {
	case began:
		diags.Append(rolloutFailure(name, unfinished))
	case erases:
		diags.Append(erasureError(name, erasure))
	case errors.Is(err, context.DeadlineExceeded):
		diags.Append(rolloutFailure(name, &rollout.Error{Stopped: err}))
	default:
		diags.Append(base.Report.APIError("roll out to fleet", name, err))
	}
	return survey, unfinished
}

// isSuccessor reports whether this apply has given members the part by itself: a replaced object, or a rule for a renamed tool.
func (r *fleetResource) isSuccessor(part rollout.Part, want rollout.Want) bool {
	name, key := client.SplitPart(part)
	if name == client.SettingRules {
		return slices.ContainsFunc(client.SpecOf(map[string]string{part: want.Value}).Rules[0].ToolNames(), r.Declared.IsSuccessor)
	}
	return slices.Contains([]string{client.SettingTools, client.SettingBlocks, client.SettingFolders}, name) && r.Declared.IsSuccessor(key)
}

// appliedBody makes create_body if the plan could not.
func (r *fleetResource) appliedBody(ctx context.Context, plan fleetModel, diags *diag.Diagnostics) types.String {
	if !plan.CreateBody.IsUnknown() {
		return plan.CreateBody
	}
	body, err := r.Client.SignUpBody(ctx, plan.signUp())
	diags.Append(base.Report.APIError("make create_body for fleet", plan.name(), err))
	return types.StringValue(body)
}
