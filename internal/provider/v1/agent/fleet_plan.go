package agent

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit"
	"terraform-provider-letta/internal/provider/v1/base"
	"terraform-provider-letta/internal/rollout"
)

// plannedKey marks, in private state, a fleet that has been planned.
const plannedKey = "planned"

// fleetPlan is the three sides of one plan, and the rollout between them.
type fleetPlan struct {
	config, plan, state fleetModel
	secrets             plannedSecrets
	change              rollout.Change
	// refresh is nil in a run that has not read the fleet.
	refresh *fleetRefresh
}

func (r *fleetResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if !fleetProtection.Plan(ctx, req, resp) {
		if req.Plan.Raw.IsNull() && !resp.Diagnostics.HasError() {
			var state fleetModel
			resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
			planWithdrawal(ctx, state.name(), r.withdrawal(ctx, state, req.Private), &resp.Diagnostics)
		}
		return
	}
	config, plan, state := kit.ModelsOf[fleetModel](ctx, req, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	p := r.newPlan(ctx, config, plan, state, req.Private)

	var survey *rollout.Survey
	// The second plan of a replacement must not clash with the first.
	if !req.State.Raw.IsNull() || !kit.HasMarker(ctx, req.Private, plannedKey) {
		if r.checkChanges(ctx, p, &resp.Diagnostics); !resp.Diagnostics.HasError() {
			survey = r.planReach(ctx, p, &resp.Diagnostics)
		}
	}
	differing := p.secrets.differingKeys(survey)
	writesSecrets := p.secrets.Write && (len(differing) > 0 || !config.SecretsVersion.IsNull())
	resp.Diagnostics.Append(p.secrets.warnings(differing)...)
	resp.Diagnostics.Append(kit.SetMarker(ctx, resp.Private, plannedKey, true)...)
	resp.Diagnostics.Append(kit.SetMarker(ctx, resp.Private, secretsAttribute, writesSecrets)...)
	resp.Diagnostics.Append(store(ctx, resp.Private, plannedSecretKeysKey, p.secrets.To.keys())...)

	plan.CreateBody = r.plannedBody(ctx, plan, state)
	plan.SecretsRevision, plan.Behind, plan.CanaryIDs = state.SecretsRevision, state.Behind, state.CanaryIDs
	if req.State.Raw.IsNull() {
		plan.CanaryIDs = types.ListNull(types.StringType)
	}
	resp.Diagnostics.Append(resp.Plan.Set(ctx, plan)...)
	if writesSecrets || p.secrets.changesKeys() || config.Secrets.IsUnknown() || !resp.Plan.Raw.Equal(req.State.Raw) {
		resp.Diagnostics.Append(resp.Plan.Set(ctx, plan.updating(len(p.secrets.From)+len(p.secrets.To) > 0 || config.Secrets.IsUnknown()))...)
	}
}

func (r *fleetResource) newPlan(ctx context.Context, config, plan, state fleetModel, private kit.PrivateState) fleetPlan {
	p := fleetPlan{config: config, plan: plan, state: state}
	// A replacement is planned a second time, with no state and the first plan's private data.
	if state.ID.IsNull() {
		p.secrets = r.secretsOfPlan(config, state, nil)
		p.change = plan.changeFrom(state, p.secrets)
		return p
	}
	noted, _ := r.Declared.Notes.Load(refreshNote(state.ID.ValueString()))
	p.refresh, _ = noted.(*fleetRefresh)
	p.secrets = r.secretsOfPlan(config, state, storedAs[[]string](ctx, private, secretKeysKey))
	if p.refresh == nil && config.SecretsVersion.IsNull() && r.wereAsConfigured(state, p.secrets.To, storedAs[map[string]string](ctx, private, secretFingerprintsKey)) {
		p.secrets.Write = false
	}
	p.change = plan.changeFrom(state, p.secrets)
	p.change.Drift = storedAs[rollout.Drift](ctx, private, driftKey)
	return p
}

// updating plans the attributes that tell of an apply. Who is in a canary is known only then, since agents sign up meanwhile.
func (m fleetModel) updating(hasSecrets bool) fleetModel {
	m.Behind, m.CanaryIDs = types.Int64Unknown(), types.ListUnknown(types.StringType)
	if m.RolloutPercent.ValueInt64() == rollout.Everyone {
		m.Behind, m.CanaryIDs = types.Int64Value(0), kit.StringList(nil)
	}
	if hasSecrets {
		m.SecretsRevision = types.Int64Unknown()
	}
	return m
}

// plannedBody is unknown while a value or the model is. checkChanges reports a model that cannot be had.
func (r *fleetResource) plannedBody(ctx context.Context, plan, state fleetModel) types.String {
	if plan.sameSignUp(state) {
		return state.CreateBody
	}
	if kit.Known(plan.MatchTags) && kit.Known(slices.Collect(maps.Values(plan.memberValues()))...) {
		if body, err := r.Client.SignUpBody(ctx, plan.signUp()); err == nil {
			return types.StringValue(body)
		}
	}
	return types.StringUnknown()
}

// planReach says which members the apply changes, and refuses what would harm one. The survey is nil if there is none to be had.
func (r *fleetResource) planReach(ctx context.Context, p fleetPlan, diags *diag.Diagnostics) *rollout.Survey {
	plan, name := p.plan, p.plan.name()
	if !kit.Known(plan.MatchTags, plan.ExcludeTags, plan.CanaryTags, plan.RolloutPercent, plan.Placeholders) {
		diags.Append(unknownReach(p.state.ID.IsNull()))
		return nil
	}
	edited := !plan.sameRollout(p.state) || p.secrets.changesKeys()
	survey, err := r.surveyOf(ctx, p, edited)
	if diags.Append(base.Report.PlanError("list the members of fleet", name, err)); err != nil {
		return nil
	}
	if diags.Append(fleetsOf(r.Data).claimByFleet(claimOf(p.change.To.Selection, survey))); survey == nil || diags.HasError() {
		return nil
	}
	for _, part := range slices.Sorted(maps.Keys(survey.HeldOutside)) {
		if setting, id := client.SplitPart(part); setting == client.SettingTools || setting == client.SettingBlocks || setting == client.SettingFolders {
			diags.Append(r.Declared.HoldOutsideCanary(id, name))
		}
	}
	diags.Append(erasureError(name, survey.Erasure), strandingError(name, survey.Refused))
	if !diags.HasError() {
		diags.Append(reachWarning(name, survey, edited), refusalWarning(name, survey.Refused), leftAloneWarning(name, survey), keepingWarning(name, survey))
	}
	return survey
}

// surveyOf lists the members only if this run's refresh cannot tell. It is nil for a plan that has nothing to do, and no refresh.
func (r *fleetResource) surveyOf(ctx context.Context, p fleetPlan, edited bool) (*rollout.Survey, error) {
	server := newFleetServer(r.Data, p.plan.journalKey(p.state), p.change, p.plan.member())
	switch found := p.refresh; {
	case found != nil && !edited && p.secrets.Write:
		survey, err := server.survey(ctx, func(yield func(rollout.Member, error) bool) {
			for _, member := range found.members {
				if !yield(member, nil) {
					return
				}
			}
		})
		if err == nil {
			survey.Refused = found.survey.Refused
		}
		return survey, err
	case found != nil && !edited:
		return found.survey, nil
	case edited || p.secrets.Write || p.state.OutOfDate.ValueInt64() > 0 || p.change.To.Percent < rollout.Everyone:
		return server.survey(ctx, server.Agents(ctx))
	}
	return nil, nil
}

func planWithdrawal(ctx context.Context, name string, server *fleetServer, diags *diag.Diagnostics) {
	survey, err := server.survey(ctx, server.Agents(ctx))
	if diags.Append(base.Report.PlanError("list the members of fleet", name, err)); err == nil {
		diags.Append(withdrawalWarning(name, survey), refusalWarning(name, survey.Refused), keepingWarning(name, survey))
	}
}
