package agent

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-letta/internal/api"
	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit"
	"terraform-provider-letta/internal/rollout"
)

// fleetModel holds the fleet as it was last applied. A refresh changes no argument: members differ
// each in its own way, and out_of_date counts them.
type fleetModel struct {
	ID                 types.String   `tfsdk:"id"`
	MatchTags          types.Set      `tfsdk:"match_tags"`
	ExcludeTags        types.Set      `tfsdk:"exclude_tags"`
	CanaryTags         types.Set      `tfsdk:"canary_tags"`
	RolloutPercent     types.Int64    `tfsdk:"rollout_percent"`
	Placeholders       types.Set      `tfsdk:"placeholders"`
	System             types.String   `tfsdk:"system"`
	Model              types.String   `tfsdk:"model"`
	ModelEndpoint      types.String   `tfsdk:"model_endpoint"`
	Embedding          types.String   `tfsdk:"embedding"`
	ContextWindowLimit types.Int64    `tfsdk:"context_window_limit"`
	ModelSettings      types.Object   `tfsdk:"model_settings"`
	CompactionSettings types.Object   `tfsdk:"compaction_settings"`
	BuiltinTools       types.Set      `tfsdk:"builtin_tools"`
	ToolIDs            types.Set      `tfsdk:"tool_ids"`
	BlockIDs           types.Set      `tfsdk:"block_ids"`
	FolderIDs          types.Set      `tfsdk:"folder_ids"`
	ToolRules          types.List     `tfsdk:"tool_rules"`
	Metadata           types.Map      `tfsdk:"metadata"`
	Env                types.Map      `tfsdk:"env"`
	Secrets            types.Map      `tfsdk:"secrets_wo"`
	SecretsVersion     types.Int64    `tfsdk:"secrets_wo_version"`
	SecretsRevision    types.Int64    `tfsdk:"secrets_revision"`
	Memory             types.Map      `tfsdk:"memory"`
	DeletionProtection types.Bool     `tfsdk:"deletion_protection"`
	Timeouts           timeouts.Value `tfsdk:"timeouts"`
	OutOfDate          types.Int64    `tfsdk:"out_of_date"`
	Behind             types.Int64    `tfsdk:"behind"`
	CanaryIDs          types.List     `tfsdk:"canary_ids"`
	CreateBody         types.String   `tfsdk:"create_body"`
	SandboxMismatch    types.Bool     `tfsdk:"sandbox_mismatch"`
}

type fleetMemoryEntry struct {
	blockText
	Description types.String `tfsdk:"description"`
}

// asAgent gives the arguments that a fleet shares with letta_agent, but for memory and the secrets.
func (m fleetModel) asAgent() agentModel {
	return agentModel{
		System: m.System, Model: m.Model, ModelEndpoint: m.ModelEndpoint, Embedding: m.Embedding,
		ContextWindowLimit: m.ContextWindowLimit, ModelSettings: m.ModelSettings, CompactionSettings: m.CompactionSettings,
		BuiltinTools: m.BuiltinTools, ToolIDs: m.ToolIDs, BlockIDs: m.BlockIDs, FolderIDs: m.FolderIDs,
		ToolRules: m.ToolRules, Metadata: m.Metadata, Env: m.Env,
	}
}

// memberValues has the arguments that members get, but for the secrets.
func (m fleetModel) memberValues() map[string]attr.Value {
	return map[string]attr.Value{
		"system": m.System, "model": m.Model, "model_endpoint": m.ModelEndpoint, "embedding": m.Embedding,
		"context_window_limit": m.ContextWindowLimit, "model_settings": m.ModelSettings, "compaction_settings": m.CompactionSettings,
		"builtin_tools": m.BuiltinTools, "tool_ids": m.ToolIDs, "block_ids": m.BlockIDs, "folder_ids": m.FolderIDs,
		"tool_rules": m.ToolRules, "metadata": m.Metadata, "env": m.Env, "memory": m.Memory,
	}
}

// memoryEntry has only null attributes for a label that is not there.
func (m fleetModel) memoryEntry(label string) fleetMemoryEntry {
	if value, found := m.Memory.Elements()[label]; found {
		return kit.ModelOf[fleetMemoryEntry](value)
	}
	return fleetMemoryEntry{}
}

// member gives what each member should have, with its placeholders unfilled. It leaves out what is not known yet.
func (m fleetModel) member() client.AgentSpec {
	spec := m.asAgent().toAPI()
	if !kit.Known(m.ToolRules.Elements()...) {
		spec.Rules = nil
	}
	for _, label := range slices.Sorted(maps.Keys(m.Memory.Elements())) {
		entry := m.memoryEntry(label)
		block := entry.toAPI(label)
		block.Description = kit.PointerTo[string](entry.Description)
		spec.Memory.Blocks = append(spec.Memory.Blocks, client.MemoryBlock{BlockSpec: block})
	}
	return spec
}

// signUp is member with the tags that make one.
func (m fleetModel) signUp() client.AgentSpec {
	spec := m.member()
	spec.Tags = kit.StringsOf(m.MatchTags)
	return spec
}

func (m fleetModel) selection() rollout.Selection {
	return rollout.Selection{
		MatchTags: kit.StringsOf(m.MatchTags), ExcludeTags: kit.StringsOf(m.ExcludeTags),
		CanaryTags: kit.StringsOf(m.CanaryTags), Percent: m.RolloutPercent.ValueInt64(),
	}
}

// spec says how each of the member's parts behaves in a rollout.
func (m fleetModel) spec(secrets fleetSecrets) rollout.Spec {
	spec := rollout.Spec{Selection: m.selection(), Placeholders: kit.StringsOf(m.Placeholders), Parts: map[rollout.Part]rollout.Want{}}
	for part, value := range m.member().Parts() {
		want := rollout.Want{Value: value}
		switch name, _ := client.SplitPart(part); name {
		case client.SettingSystem, client.SettingMemoryValue:
			want.Personal, want.Template = true, true
		case client.SettingMetadata, client.SettingEnv:
			want.Added, want.Personal = true, true
		case client.SettingRules:
			want.Added, want.Gate = true, client.SpecOf(map[string]string{part: value}).Rules[0].Type == client.RuleRequiresApproval
		case client.SettingBuiltinTools, client.SettingTools, client.SettingBlocks, client.SettingFolders, client.SettingMemoryReadOnly:
			want.Added = true
		}
		spec.Parts[part] = want
	}
	for key, value := range secrets {
		spec.Parts[client.PartOf(client.SettingEnv, key)] = rollout.Want{
			Value: value.ValueString(), Unknown: !kit.IsSet(value), Added: true, Personal: true, Secret: true,
		}
	}
	if m.System.IsUnknown() {
		spec.Parts[client.SettingSystem] = rollout.Want{Unknown: true, Personal: true, Template: true}
	}
	for label := range m.Memory.Elements() {
		switch entry := m.memoryEntry(label); {
		case entry.Value.IsUnknown():
			spec.Parts[client.PartOf(client.SettingMemoryValue, label)] = rollout.Want{Unknown: true, Personal: true, Template: true}
		case entry.agentOwned() && entry.ReadOnly.ValueBool():
			spec.Tolerated = append(spec.Tolerated, client.PartOf(client.SettingMemoryReadOnly, label))
		}
	}
	return spec
}

// changeFrom gives the rollout from the state to this plan. For a create, the state is the zero model.
func (m fleetModel) changeFrom(state fleetModel, secrets plannedSecrets) rollout.Change {
	change := rollout.Change{
		Change:    api.Change[rollout.Spec]{From: state.spec(secrets.From), To: m.spec(secrets.To)},
		Protected: m.DeletionProtection.ValueBool(), WritesSecrets: secrets.Write,
	}
	for label := range state.Memory.Elements() {
		part := client.PartOf(client.SettingMemoryValue, label)
		prior := state.memoryEntry(label)
		if want, managed := change.To.Parts[part]; managed && prior.agentOwned() {
			want.Initial = new(prior.InitialValue.ValueString())
			change.To.Parts[part] = want
		}
	}
	for field, value := range m.memberValues() {
		if !kit.Known(value) && (field != "memory" || m.memoryUndecided()) {
			change.Undecided = append(change.Undecided, field)
		}
	}
	if secrets.Write && !kit.Known(slices.Collect(maps.Values(secrets.To.values()))...) {
		change.Undecided = append(change.Undecided, client.SettingEnv)
	}
	slices.Sort(change.Undecided)
	return change
}

// memoryUndecided is false for an unknown initial_value: only its label decides who lacks such a block.
func (m fleetModel) memoryUndecided() bool {
	for label, value := range m.Memory.Elements() {
		if entry := m.memoryEntry(label); value.IsUnknown() || (!entry.agentOwned() && !kit.Known(value)) {
			return true
		}
	}
	return m.Memory.IsUnknown()
}

// journalKey is the fleet's ID. Until it has one, the key is the same in every attempt to create the fleet,
// so that one finds what another has left.
func (m fleetModel) journalKey(state fleetModel) string {
	if state.ID.IsNull() {
		return "fleet-" + m.selection().Key()
	}
	return state.ID.ValueString()
}

// sameSignUp reports whether all that create_body is made from is as the state has it.
func (m fleetModel) sameSignUp(state fleetModel) bool {
	return !state.ID.IsNull() && m.MatchTags.Equal(state.MatchTags) && maps.EqualFunc(m.memberValues(), state.memberValues(), attr.Value.Equal)
}

func (m fleetModel) sameRollout(state fleetModel) bool {
	return m.sameSignUp(state) && m.ExcludeTags.Equal(state.ExcludeTags) && m.CanaryTags.Equal(state.CanaryTags) &&
		m.RolloutPercent.Equal(state.RolloutPercent) && m.Placeholders.Equal(state.Placeholders)
}

// standing fills in what the plan left for the rollout to tell.
func (m fleetModel) standing(survey *rollout.Survey) fleetModel {
	if m.Behind.IsUnknown() {
		m.Behind = types.Int64Value(int64(survey.Behind))
	}
	if m.CanaryIDs.IsUnknown() {
		m.CanaryIDs = kit.StringList(survey.CanaryIDs)
	}
	return m
}

// refreshed only lowers behind and shortens canary_ids, so that a sign-up changes neither.
func (m fleetModel) refreshed(survey *rollout.Survey) fleetModel {
	m.OutOfDate = types.Int64Value(int64(len(survey.Changing)))
	if m.Behind.IsNull() {
		m.Behind, m.CanaryIDs = types.Int64Unknown(), types.ListUnknown(types.StringType)
		return m.standing(survey)
	}
	m.Behind = types.Int64Value(min(m.Behind.ValueInt64(), int64(survey.Behind)))
	m.CanaryIDs = kit.StringList(slices.DeleteFunc(kit.StringsOf(m.CanaryIDs), func(id string) bool {
		_, stays := survey.Members[id]
		return !stays
	}))
	return m
}

// name is for messages.
func (m fleetModel) name() string {
	return kit.SomeOf(kit.StringsOf(m.MatchTags))
}
