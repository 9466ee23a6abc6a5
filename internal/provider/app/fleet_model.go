package app

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-letta/internal/appserver"
	"terraform-provider-letta/internal/provider/kit"
	"terraform-provider-letta/internal/provider/kit/fleets"
	"terraform-provider-letta/internal/rollout"
)

type fleetModel struct {
	fleets.Common
	System             types.String `tfsdk:"system"`
	Model              types.String `tfsdk:"model"`
	ModelSettings      types.Object `tfsdk:"model_settings"`
	ContextWindowLimit types.Int64  `tfsdk:"context_window_limit"`
	CompactionSettings types.Object `tfsdk:"compaction_settings"`
	Skills             types.Map    `tfsdk:"skills"`
	SkillFiles         types.Map    `tfsdk:"skill_files"`
	ModOutdated        types.Bool   `tfsdk:"mod_outdated"`
	SandboxMismatch    types.Bool   `tfsdk:"sandbox_mismatch"`
}

// fleetEntry is a memoryEntry that cannot move.
type fleetEntry struct {
	Value        types.String `tfsdk:"value"`
	InitialValue types.String `tfsdk:"initial_value"`
	Description  types.String `tfsdk:"description"`
	Limit        types.Int64  `tfsdk:"limit"`
	ReadOnly     types.Bool   `tfsdk:"read_only"`
}

// The parts of these kinds have a dot and a key after the kind.
const (
	labelKind       = "memory"
	textKind        = fleets.MemoryValue
	descriptionKind = "memory/description"
	skillKind       = "skills"
	secretKind      = "secrets_wo"
)

func partWith(kind, key string) rollout.Part { return kind + "." + key }

func (m fleetModel) memory() agentMemory {
	memory := agentMemory{}
	for label, value := range m.Memory.Elements() {
		entry := kit.ModelOf[fleetEntry](value)
		memory[label] = memoryEntry{Value: entry.Value, InitialValue: entry.InitialValue, Description: entry.Description, Limit: entry.Limit, ReadOnly: entry.ReadOnly}
	}
	return memory
}

// asAgent gives the arguments that a fleet shares with letta_app_agent.
func (m fleetModel) asAgent() agentModel {
	return agentModel{
		System: m.System, Model: m.Model, ModelSettings: m.ModelSettings, ContextWindowLimit: m.ContextWindowLimit,
		CompactionSettings: m.CompactionSettings, Tags: m.MatchTags, Memory: kit.ValueOf[types.Map](memoryAttribute().GetType(), m.memory()),
	}
}

func (m fleetModel) MemberValues() map[string]attr.Value {
	return map[string]attr.Value{
		"system": m.System, "model": m.Model, "model_settings": m.ModelSettings, "context_window_limit": m.ContextWindowLimit,
		"compaction_settings": m.CompactionSettings, labelKind: m.Memory, skillKind: m.SkillFiles,
	}
}

func (m fleetModel) Spec() rollout.Spec {
	parts := map[rollout.Part]rollout.Want{}
	for part, value := range settingParts(m.asAgent().toAPI()) {
		parts[part] = rollout.Want{Value: value, Personal: part == "system", Template: part == "system"}
	}
	if m.System.IsUnknown() {
		parts["system"] = rollout.Want{Unknown: true, Personal: true}
	}
	for label, entry := range m.memory() {
		if parts[partWith(labelKind, label)] = (rollout.Want{}); entry.Value.IsNull() {
			continue
		}
		block := appserver.AsRead(label, entry.description(), entry.text())
		parts[partWith(textKind, label)] = rollout.Want{Value: block.Text, Unknown: entry.Value.IsUnknown(), Personal: true, Template: true}
		if entry.description() != "" {
			parts[partWith(descriptionKind, label)] = rollout.Want{Value: block.Description}
		}
	}
	for file, digest := range kit.StringMapOf(m.SkillFiles) {
		// Any other file that a member has at the path is its own.
		parts[partWith(skillKind, file)] = rollout.Want{Value: digest, Added: true, Personal: true, Initial: new("")}
	}
	return rollout.Spec{Selection: m.Selection(), Parts: parts}
}

// note is the fleet's note without its record.
func (m fleetModel) note() appserver.FleetNote {
	note, memory := appserver.FleetNote{MatchTags: kit.StringsOf(m.MatchTags), ExcludeTags: kit.StringsOf(m.ExcludeTags)}, m.memory()
	note.ReadOnly = slices.DeleteFunc(memory.labels(), func(label string) bool { return !memory[label].ReadOnly.ValueBool() })
	return note
}

// settingsOf gives a pointer to each of the settings that are parts. The spec must have a Compaction.
func settingsOf(spec *appserver.AgentSpec) map[rollout.Part]any {
	return map[rollout.Part]any{
		"model": &spec.Model, "context_window_limit": &spec.Settings.ContextWindow,
		"model_settings.temperature": &spec.Settings.Temperature, "model_settings.max_output_tokens": &spec.Settings.MaxOutputTokens,
		"model_settings.reasoning_effort": &spec.Settings.ReasoningEffort,
		"compaction_settings.mode":        &spec.Compaction.Mode, "compaction_settings.prompt": &spec.Compaction.Prompt,
		"compaction_settings.clip_chars": &spec.Compaction.ClipChars, "compaction_settings.sliding_window_percentage": &spec.Compaction.SlidingWindowPercentage,
	}
}

// settingParts gives the prompt as it is, and each other setting that is set as JSON.
func settingParts(spec appserver.AgentSpec) map[rollout.Part]string {
	if spec.Compaction == nil {
		spec.Compaction = &appserver.Compaction{}
	}
	parts := map[rollout.Part]string{}
	for part, setting := range settingsOf(&spec) {
		if value, _ := json.Marshal(setting); string(value) != "null" && string(value) != `""` {
			parts[part] = string(value)
		}
	}
	if spec.System != nil {
		parts["system"] = *spec.System
	}
	return parts
}

// specOfParts is the reverse of settingParts. It skips any other part.
func specOfParts(parts map[rollout.Part]string) appserver.AgentSpec {
	spec := appserver.AgentSpec{Compaction: &appserver.Compaction{}}
	for part, setting := range settingsOf(&spec) {
		if value, set := parts[part]; set {
			_ = json.Unmarshal([]byte(value), setting)
		}
	}
	if system, set := parts["system"]; set {
		spec.System = &system
	}
	return spec
}

func agentParts(agent *appserver.Agent) map[rollout.Part]string {
	return settingParts(appserver.AgentSpec{System: &agent.System, Model: agent.Model, Settings: agent.Settings, Compaction: &agent.Compaction})
}

// scopeOf says what must be read of a member to compare these parts.
func scopeOf(parts []rollout.Part) (scope appserver.MemberScope) {
	for _, part := range slices.Compact(slices.Sorted(slices.Values(parts))) {
		switch kind, key, _ := strings.Cut(part, "."); kind {
		case labelKind:
			scope.Labels = append(scope.Labels, key)
		case textKind:
			scope.Texts = append(scope.Texts, key)
		case skillKind:
			scope.SkillFiles = append(scope.SkillFiles, key)
		case secretKind:
			scope.Secrets = true
		}
	}
	return scope
}

func memberOf(live *appserver.Member, scope appserver.MemberScope) rollout.Member {
	has := agentParts(live.Agent)
	for label := range live.Blocks {
		has[partWith(labelKind, label)] = ""
	}
	// A member that lacks the label counts as blank, so that a text which only one member has is not taken for that of all.
	for _, label := range scope.Texts {
		has[partWith(textKind, label)], has[partWith(descriptionKind, label)] = live.Blocks[label].Text, live.Blocks[label].Description
	}
	for file, digest := range live.SkillDigests {
		has[partWith(skillKind, file)] = digest
	}
	for key, value := range live.Secrets {
		has[partWith(secretKind, key)] = value
	}
	return rollout.Member{ID: live.ID, Name: live.Name, Tags: live.Tags, Has: has, Stale: live.Stale}
}
