package agent

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-letta/internal/api"
	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit"
	"terraform-provider-letta/internal/provider/v1/base"
)

// plannedKey marks, in private state, a fleet that has been planned.
const plannedKey = "planned"

// surveyNote holds what this run's refresh found, by the fleet's ID, so that a plan with no edit lists nobody again.
type surveyNote string

func (r *fleetResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var config fleetModel
	if resp.Diagnostics.Append(req.Config.Get(ctx, &config)...); resp.Diagnostics.HasError() {
		return
	}
	validateSettings(config.ModelSettings, &resp.Diagnostics)
	for _, tag := range kit.StringsOf(config.ExcludeTags) {
		if slices.Contains(kit.StringsOf(config.MatchTags), tag) {
			resp.Diagnostics.AddAttributeError(path.Root("exclude_tags"), "No agent can be a member",
				fmt.Sprintf("The tag %q is in both match_tags and exclude_tags. Remove it from one.", tag))
		}
	}
	for label, entry := range config.Memory.Elements() {
		resp.Diagnostics.Append(kit.ModelOf[fleetMemoryEntry](entry).text().lengthWarning(path.Root("memory").AtMapKey(label)))
	}
}

func (r *fleetResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if !fleetProtection.Plan(ctx, req, resp) {
		if req.Plan.Raw.IsNull() && !resp.Diagnostics.HasError() {
			var state fleetModel
			resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
			r.planDestroy(ctx, state, &resp.Diagnostics)
		}
		return
	}
	_, plan, state := kit.ModelsOf[fleetModel](ctx, req, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	plan.CreateBody = r.plannedBody(ctx, plan, state)
	resp.Diagnostics.Append(resp.Plan.Set(ctx, plan)...)

	// A replacement is planned a second time, with no state and the first plan's private data. It must
	// not clash with itself.
	if req.State.Raw.IsNull() && kit.HasMarker(ctx, req.Private, plannedKey) {
		return
	}
	resp.Diagnostics.Append(kit.SetMarker(ctx, resp.Private, plannedKey, true)...)
	change := plan.changeFrom(state, driftOf(ctx, req.Private))
	if r.checkChanges(ctx, plan, state, change, &resp.Diagnostics); !resp.Diagnostics.HasError() {
		r.planReach(ctx, plan, state, change, &resp.Diagnostics)
	}
}

// plannedBody is unknown while a value or the model is. checkChanges reports a model that cannot be had.
func (r *fleetResource) plannedBody(ctx context.Context, plan, state fleetModel) types.String {
	if plan.sameSignUp(state) {
		return state.CreateBody
	}
	if kit.Known(plan.MatchTags) && kit.Known(slices.Collect(maps.Values(plan.memberValues()))...) {
		if body, err := r.Client.SignUpBody(ctx, plan.toAPI()); err == nil {
			return types.StringValue(body)
		}
	}
	return types.StringUnknown()
}

// checkChanges looks only at values that change.
func (r *fleetResource) checkChanges(ctx context.Context, plan, state fleetModel, change client.FleetChange, diags *diag.Diagnostics) {
	modelOf := func(m fleetModel) agentModel {
		return agentModel{Model: m.Model, ContextWindowLimit: m.ContextWindowLimit, ModelSettings: m.ModelSettings}
	}
	checkModels(ctx, r.Data, modelOf(plan), modelOf(state), diags)
	diags.Append(checkUnsetValues(plan, state)...)

	from, to := change.From.Member, change.To.Member
	arriving := client.AgentSpec{ToolIDs: api.Without(to.ToolIDs, from.ToolIDs), FolderIDs: api.Without(to.FolderIDs, from.FolderIDs)}
	if !slices.Equal(from.BlockIDs, to.BlockIDs) || !reflect.DeepEqual(from.Memory, to.Memory) {
		// A block that this run relabels is checked at apply.
		arriving.Memory, arriving.BlockIDs = to.Memory, slices.DeleteFunc(slices.Clone(to.BlockIDs), func(id string) bool {
			block, err := r.Client.Block(ctx, id)
			return err == nil && r.Declared.Renames(id, block.Label)
		})
	}
	diags.Append(base.Report.PlanError("plan fleet", plan.name(), r.Client.CheckMember(ctx, arriving)))
	for _, id := range arriving.FolderIDs {
		diags.Append(r.CheckFolderSize(ctx, path.Root("folder_ids"), id))
	}
	if len(state.FolderIDs.Elements()) == 0 && len(plan.FolderIDs.Elements()) > 0 {
		diags.AddAttributeWarning(path.Root("folder_ids"), "Sign-up needs a second request",
			"Letta compiles a new agent's prompt before it adds the files of its folders, and no plan can see that. "+
				"After it posts create_body, the application must post to /v1/agents/<the new ID>/recompile.")
	}
	r.CheckBuiltinTools(ctx, api.Without(to.BuiltinTools, from.BuiltinTools), diags)
	if change.MayAttachTools() || !kit.Known(plan.ToolIDs) {
		r.SandboxMismatch(ctx, diags)
	}
}

// checkUnsetValues refuses the removal of a value that members would keep, as after a git revert.
// The fleet does not know what each member had before.
func checkUnsetValues(plan, state fleetModel) (diags diag.Diagnostics) {
	if !plan.DeletionProtection.ValueBool() {
		return nil
	}
	check := func(at path.Path, planned, prior attr.Value) {
		if kit.IsSet(prior) && (planned == nil || planned.IsNull()) {
			diags.AddAttributeError(at, "Members would keep the removed value", fmt.Sprintf(
				"Removing %s changes no member. To roll it back, set it to the value that members should have. "+
					"To leave each member with what it has now, set deletion_protection = false for this apply.", at))
		}
	}
	check(path.Root("system"), plan.System, state.System)
	check(path.Root("model"), plan.Model, state.Model)
	check(path.Root("context_window_limit"), plan.ContextWindowLimit, state.ContextWindowLimit)
	if !plan.ModelSettings.IsUnknown() {
		for key, prior := range state.ModelSettings.Attributes() {
			check(path.Root("model_settings").AtName(key), plan.ModelSettings.Attributes()[key], prior)
		}
	}
	return diags
}

// planReach says which members the apply changes, and refuses those that another resource sets.
func (r *fleetResource) planReach(ctx context.Context, plan, state fleetModel, change client.FleetChange, diags *diag.Diagnostics) {
	if !kit.Known(plan.MatchTags, plan.ExcludeTags, plan.RolloutPercent) {
		diags.AddWarning("The fleet's reach is not known", "Its tags or its rollout_percent are decided during the apply, so this plan cannot say which agents it changes.")
		return
	}
	noted, _ := r.Declared.Notes.Load(surveyNote(change.ID))
	survey, _ := noted.(*client.FleetSurvey)
	edited := !plan.sameRollout(state)
	if edited {
		var err error
		if survey, err = r.Client.SurveyFleet(ctx, change); err != nil {
			diags.Append(base.Report.PlanError("list the members of fleet", plan.name(), err))
			return
		}
	}
	claim := fleetClaim{FleetSelection: change.To.FleetSelection}
	// There is none in a run that neither refreshes nor edits the fleet.
	if survey != nil {
		claim.members = survey.Members
	}
	if diags.Append(fleetClaimsOf(r.Data).claimByFleet(claim)); survey != nil && !diags.HasError() {
		diags.Append(reachWarning(plan.name(), survey, edited), refusalWarning(plan.name(), survey.Refused))
	}
}

func (r *fleetResource) planDestroy(ctx context.Context, state fleetModel, diags *diag.Diagnostics) {
	survey, err := r.Client.SurveyFleet(ctx, state.withdrawal())
	if diags.Append(base.Report.PlanError("list the members of fleet", state.name(), err)); err == nil {
		diags.Append(withdrawalWarning(state.name(), survey))
	}
}
