package client

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"terraform-provider-letta/internal/api"
)

var patchAgent = endpoint[agentFields, *Agent]{method: http.MethodPatch, path: "/agents/{agent_id}", retry: api.Repeatable}

// agentFields is what both a create and a PATCH take. It has no tool, block or folder IDs: a PATCH
// of those wipes concurrent attaches, skips approval rules, and links folders without their files.
type agentFields struct {
	modelRequest
	Name                   *string           `json:"name,omitempty"`
	Description            *string           `json:"description,omitempty"`
	System                 *string           `json:"system,omitempty"`
	Embedding              *string           `json:"embedding,omitempty"`
	Compaction             compactionRequest `json:"compaction_settings,omitzero"`
	Tags                   []string          `json:"tags,omitzero"`
	Metadata               Metadata          `json:"metadata,omitzero"`
	Timezone               *string           `json:"timezone,omitempty"`
	MessageBufferAutoclear *bool             `json:"message_buffer_autoclear,omitempty"`
	MaxFilesOpen           *int64            `json:"max_files_open,omitempty"`
	FileViewCharLimit      *int64            `json:"per_file_view_window_char_limit,omitempty"`
	EnableSleeptime        *bool             `json:"enable_sleeptime,omitempty"`
	ToolRules              []ToolRule        `json:"tool_rules,omitzero"`
	Secrets                map[string]string `json:"secrets,omitzero"`
}

func (f agentFields) secrets() []string { return slices.Collect(maps.Values(f.Secrets)) }

// fieldChanges gives the planned changes that the live agent lacks. Letta replaces secrets whole,
// so those carry the rest of what it has.
func (u *agentUpdate) fieldChanges() agentFields {
	from, to, live := u.from, u.to, u.live
	changes := to.fieldsFrom(from, live)
	changes.modelRequest, changes.Secrets = u.model.requestFrom(live.LLMConfig), u.changedSecrets()
	maxFiles, viewChars := DefaultFileLimits(live.LLMConfig.ContextWindow)
	oldMaxFiles, oldViewChars := DefaultFileLimits(u.first.LLMConfig.ContextWindow)
	// A limit that was at its default follows a new window.
	limit := func(from, to *int64, first, oldDefault, live, newDefault int64) *int64 {
		if api.Same(from, to) && oldDefault == newDefault {
			return nil
		}
		return ifChanged(live, valueOr(api.MergeOptional(from, to, cmp.Or(ifChanged(oldDefault, first), from)), newDefault))
	}
	changes.MaxFilesOpen = limit(from.MaxFilesOpen, to.MaxFilesOpen, u.first.MaxFilesOpen, oldMaxFiles, live.MaxFilesOpen, maxFiles)
	changes.FileViewCharLimit = limit(from.FileViewCharLimit, to.FileViewCharLimit, u.first.FileViewCharLimit, oldViewChars, live.FileViewCharLimit, viewChars)
	return changes
}

func (u *agentUpdate) changedSecrets() map[string]string {
	live := u.live.SecretValues()
	merged := api.MergeMap(u.from.Env, u.to.Env, live)
	if u.to.Secrets != nil {
		maps.DeleteFunc(merged, func(key, _ string) bool {
			_, seen := u.from.Secrets[key]
			_, plain := u.to.Env[key]
			return !plain && (seen || u.from.Secrets == nil)
		})
		maps.Copy(merged, u.to.Secrets)
	}
	if maps.Equal(merged, live) {
		return nil
	}
	if u.live.HidesSecrets() {
		maps.Copy(merged, u.to.Env)
	}
	return merged
}

func (f agentFields) withRules(live *Agent, removed, added []ToolRule) agentFields {
	f.ToolRules = live.changedRules(removed, added)
	if _, listed := live.Metadata[declaredApprovalsKey]; listed && f.ToolRules != nil {
		if f.Metadata == nil {
			f.Metadata = maps.Clone(live.Metadata)
		}
		delete(f.Metadata, declaredApprovalsKey)
	}
	return f
}

func (f agentFields) changesPrompt(live *Agent) bool {
	return f.System != nil || f.Timezone != nil ||
		(f.ToolRules != nil && !samePromptRules(f.ToolRules, live.ToolRules)) ||
		(f.Tags != nil && HasGitMemory(f.Tags) != HasGitMemory(live.Tags)) ||
		// The prompt shows the open files, within limits that can follow the window.
		(len(live.Folders) > 0 && (f.MaxFilesOpen != nil || f.FileViewCharLimit != nil || f.ContextWindow != nil || f.Config != nil)) ||
		// Memory is laid out for the model's provider.
		(f.Model != "" && f.Settings.ProviderType != live.LLMConfig.traits().providerType)
}

// patchUntil patches until nothing is left to change. Some values need a second round: a new compaction
// mode overwrites the prompt sent with it, and file limits follow a new window. Another writer can undo any.
func (u *agentUpdate) patchUntil(ctx context.Context, remaining func() agentFields) error {
	for round := 0; ; round++ {
		changes := remaining()
		if reflect.ValueOf(changes).IsZero() {
			return nil
		}
		if round == maxRepairs {
			return fmt.Errorf("the server accepted these values and stored others, or another writer keeps undoing them: %s", changes.names())
		}
		if changes.changesPrompt(u.live) {
			if err := u.beforePromptChange(ctx); err != nil {
				return err
			}
		}
		if err := u.patch(ctx, changes); err != nil {
			return err
		}
		// These cannot be read back: a server may hide secrets, and refills a cleared prompt or model.
		u.to.Secrets, u.from.Env = nil, u.to.Env
		u.from.Compaction = u.from.Compaction.withoutCleared(u.to.Compaction)
		// The answer shows what this write stored, and not what a writer that had read before it saves after it.
		if round > 0 || changes.ToolRules != nil {
			if err := cmp.Or(pauseForRivals(ctx, round), u.reread(ctx)); err != nil {
				return err
			}
		}
	}
}

func (u *agentUpdate) patch(ctx context.Context, changes agentFields) error {
	live, err := patchAgent.call(ctx, u.client, changes, u.live.ID)
	if u.client.agents.drop(u.live.ID); err == nil {
		u.live = live
	}
	return err
}

func (f agentFields) names() string {
	var fields map[string]json.RawMessage
	encoded, _ := json.Marshal(f)
	_ = json.Unmarshal(encoded, &fields)
	return strings.Join(slices.Sorted(maps.Keys(fields)), ", ")
}

func nonEmpty(text *string) *string {
	if valueOr(text, "") == "" {
		return nil
	}
	return text
}
