package client

import (
	"context"
	"encoding/json"
	"net/http"
	"reflect"
	"slices"

	"terraform-provider-letta/internal/api"
)

var patchTool = endpoint[toolPatch, *Tool]{method: http.MethodPatch, path: "/tools/{tool_id}", retry: api.Repeatable}

// toolPatch holds what changes. Nil means "keep".
type toolPatch struct {
	SourceCode              *string         `json:"source_code"`
	SourceType              *string         `json:"source_type"`
	Description             *string         `json:"description"`
	JSONSchema              json.RawMessage `json:"json_schema"`
	ArgsJSONSchema          json.RawMessage `json:"args_json_schema"`
	Tags                    []string        `json:"tags"`
	PipRequirements         []Requirement   `json:"pip_requirements"`
	NpmRequirements         []Requirement   `json:"npm_requirements"`
	ReturnCharLimit         *int64          `json:"return_char_limit"`
	DefaultRequiresApproval *bool           `json:"default_requires_approval"`
	// Letta takes this one for false when it is left out.
	EnableParallelExecution bool `json:"enable_parallel_execution"`
}

// patchFor lays a change over the live tool.
func patchFor(change api.Change[ToolSpec], live ToolSpec) toolPatch {
	from, to := change.From, change.To.explicit()
	patch := toolPatch{
		SourceCode:              ifChanged(live.SourceCode, api.Merge(from.SourceCode, to.SourceCode, live.SourceCode)),
		SourceType:              ifChanged(live.Language(), api.Merge(from.Language(), to.Language(), live.Language())),
		Description:             ifChanged(live.Description, api.Merge(from.Description, to.Description, live.Description)),
		JSONSchema:              changedSchema(from.JSONSchema, to.JSONSchema, live.JSONSchema),
		ArgsJSONSchema:          changedSchema(from.ArgsJSONSchema, to.ArgsJSONSchema, live.ArgsJSONSchema),
		PipRequirements:         changedRequirements(from.PipRequirements, to.PipRequirements, live.PipRequirements),
		NpmRequirements:         changedRequirements(from.NpmRequirements, to.NpmRequirements, live.NpmRequirements),
		ReturnCharLimit:         ifChanged(live.ReturnCharLimit, api.Merge(from.ReturnCharLimit, to.ReturnCharLimit, live.ReturnCharLimit)),
		DefaultRequiresApproval: ifChanged(live.DefaultRequiresApproval, api.Merge(from.DefaultRequiresApproval, to.DefaultRequiresApproval, live.DefaultRequiresApproval)),
		EnableParallelExecution: api.Merge(from.EnableParallelExecution, to.EnableParallelExecution, live.EnableParallelExecution),
	}
	if tags := api.MergeSet(from.Tags, to.Tags, live.Tags); !sameSet(tags, live.Tags) {
		patch.Tags = tags
	}
	// With either of these and no schema, Letta may derive one, and evaluate parts of the source to do so.
	if patch.JSONSchema == nil && (patch.SourceCode != nil || patch.ArgsJSONSchema != nil) {
		patch.JSONSchema = live.JSONSchema
	}
	return patch
}

func changedSchema(from, to, live json.RawMessage) json.RawMessage {
	if api.SameJSON(from, to) || api.SameJSON(to, live) {
		return nil
	}
	return to
}

func changedRequirements(from, to, live []Requirement) []Requirement {
	if merged := mergeRequirements(from, to, live); !slices.Equal(merged, live) {
		return orEmpty(merged)
	}
	return nil
}

// mergeRequirements is api.MergeSet for a list that is installed in its order.
func mergeRequirements[T comparable](from, to, live []T) []T {
	if slices.Equal(from, to) {
		return live
	}
	removedOutside, addedOutside := api.Without(from, live), api.Without(api.Without(live, from), to)
	return slices.Concat(api.Without(to, removedOutside), addedOutside)
}

// UpdateTool changes or renames a tool in place. The agents that hold it keep their rules for it.
// With offModal, a tool that is on Modal is written even if nothing else changes.
func (c *Client) UpdateTool(ctx context.Context, id string, change api.Change[ToolSpec], offModal bool) error {
	live, err := c.tools.fresh(ctx, id)
	if err != nil {
		return err
	}
	patch := patchFor(change, live.ToolSpec)
	if reflect.DeepEqual(patch, toolPatch{EnableParallelExecution: live.EnableParallelExecution}) && (!offModal || !live.Metadata.OnModal()) {
		return nil
	}
	next := AttachedTool{ID: id, Name: live.Name, DefaultRequiresApproval: valueOr(patch.DefaultRequiresApproval, live.DefaultRequiresApproval)}
	if patch.JSONSchema != nil {
		if next.Name, err = nameIn(patch.JSONSchema); err != nil {
			return err
		}
	}
	update := func() error {
		return c.movingApprovals(ctx, live.attached(), next, func() error {
			defer c.toolWritten(id)
			_, err := patchTool.call(ctx, c, patch, id)
			return err
		})
	}
	if next.Name != live.Name {
		return c.toolNames().claim(ctx, next.Name, func() error { return c.movingRules(ctx, id, live.Name, next.Name, update) })
	}
	return update()
}
