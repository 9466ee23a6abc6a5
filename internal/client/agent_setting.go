package client

import (
	"cmp"
	"encoding/json"
	"slices"

	"terraform-provider-letta/internal/api"
)

// setting is one thing that can be set on an agent. An agent's create and update, a fleet's comparison,
// its sign-up body and export all work from the list in settings.
type setting struct {
	// name is the argument's, with a dot for a nested one.
	name string
	// values gives the setting as comparable text, by its key. One that has no keys has the key "". One that is unset has no entry.
	values func(*AgentSpec) map[string]string
	// set is the reverse of values, for one key.
	set func(spec *AgentSpec, key, value string)
	// write lays a change over the live agent, in the body of a create or a PATCH. It is nil for a setting
	// that has requests of its own, or that travels with others.
	write func(body *agentFields, from, to *AgentSpec, live *Agent)
}

// The names of the settings that other code refers to.
const (
	SettingBuiltinTools = "builtin_tools"
	SettingTools        = "tool_ids"
	SettingBlocks       = "block_ids"
	SettingFolders      = "folder_ids"
	SettingRules        = "tool_rules"
	SettingEnv          = "env"
	SettingMetadata     = "metadata"
	SettingSystem       = "system"
	// SettingMemory says that a block with the label exists. The others describe a block whose text is managed.
	SettingMemory         = "memory"
	SettingMemoryValue    = "memory/value"
	SettingMemoryReadOnly = "memory/read_only"
)

var settings = slices.Concat([]setting{
	keptText("name", func(s *AgentSpec) *string { return &s.Name }, func(f *agentFields) **string { return &f.Name }),
	keptText(SettingSystem, func(s *AgentSpec) *string { return &s.System }, func(f *agentFields) **string { return &f.System }),
	keptText("embedding", func(s *AgentSpec) *string { return &s.Embedding }, func(f *agentFields) **string { return &f.Embedding }),
	keptText("timezone", func(s *AgentSpec) *string { return &s.Timezone }, func(f *agentFields) **string { return &f.Timezone }),
	plain("description", func(s *AgentSpec) *string { return &s.Description }, func(f *agentFields) **string { return &f.Description }),
	plain("message_buffer_autoclear", func(s *AgentSpec) *bool { return &s.MessageBufferAutoclear }, func(f *agentFields) **bool { return &f.MessageBufferAutoclear }),
	text("agent_type", func(s *AgentSpec) *string { return &s.Type }),

	text("model", func(s *AgentSpec) *string { return &s.Model }),
	text("model_endpoint", func(s *AgentSpec) *string { return &s.Endpoint }),
	encoded(api.ContextWindowSetting, func(s *AgentSpec) **int64 { return &s.Settings.ContextWindow }),
	encoded("model_settings.temperature", func(s *AgentSpec) **float64 { return &s.Settings.Temperature }),
	encoded("model_settings.max_output_tokens", func(s *AgentSpec) **int64 { return &s.Settings.MaxOutputTokens }),
	encoded("model_settings.parallel_tool_calls", func(s *AgentSpec) **bool { return &s.Settings.ParallelToolCalls }),
	encoded("model_settings.strict", func(s *AgentSpec) **bool { return &s.Settings.Strict }),
	encoded("model_settings.reasoning_effort", func(s *AgentSpec) **string { return &s.Settings.ReasoningEffort }),
	encoded("model_settings.reasoning_budget_tokens", func(s *AgentSpec) **int64 { return &s.Settings.ReasoningBudgetTokens }),
	encoded("model_settings.response_format", func(s *AgentSpec) **ResponseFormat { return &s.Settings.ResponseFormat }),
	encoded("max_files_open", func(s *AgentSpec) **int64 { return &s.MaxFilesOpen }),
	encoded("per_file_view_window_char_limit", func(s *AgentSpec) **int64 { return &s.FileViewCharLimit }),

	// Letta merges the keys of compaction_settings, so the first writes them all.
	encoded("compaction_settings.mode", func(s *AgentSpec) **string { return &s.Compaction.Mode }).
		writtenBy(func(body *agentFields, from, to *AgentSpec, live *Agent) {
			body.Compaction = to.Compaction.requestFrom(from.Compaction, live.CompactionOrDefault())
		}),
	encoded("compaction_settings.model", func(s *AgentSpec) **string { return &s.Compaction.Model }),
	encoded("compaction_settings.prompt", func(s *AgentSpec) **string { return &s.Compaction.Prompt }),
	encoded("compaction_settings.prompt_acknowledgement", func(s *AgentSpec) **bool { return &s.Compaction.PromptAcknowledgement }),
	encoded("compaction_settings.clip_chars", func(s *AgentSpec) **int64 { return &s.Compaction.ClipChars }),
	encoded("compaction_settings.sliding_window_percentage", func(s *AgentSpec) **float64 { return &s.Compaction.SlidingWindowPercentage }),

	encoded("enable_sleeptime", func(s *AgentSpec) *bool { return &s.Sleeptime.On }),
	text("sleeptime_settings.model", func(s *AgentSpec) *string { return &s.Sleeptime.Model }),
	encoded("sleeptime_settings.frequency", func(s *AgentSpec) *int64 { return &s.Sleeptime.Frequency }),

	// Letta replaces tags and metadata whole, so those carry the rest of what the agent has.
	elements("tags", func(s *AgentSpec) *[]string { return &s.Tags }).writtenBy(func(body *agentFields, from, to *AgentSpec, live *Agent) {
		if tags := api.MergeSet(from.Tags, to.Tags, live.Tags); !sameSet(live.Tags, tags) {
			body.Tags = tags
		}
	}),
	entries(SettingMetadata, func(s *AgentSpec) *map[string]string { return &s.Metadata }).writtenBy(func(body *agentFields, from, to *AgentSpec, live *Agent) {
		body.Metadata = live.Metadata.changed(from.Metadata, to.Metadata)
	}),
	entries(SettingEnv, func(s *AgentSpec) *map[string]string { return &s.Env }),

	elements(SettingBuiltinTools, func(s *AgentSpec) *[]string { return &s.BuiltinTools }),
	elements(SettingTools, func(s *AgentSpec) *[]string { return &s.ToolIDs }),
	elements(SettingBlocks, func(s *AgentSpec) *[]string { return &s.BlockIDs }),
	elements(SettingFolders, func(s *AgentSpec) *[]string { return &s.FolderIDs }),
	{name: SettingRules, values: ruleValues, set: func(s *AgentSpec, _, value string) { s.Rules = append(s.Rules, fromText[ToolRule](value)) }},
}, memorySettings)

var memorySettings = []setting{
	ofBlocks(SettingMemory, func(BlockSpec) (string, bool) { return "", true }, func(*BlockSpec, string) {}),
	ofBlocks(SettingMemoryValue, func(b BlockSpec) (string, bool) { return valueOr(b.Value, ""), b.Value != nil },
		func(b *BlockSpec, value string) { b.Value = &value }),
	ofBlocks("memory/description", func(b BlockSpec) (string, bool) {
		return valueOr(b.Description, ""), b.Value != nil && b.Description != nil
	},
		func(b *BlockSpec, value string) { b.Description = &value }),
	ofBlocks("memory/limit", func(b BlockSpec) (string, bool) { return toText(b.Limit), b.Value != nil },
		func(b *BlockSpec, value string) { b.Limit = fromText[int64](value) }),
	ofBlocks(SettingMemoryReadOnly, func(b BlockSpec) (string, bool) { return toText(true), b.Value != nil && b.ReadOnly },
		func(b *BlockSpec, value string) { b.ReadOnly = fromText[bool](value) }),
}

// SettingNames lists the settings by their arguments' names, with a dot before a nested one.
func SettingNames() (names []string) {
	for _, s := range settings {
		names = append(names, s.name)
	}
	return names
}

// Spec gives all that the agent has, in the form of a spec. Its variables are all in Env, and its blocks
// in both BlockIDs and Memory. It lacks the settings of its companion.
func (a *Agent) Spec() AgentSpec {
	compaction := a.CompactionOrDefault()
	spec := a.plainSpec()
	spec.Type, spec.Model, spec.Endpoint, spec.Settings = a.Type, a.LLMConfig.HandleOrName(), a.LLMConfig.Endpoint, a.LLMConfig.Settings()
	spec.MaxFilesOpen, spec.FileViewCharLimit, spec.Sleeptime.On = &a.MaxFilesOpen, &a.FileViewCharLimit, a.Sleeptime()
	spec.Compaction = CompactionSpec{
		Model: nonEmpty(&compaction.Model), Prompt: nonEmpty(&compaction.Prompt), Mode: &compaction.Mode, ClipChars: &compaction.ClipChars,
		PromptAcknowledgement: &compaction.PromptAcknowledgement, SlidingWindowPercentage: &compaction.SlidingWindowPercentage,
	}
	spec.Tags, spec.Metadata, spec.Env = a.Tags, a.Metadata.Text(), a.SecretValues()
	spec.BuiltinTools, spec.ToolIDs, spec.BlockIDs, spec.FolderIDs = a.BuiltinTools(), a.ToolIDs(), idsOf(a.Blocks), a.FolderIDs()
	spec.Rules = a.OwnRules(a.ToolRules)
	for _, block := range a.Blocks {
		spec.Memory.Blocks = append(spec.Memory.Blocks, MemoryBlock{ID: block.ID, BlockSpec: BlockSpec{
			Label: block.Label, Value: &block.Value, Description: &block.Description, Limit: block.Limit, ReadOnly: block.ReadOnly,
		}})
	}
	return spec
}

// plainSpec has the settings that are one field of a request each.
func (a *Agent) plainSpec() AgentSpec {
	return AgentSpec{
		Name: a.Name, System: a.System, Embedding: a.Embedding.HandleOrName(), Timezone: cmp.Or(a.Timezone, DefaultTimezone),
		Description: a.Description, MessageBufferAutoclear: a.MessageBufferAutoclear,
	}
}

// fieldsFrom gives the planned changes that the live agent lacks, for the settings that have a write.
// For a new agent, from and live are empty.
func (s AgentSpec) fieldsFrom(from AgentSpec, live *Agent) (body agentFields) {
	for _, setting := range settings {
		if setting.write != nil {
			setting.write(&body, &from, &s, live)
		}
	}
	return body
}

func (s setting) writtenBy(write func(body *agentFields, from, to *AgentSpec, live *Agent)) setting {
	s.write = write
	return s
}

// encoded is a setting that is unset at its zero value.
func encoded[T comparable](name string, of func(*AgentSpec) *T) setting {
	return scalar(name, of, toText[T], fromText[T])
}

// text is compared as it is, so that placeholders can be filled in it.
func text(name string, of func(*AgentSpec) *string) setting {
	same := func(value string) string { return value }
	return scalar(name, of, same, same)
}

func scalar[T comparable](name string, of func(*AgentSpec) *T, encode func(T) string, decode func(string) T) setting {
	return setting{
		name: name,
		values: func(spec *AgentSpec) map[string]string {
			if *of(spec) == *new(T) {
				return nil
			}
			return map[string]string{"": encode(*of(spec))}
		},
		set: func(spec *AgentSpec, _, value string) { *of(spec) = decode(value) },
	}
}

// plain is a setting that is one field of a request.
func plain[T comparable](name string, of func(*AgentSpec) *T, field func(*agentFields) **T) setting {
	return encoded(name, of).writtenBy(func(body *agentFields, from, to *AgentSpec, live *Agent) {
		*field(body) = planned(*of(from), *of(to), *of(new(live.plainSpec())))
	})
}

// keptText is plain for a text that Letta cannot clear. A change that empties it leaves it as it is.
func keptText(name string, of func(*AgentSpec) *string, field func(*agentFields) **string) setting {
	return text(name, of).writtenBy(func(body *agentFields, from, to *AgentSpec, live *Agent) {
		*field(body) = planned(*of(from), cmp.Or(*of(to), *of(from)), *of(new(live.plainSpec())))
	})
}

func elements(name string, of func(*AgentSpec) *[]string) setting {
	return setting{
		name: name,
		values: func(spec *AgentSpec) map[string]string {
			values := map[string]string{}
			for _, element := range *of(spec) {
				values[element] = ""
			}
			return values
		},
		set: func(spec *AgentSpec, key, _ string) { *of(spec) = append(*of(spec), key) },
	}
}

func entries(name string, of func(*AgentSpec) *map[string]string) setting {
	return setting{
		name:   name,
		values: func(spec *AgentSpec) map[string]string { return *of(spec) },
		set: func(spec *AgentSpec, key, value string) {
			*of(spec) = api.MergeMap(nil, map[string]string{key: value}, *of(spec))
		},
	}
}

// ofBlocks is a setting of each block in memory, by its label.
func ofBlocks(name string, get func(BlockSpec) (value string, isSet bool), set func(*BlockSpec, string)) setting {
	return setting{
		name: name,
		values: func(spec *AgentSpec) map[string]string {
			values := map[string]string{}
			for _, entry := range spec.Memory.Blocks {
				if value, isSet := get(entry.BlockSpec); isSet {
					values[entry.Label] = value
				}
			}
			return values
		},
		set: func(spec *AgentSpec, label, value string) {
			if spec.Memory.labelled(label) == nil {
				spec.Memory.Blocks = append(spec.Memory.Blocks, MemoryBlock{BlockSpec: BlockSpec{Label: label}})
			}
			set(&spec.Memory.labelled(label).BlockSpec, value)
		},
	}
}

func (m MemorySpec) labelled(label string) *MemoryBlock {
	if i := slices.IndexFunc(m.Blocks, func(entry MemoryBlock) bool { return entry.Label == label }); i >= 0 {
		return &m.Blocks[i]
	}
	return nil
}

func ruleValues(spec *AgentSpec) map[string]string {
	values := map[string]string{}
	for _, rule := range spec.Rules {
		rule.Note = ""
		value := toText(rule)
		values[digest(value)] = value
	}
	return values
}

// toText gives JSON that is the same for equal values, however the documents in them are spelt.
func toText[T any](value T) string {
	document, _ := json.Marshal(value)
	document, _ = json.Marshal(fromText[any](string(document)))
	return string(document)
}

func fromText[T any](document string) (value T) {
	_ = json.Unmarshal([]byte(document), &value)
	return value
}
