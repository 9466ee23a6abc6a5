package agent

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit"
	"terraform-provider-letta/internal/provider/kit/fleets"
	"terraform-provider-letta/internal/rollout"
)

// FleetState gives the state of a letta_fleet that holds its members to the spec, for export. It leaves
// unset the model's settings that have their defaults.
func FleetState(ctx context.Context, selection rollout.Selection, spec client.AgentSpec, defaults client.ModelSettings) (tftypes.Value, error) {
	var described resource.SchemaResponse
	new(fleetResource).Schema(ctx, resource.SchemaRequest{}, &described)
	return fleets.State(ctx, described.Schema, selection, func(m *fleetModel) { m.holdTo(spec, defaults) })
}

func (m *fleetModel) holdTo(spec client.AgentSpec, defaults client.ModelSettings) {
	m.System, m.Model = kit.NullIfEmpty(spec.System), kit.NullIfEmpty(spec.Model)
	m.ModelEndpoint, m.Embedding = kit.NullIfEmpty(spec.Endpoint), kit.NullIfEmpty(spec.Embedding)
	m.ContextWindowLimit = types.Int64PointerValue(kit.Reported(m.ContextWindowLimit, spec.Settings.ContextWindow, defaults.ContextWindow))
	m.ModelSettings = settingsFromAPI(m.ModelSettings, spec.Settings, defaults)
	m.CompactionSettings = compactionFromAPI(m.CompactionSettings, spec.Compaction.OverDefaults())
	m.BuiltinTools, m.ToolIDs = kit.StringSet(spec.BuiltinTools), kit.StringSet(spec.ToolIDs)
	m.BlockIDs, m.FolderIDs = kit.StringSet(spec.BlockIDs), kit.StringSet(spec.FolderIDs)
	if len(spec.Rules) > 0 {
		m.ToolRules = rulesFromAPI(m.ToolRules, spec.Rules)
	}
	entries := map[string]fleetMemoryEntry{}
	for _, block := range spec.Memory.Blocks {
		entry := fleetMemoryEntry{Description: types.StringPointerValue(block.Description)}
		if entry.Value = types.StringPointerValue(block.Value); block.Limit > 0 {
			entry.Limit = types.Int64Value(block.Limit)
		}
		entries[block.Label] = entry
	}
	if len(entries) > 0 {
		m.Memory = kit.ValueOf[types.Map](fleetMemoryAttribute().GetType(), entries)
	}
}
