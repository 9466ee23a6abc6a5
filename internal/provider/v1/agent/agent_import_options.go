package agent

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit"
	"terraform-provider-letta/internal/provider/v1/base"
)

// An import cannot see the configuration, so it takes nothing that is left alone while unset. An ID can
// end in options that say what the configuration has, and its first plan then shows no change.
const (
	WithValue     = "?value"
	withMemory    = "memory="
	WithEndpoint  = "model_endpoint"
	WithSleeptime = "sleeptime_settings"
)

// ImportID gives, at the most, AGENT_ID?memory=LABEL,LABEL&model_endpoint&sleeptime_settings.
func ImportID(id string, labels, options []string) string {
	escaped := make([]string, len(labels))
	for i, label := range labels {
		escaped[i] = url.QueryEscape(label)
	}
	if len(labels) > 0 {
		options = append([]string{withMemory + strings.Join(escaped, ",")}, options...)
	}
	return strings.TrimSuffix(id+"?"+strings.Join(options, "&"), "?")
}

// ImportByIDOrName takes an ID with options too.
func (r *agentResource) ImportByIDOrName(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse,
	prefix string, idOf func(context.Context, string) (string, error),
) {
	id, options, found := strings.Cut(req.ID, "?")
	if !found || !kit.IsID(prefix, id) {
		r.Resource.ImportByIDOrName(ctx, req, resp, prefix, idOf)
		return
	}
	model, err := r.agentWith(ctx, id, strings.Split(options, "&"))
	if resp.Diagnostics.Append(base.Report.APIError("import agent", id, err)); err == nil {
		resp.Diagnostics.Append(kit.Save(ctx, model, &resp.State, resp.Identity)...)
	}
	if kit.IsSet(model.ModelEndpoint) {
		// The agent had this address before the configuration did.
		record := given{Endpoint: &formerEndpoint{Model: model.Model.ValueString(), URL: model.ModelEndpoint.ValueString()}}
		resp.Diagnostics.Append(record.save(ctx, resp.Private)...)
	}
}

func (r *agentResource) agentWith(ctx context.Context, id string, options []string) (agentModel, error) {
	agent, err := r.Client.Agent(ctx, id)
	if err != nil {
		return agentModel{}, err
	}
	defaults, err := r.Client.DefaultSettings(ctx, agent)
	model := importedAgent(agent, defaults)
	for _, option := range options {
		switch labels, isMemory := strings.CutPrefix(option, withMemory); {
		case err != nil:
		case isMemory:
			var memory agentMemory
			memory, err = importedMemory(agent, strings.Split(labels, ","))
			model.Memory, model.BlockIDs = memory.value(), kit.StringSet(agent.BlockIDs(memory.ids(), nil))
		case option == WithEndpoint:
			model.ModelEndpoint = kit.NullIfEmpty(agent.LLMConfig.Endpoint)
		case option == WithSleeptime:
			var own client.SleeptimeSpec
			own, err = r.Client.OwnSleeptime(ctx, agent)
			model.SleeptimeSettings = importedSleeptime(own)
		default:
			err = fmt.Errorf("the import ID has the unknown option %q. The options are %sLABEL,LABEL, %s and %s, joined by &",
				option, withMemory, WithEndpoint, WithSleeptime)
		}
	}
	return model, err
}

func importedMemory(agent *client.Agent, escapedLabels []string) (agentMemory, error) {
	memory := agentMemory{}
	for _, escaped := range escapedLabels {
		label, _ := url.QueryUnescape(escaped)
		block := agent.BlockByLabel(label)
		if block == nil {
			return nil, fmt.Errorf("it holds no block with the label %q. Take that out of the import ID, and out of memory", escaped)
		}
		memory[label] = importedEntry(block)
	}
	return memory, nil
}

func importedSleeptime(own client.SleeptimeSpec) types.Object {
	var settings *sleeptimeModel
	if own.Tuned() {
		settings = &sleeptimeModel{Model: kit.NullIfEmpty(own.Model)}
		if own.Frequency != 0 {
			settings.Frequency = types.Int64Value(own.Frequency)
		}
	}
	return kit.ValueOf[types.Object](sleeptimeSettingsAttribute().GetType(), settings)
}

// importedEntry is completed by the Read that follows. Only a text that no agent can write is the configuration's.
func importedEntry(block *client.Block) memoryEntry {
	entry := memoryEntry{ID: types.StringValue(block.ID)}
	if block.ReadOnly {
		entry.Value = types.StringValue(block.Value)
	}
	if block.Description != "" && !block.HasLettasDescription() {
		entry.Description = types.StringValue(block.Description)
	}
	return entry
}

func (r *blockResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	var ownsText bool
	req.ID, ownsText = strings.CutSuffix(req.ID, WithValue)
	if r.Resource.ImportState(ctx, req, resp); ownsText {
		// Read refreshes a value that is set.
		resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("value"), "")...)
	}
}
