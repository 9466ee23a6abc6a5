package agent

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-letta/internal/api"
	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit"
)

const givenKey = "given"

// given records, in private state, what applies have given the agent through arguments that have no default.
// Removing such an argument undoes that and nothing more. The record is empty after an import.
type given struct {
	// System has the prompt from before the argument was set. It is empty for Letta's own.
	System *string `json:"system,omitempty"`
	// BuiltinTools has the tools from before the argument was set.
	BuiltinTools *formerTools `json:"builtin_tools,omitempty"`
	// Endpoint has the address from before the argument was set.
	Endpoint *formerEndpoint `json:"model_endpoint,omitempty"`
	// Links has the IDs that the agent did not hold already, by attribute.
	Links map[string][]string `json:"links,omitempty"`
	// Rules has the rules that the agent did not hold already.
	Rules []client.ToolRule `json:"tool_rules,omitempty"`
	// SecretKeys names the secrets whose values came from the configuration.
	SecretKeys []string `json:"secret_keys,omitempty"`
	// EnvKeys names the variables that an unfinished update may have added. After it, the state has them.
	EnvKeys []string `json:"env_keys,omitempty"`
	// HeldBlocks has the blocks in memory that the agent held before memory listed them.
	HeldBlocks []string `json:"held_blocks,omitempty"`
}

// formerTools has nil names for Letta's own choice.
type formerTools struct {
	Names []string `json:"names"`
}

// formerEndpoint has no URL for the address that the server lists for the model.
type formerEndpoint struct {
	Model string `json:"model,omitempty"`
	URL   string `json:"url,omitempty"`
}

func givenOf(ctx context.Context, private kit.PrivateState) (record given) {
	stored, _ := private.GetKey(ctx, givenKey)
	_ = json.Unmarshal(stored, &record)
	return record
}

func (g *given) save(ctx context.Context, private kit.PrivateState) diag.Diagnostics {
	stored, _ := json.Marshal(g)
	if string(stored) == "{}" {
		stored = nil
	}
	return private.SetKey(ctx, givenKey, stored)
}

// idSets has the attributes that list links by ID.
func (m *agentModel) idSets() map[string]*types.Set {
	return map[string]*types.Set{"tool_ids": &m.ToolIDs, "block_ids": &m.BlockIDs, "folder_ids": &m.FolderIDs}
}

// add records what a change gives. had is the agent before it, and is empty for a new one.
func (g *given) add(config agentModel, had client.AgentSpec) {
	if !config.System.IsNull() && g.System == nil && config.System.ValueString() != had.System {
		g.System = &had.System
	}
	if !config.BuiltinTools.IsNull() && g.BuiltinTools == nil && (had.BuiltinTools == nil || !config.BuiltinTools.Equal(kit.StringSet(had.BuiltinTools))) {
		g.BuiltinTools = &formerTools{Names: had.BuiltinTools}
	}
	held := map[string][]string{"tool_ids": had.ToolIDs, "block_ids": had.BlockIDs, "folder_ids": had.FolderIDs}
	for attribute, set := range config.idSets() {
		if added := api.Without(kit.StringsOf(*set), slices.Concat(held[attribute], g.Links[attribute])); len(added) > 0 {
			if g.Links == nil {
				g.Links = map[string][]string{}
			}
			g.Links[attribute] = append(g.Links[attribute], added...)
		}
	}
	g.Rules = append(g.Rules, client.WithoutRules(rulesToAPI(config.ToolRules), slices.Concat(had.Rules, g.Rules))...)
}

// undo plans the removal of what was given through the arguments that are now unset. Letta's own
// prompt and tools are unknown until the apply asks for them.
func (g *given) undo(config, plan agentModel) agentModel {
	if config.System.IsNull() && g.System != nil {
		if plan.System = types.StringValue(*g.System); *g.System == "" {
			plan.System = types.StringUnknown()
		}
	}
	if config.BuiltinTools.IsNull() && g.BuiltinTools != nil {
		if plan.BuiltinTools = kit.StringSet(g.BuiltinTools.Names); g.BuiltinTools.Names == nil {
			plan.BuiltinTools = types.SetUnknown(types.StringType)
		}
	}
	for attribute, set := range plan.idSets() {
		if config.idSets()[attribute].IsNull() && len(g.Links[attribute]) > 0 {
			*set = kit.StringSet(api.Without(kit.StringsOf(*set), g.Links[attribute]))
		}
	}
	if config.ToolRules.IsNull() && len(g.Rules) > 0 {
		plan.ToolRules = rulesFromAPI(plan.ToolRules, client.WithoutRules(rulesToAPI(plan.ToolRules), g.Rules))
	}
	return plan
}

// forgetUnset follows an update, which has undone what the unset arguments gave. An update is handed the
// configuration as written, so this also lets go of an unset argument that is in ignore_changes.
func (g *given) forgetUnset(config agentModel) {
	g.EnvKeys = nil
	if config.System.IsNull() {
		g.System = nil
	}
	if config.BuiltinTools.IsNull() {
		g.BuiltinTools = nil
	}
	if config.ModelEndpoint.IsNull() {
		g.Endpoint = nil
	}
	if config.ToolRules.IsNull() {
		g.Rules = nil
	}
	for attribute, set := range config.idSets() {
		if set.IsNull() {
			delete(g.Links, attribute)
		}
	}
}

// track has a refresh read what an update gave before it failed. The state may have null there.
func (g *given) track(state agentModel) agentModel {
	for attribute, set := range state.idSets() {
		if set.IsNull() && len(g.Links[attribute]) > 0 {
			*set = kit.StringSet(nil)
		}
	}
	if state.BuiltinTools.IsNull() && g.BuiltinTools != nil {
		state.BuiltinTools = kit.StringSet(nil)
	}
	if state.ToolRules.IsNull() && len(g.Rules) > 0 {
		state.ToolRules = rulesValue([]toolRuleModel{})
	}
	if state.ModelEndpoint.IsNull() && g.Endpoint != nil {
		state.ModelEndpoint = types.StringValue("")
	}
	for _, key := range g.EnvKeys {
		state.Env = kit.StringMap(api.MergeMap(nil, map[string]string{key: ""}, kit.StringMapOf(state.Env)))
	}
	return state
}

// forgetUndone drops what the agent no longer has. Otherwise the same link or rule would be removed if
// someone else added it later.
func (g *given) forgetUndone(state agentModel, agent *client.Agent) {
	if g.System != nil && *g.System == agent.System {
		g.System = nil
	}
	if g.BuiltinTools != nil && g.BuiltinTools.Names != nil && state.BuiltinTools.Equal(kit.StringSet(g.BuiltinTools.Names)) {
		g.BuiltinTools = nil
	}
	for attribute, set := range state.idSets() {
		if ids := among(g.Links[attribute], kit.StringsOf(*set)); len(ids) > 0 {
			g.Links[attribute] = ids
		} else {
			delete(g.Links, attribute)
		}
	}
	g.Rules = client.WithoutRules(g.Rules, client.WithoutRules(g.Rules, rulesToAPI(state.ToolRules)))
	secrets := agent.SecretValues()
	g.SecretKeys = slices.DeleteFunc(g.SecretKeys, func(key string) bool {
		_, held := secrets[key]
		return !held
	})
	g.HeldBlocks = slices.DeleteFunc(among(g.HeldBlocks, memoryOf(state.Memory).ids()), func(id string) bool { return agent.BlockByID(id) == nil })
}

func among(values, others []string) []string {
	return api.Without(values, api.Without(values, others))
}
