// Package fleets is the Terraform side of a fleet, for both servers: its common arguments, its plan and its apply.
package fleets

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-letta/internal/api"
	"terraform-provider-letta/internal/provider/kit"
	"terraform-provider-letta/internal/rollout"
)

// Common is embedded in a fleet's model, which holds the fleet as it was last applied. A refresh changes
// no argument: members differ each in its own way, and out_of_date counts them.
type Common struct {
	ID                 types.String   `tfsdk:"id"`
	MatchTags          types.Set      `tfsdk:"match_tags"`
	ExcludeTags        types.Set      `tfsdk:"exclude_tags"`
	CanaryTags         types.Set      `tfsdk:"canary_tags"`
	RolloutPercent     types.Int64    `tfsdk:"rollout_percent"`
	Memory             types.Map      `tfsdk:"memory"`
	Secrets            types.Map      `tfsdk:"secrets_wo"`
	SecretsVersion     types.Int64    `tfsdk:"secrets_wo_version"`
	SecretsRevision    types.Int64    `tfsdk:"secrets_revision"`
	DeletionProtection types.Bool     `tfsdk:"deletion_protection"`
	Timeouts           timeouts.Value `tfsdk:"timeouts"`
	OutOfDate          types.Int64    `tfsdk:"out_of_date"`
	Behind             types.Int64    `tfsdk:"behind"`
	CanaryIDs          types.List     `tfsdk:"canary_ids"`
	CreateBody         types.String   `tfsdk:"create_body"`
}

// Model is a pointer to a struct that embeds Common.
type Model[M any] interface {
	*M
	Shared() *Common
	KnowsReach() bool
	// MemberValues has the arguments that members get, but for the secrets. Each key is the field of its parts.
	MemberValues() map[string]attr.Value
	// Spec says what members should have, but for the secrets. It leaves out what is not known yet.
	Spec() rollout.Spec
}

// MemoryValue is the field and the kind of the part that holds a label's text. A dot and the label follow.
const MemoryValue = "memory/value"

func (c *Common) Shared() *Common { return c }

// Name is for messages.
func (c Common) Name() string {
	return kit.SomeOf(kit.StringsOf(c.MatchTags))
}

func (c Common) Selection() rollout.Selection {
	return rollout.Selection{
		MatchTags: kit.StringsOf(c.MatchTags), ExcludeTags: kit.StringsOf(c.ExcludeTags),
		CanaryTags: kit.StringsOf(c.CanaryTags), Percent: c.RolloutPercent.ValueInt64(),
	}
}

// KnowsReach reports whether the arguments that say whom a rollout reaches are known.
func (c Common) KnowsReach() bool {
	return kit.Known(c.MatchTags, c.ExcludeTags, c.CanaryTags, c.RolloutPercent)
}

func (c Common) validateTags(diags *diag.Diagnostics) {
	among := func(tags, others []string) []string { return api.Without(tags, api.Without(tags, others)) }
	selection := c.Selection()
	for _, tag := range among(selection.ExcludeTags, selection.MatchTags) {
		diags.AddAttributeError(path.Root("exclude_tags"), "No agent can be a member",
			fmt.Sprintf("The tag %q is in both match_tags and exclude_tags. Remove it from one.", tag))
	}
	for _, tag := range among(selection.CanaryTags, selection.ExcludeTags) {
		diags.AddAttributeError(path.Root("canary_tags"), "No member can have this tag",
			fmt.Sprintf("The tag %q is in both canary_tags and exclude_tags. Remove it from one.", tag))
	}
	for _, tag := range among(selection.CanaryTags, selection.MatchTags) {
		diags.AddAttributeError(path.Root("canary_tags"), "Every member would be a canary",
			fmt.Sprintf("The tag %q is in match_tags, so all members have it. Use a tag that only a few have.", tag))
	}
}

// text is null on both sides for a label that the fleet lacks.
func (c Common) text(label string) kit.OwnedText {
	entry, _ := c.Memory.Elements()[label].(types.Object)
	value, _ := entry.Attributes()["value"].(types.String)
	initial, _ := entry.Attributes()["initial_value"].(types.String)
	return kit.OwnedText{Value: value, Initial: initial}
}

// memoryUndecided is false for an unknown initial_value: only its label decides who lacks such a block.
func (c Common) memoryUndecided() bool {
	for label, entry := range c.Memory.Elements() {
		if entry.IsUnknown() || (!c.text(label).Value.IsNull() && !kit.Known(entry)) {
			return true
		}
	}
	return c.Memory.IsUnknown()
}

// recordKey is the fleet's ID. Until it has one, the key is the same in every attempt to create the fleet,
// so that one finds what another has left.
func (c Common) recordKey(state Common) string {
	if state.ID.IsNull() {
		return "fleet-" + c.Selection().Key()
	}
	return state.ID.ValueString()
}

// updating plans the attributes that tell of an apply. Who is in a canary is known only then, since agents sign up meanwhile.
func (c *Common) updating(hasSecrets bool) {
	c.Behind, c.CanaryIDs = types.Int64Unknown(), types.ListUnknown(types.StringType)
	if c.RolloutPercent.ValueInt64() == rollout.Everyone {
		c.Behind, c.CanaryIDs = types.Int64Value(0), kit.StringList(nil)
	}
	if hasSecrets {
		c.SecretsRevision = types.Int64Unknown()
	}
}

// settle fills in what the plan left for the rollout to tell.
func (c *Common) settle(survey *rollout.Survey) {
	if c.Behind.IsUnknown() {
		c.Behind = types.Int64Value(int64(survey.Behind))
	}
	if c.CanaryIDs.IsUnknown() {
		c.CanaryIDs = kit.StringList(survey.CanaryIDs)
	}
}

// refresh only lowers behind and shortens canary_ids, so that a sign-up changes neither.
func (c *Common) refresh(survey *rollout.Survey) {
	c.OutOfDate = types.Int64Value(int64(len(survey.Changing)))
	if c.Behind.IsNull() {
		c.Behind, c.CanaryIDs = types.Int64Value(int64(survey.Behind)), kit.StringList(survey.CanaryIDs)
		return
	}
	c.Behind = types.Int64Value(min(c.Behind.ValueInt64(), int64(survey.Behind)))
	c.CanaryIDs = kit.StringList(slices.DeleteFunc(kit.StringsOf(c.CanaryIDs), func(id string) bool {
		_, stays := survey.Members[id]
		return !stays
	}))
}

// spec adds the secrets to the model's own.
func (l Lifecycle[M, P]) spec(m P, secrets secretValues) rollout.Spec {
	spec := m.Spec()
	for key, value := range secrets {
		spec.Parts[l.secretPart(key)] = rollout.Want{Value: value.ValueString(), Unknown: !kit.IsSet(value), Added: true, Personal: true, Secret: true}
	}
	return spec
}

// change gives the rollout from the state to the plan. For a create, the state is the zero model.
func (l Lifecycle[M, P]) change(plan, state P, secrets plannedSecrets) rollout.Change {
	change := rollout.Change{
		Change:    api.Change[rollout.Spec]{From: l.spec(state, secrets.From), To: l.spec(plan, secrets.To)},
		Protected: plan.Shared().DeletionProtection.ValueBool(), WritesSecrets: secrets.Write,
	}
	for label := range state.Shared().Memory.Elements() {
		part, prior := MemoryValue+"."+label, state.Shared().text(label)
		if want, managed := change.To.Parts[part]; managed && prior.Value.IsNull() {
			want.Initial = new(prior.Initial.ValueString())
			change.To.Parts[part] = want
		}
	}
	for field, value := range plan.MemberValues() {
		if !kit.Known(value) && (field != "memory" || plan.Shared().memoryUndecided()) {
			change.Undecided = append(change.Undecided, field)
		}
	}
	if secrets.Write && !secrets.To.known() {
		change.Undecided = append(change.Undecided, l.SecretsField)
	}
	slices.Sort(change.Undecided)
	return change
}

// sameSignUp reports whether all that create_body is made from is as the state has it.
func sameSignUp[M any, P Model[M]](plan, state P) bool {
	return !state.Shared().ID.IsNull() && plan.Shared().MatchTags.Equal(state.Shared().MatchTags) &&
		maps.EqualFunc(plan.MemberValues(), state.MemberValues(), attr.Value.Equal)
}

func sameRollout[M any, P Model[M]](plan, state P) bool {
	planned, prior := plan.Shared(), state.Shared()
	return sameSignUp(plan, state) && planned.ExcludeTags.Equal(prior.ExcludeTags) && planned.CanaryTags.Equal(prior.CanaryTags) &&
		planned.RolloutPercent.Equal(prior.RolloutPercent) && slices.Equal(plan.Spec().Placeholders, state.Spec().Placeholders)
}

// checkUnsetValues refuses the removal of a value that members would keep, as after a git revert.
// The fleet does not know what each member had before.
func checkUnsetValues[M any, P Model[M]](plan, state P) (diags diag.Diagnostics) {
	if !plan.Shared().DeletionProtection.ValueBool() {
		return nil
	}
	check := func(at path.Path, planned, prior attr.Value) {
		if kit.IsSet(prior) && (planned == nil || planned.IsNull()) {
			diags.AddAttributeError(at, "Members would keep the removed value", fmt.Sprintf(
				"Removing %s changes no member. To roll it back, set it to the value that members should have. "+
					"To leave each member with what it has now, set deletion_protection = false for this apply.", at))
		}
	}
	planned, priors := plan.MemberValues(), state.MemberValues()
	for _, name := range slices.Sorted(maps.Keys(priors)) {
		switch prior := priors[name].(type) {
		case types.String, types.Int64:
			check(path.Root(name), planned[name], prior)
		case types.Object:
			if settings, _ := planned[name].(types.Object); !settings.IsUnknown() {
				for key, value := range prior.Attributes() {
					check(path.Root(name).AtName(key), settings.Attributes()[key], value)
				}
			}
		}
	}
	if plan.Shared().memoryUndecided() {
		return diags
	}
	for label := range state.Shared().Memory.Elements() {
		check(path.Root("memory").AtMapKey(label).AtName("value"), plan.Shared().text(label).Value, state.Shared().text(label).Value)
	}
	return diags
}
