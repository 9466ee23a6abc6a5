package agent

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit"
	"terraform-provider-letta/internal/provider/kit/fleets"
	"terraform-provider-letta/internal/rollout"
)

type fleetModel struct {
	fleets.Common
	Placeholders       types.Set    `tfsdk:"placeholders"`
	System             types.String `tfsdk:"system"`
	Model              types.String `tfsdk:"model"`
	ModelEndpoint      types.String `tfsdk:"model_endpoint"`
	Embedding          types.String `tfsdk:"embedding"`
	ContextWindowLimit types.Int64  `tfsdk:"context_window_limit"`
	ModelSettings      types.Object `tfsdk:"model_settings"`
	CompactionSettings types.Object `tfsdk:"compaction_settings"`
	BuiltinTools       types.Set    `tfsdk:"builtin_tools"`
	ToolIDs            types.Set    `tfsdk:"tool_ids"`
	BlockIDs           types.Set    `tfsdk:"block_ids"`
	FolderIDs          types.Set    `tfsdk:"folder_ids"`
	ToolRules          types.List   `tfsdk:"tool_rules"`
	Metadata           types.Map    `tfsdk:"metadata"`
	Env                types.Map    `tfsdk:"env"`
	SandboxMismatch    types.Bool   `tfsdk:"sandbox_mismatch"`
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

func (m fleetModel) MemberValues() map[string]attr.Value {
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

func (m fleetModel) KnowsReach() bool {
	return m.Common.KnowsReach() && kit.Known(m.Placeholders)
}

// Spec says how each of the member's parts behaves in a rollout.
func (m fleetModel) Spec() rollout.Spec {
	spec := rollout.Spec{Selection: m.Selection(), Placeholders: kit.StringsOf(m.Placeholders), Parts: map[rollout.Part]rollout.Want{}}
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
