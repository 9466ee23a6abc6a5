package client

import (
	"maps"
	"slices"
	"strings"

	"terraform-provider-letta/internal/api"
)

// A part is one value of a setting, as text. Code that compares many agents works on parts, and so needs to know no setting.

// PartOf names one value of a setting: the setting, and its key after a dot if it has keys.
func PartOf(setting, key string) string {
	if key == "" {
		return setting
	}
	return setting + "." + key
}

// SplitPart is the reverse of PartOf.
func SplitPart(part string) (name, key string) {
	found, key := settingOf(part)
	return found.name, key
}

// settingOf gives a setting that does nothing for a part that this release does not know.
func settingOf(part string) (_ setting, key string) {
	for _, s := range settings {
		if rest, found := strings.CutPrefix(part, s.name); found && (rest == "" || rest[0] == '.') {
			return s, strings.TrimPrefix(rest, ".")
		}
	}
	return setting{set: func(*AgentSpec, string, string) {}}, ""
}

// Parts gives all that is set in the spec, but for its Secrets, as text that is equal for equal values.
func (s AgentSpec) Parts() map[string]string {
	parts := map[string]string{}
	for _, setting := range settings {
		for key, value := range setting.values(&s) {
			parts[PartOf(setting.name, key)] = value
		}
	}
	return parts
}

// SpecOf is the reverse of Parts.
func SpecOf(parts map[string]string) (spec AgentSpec) {
	spec.setParts(parts)
	return spec
}

func (s *AgentSpec) setParts(parts map[string]string) {
	for _, part := range slices.Sorted(maps.Keys(parts)) {
		found, key := settingOf(part)
		found.set(s, key, parts[part])
	}
}

// travelsWith gives the group of settings that Letta resets together, or "" for a part that stands alone.
func travelsWith(part string) string {
	switch field, _, _ := strings.Cut(part, "."); field {
	case "model", "model_endpoint", "model_settings", api.ContextWindowSetting:
		return "model"
	case "compaction_settings":
		return field
	}
	return ""
}

// ChangesFor gives the updates, in order, that give the agent some of the wanted spec's parts and take
// others from it. They leave it all else.
func (a *Agent) ChangesFor(wanted AgentSpec, give map[string]string, take []string) []AgentChange {
	has, given, taken := a.Spec().Parts(), map[string]string{}, map[string]string{}
	maps.Copy(given, give)
	// The settings that are right go along: one that is at its default would follow a new model's, or a new mode's.
	for part, value := range wanted.Parts() {
		for other := range give {
			if travelsWith(part) != "" && travelsWith(part) == travelsWith(other) && has[part] == value {
				given[part] = value
			}
		}
	}
	for _, part := range take {
		taken[part] = has[part]
	}
	from, to := SpecOf(taken), SpecOf(given)
	// In a change, a nil set would stand for all that the agent has.
	neitherNil(&from.BuiltinTools, &to.BuiltinTools)
	neitherNil(&from.ToolIDs, &to.ToolIDs)
	neitherNil(&from.BlockIDs, &to.BlockIDs)
	neitherNil(&from.FolderIDs, &to.FolderIDs)
	neitherNil(&from.Rules, &to.Rules)
	from.Memory, to.Memory = MemorySpec{}, a.memoryChange(wanted.Memory, give, take)

	change := AgentChange{From: from, To: to}
	if len(from.BlockIDs) == 0 || len(to.Memory.Blocks) == 0 {
		return []AgentChange{change}
	}
	// A label must be free before a block is made for it, or the shared block that has it would be adopted.
	return []AgentChange{{From: AgentSpec{BlockIDs: from.BlockIDs}, To: AgentSpec{BlockIDs: []string{}}}, change}
}

func neitherNil[T any](a, b *[]T) {
	if *a != nil || *b != nil {
		*a, *b = orEmpty(*a), orEmpty(*b)
	}
}

// memoryChange makes the wanted blocks that are given whole, and changes the agent's other blocks part by part.
func (a *Agent) memoryChange(wanted MemorySpec, give map[string]string, take []string) (memory MemorySpec) {
	live, next := a.Spec(), a.Spec()
	next.setParts(give)
	for _, part := range take {
		if name, label := SplitPart(part); name == SettingMemoryReadOnly {
			next.Memory.labelled(label).ReadOnly = false
		}
	}
	for _, entry := range next.Memory.Blocks {
		if _, isNew := give[PartOf(SettingMemory, entry.Label)]; isNew {
			block := wanted.labelled(entry.Label).BlockSpec
			block.Value = entry.Value
			if _, managed := give[PartOf(SettingMemoryValue, entry.Label)]; !managed {
				block.Value = nil
			}
			memory.Blocks = append(memory.Blocks, MemoryBlock{BlockSpec: block})
		} else if prior := live.Memory.labelled(entry.Label); prior != nil && entry.changesPrompt(prior.BlockSpec) {
			entry.Prior = &prior.BlockSpec
			memory.Blocks = append(memory.Blocks, entry)
		}
	}
	return memory
}
