package agent

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-letta/internal/api"
	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit"
)

const seenKey = "seen"

// seenAgent is what the last refresh or apply saw of the sets that the state does not hold. An
// attribute that becomes exact removes only from these, so that it spares what came after the plan.
// It is nil for a state that the first release wrote.
type seenAgent struct {
	BuiltinTools []string          `json:"builtin_tools,omitempty"`
	ToolIDs      []string          `json:"tool_ids,omitempty"`
	FolderIDs    []string          `json:"folder_ids,omitempty"`
	Rules        []client.ToolRule `json:"tool_rules,omitempty"`
	SecretKeys   []string          `json:"secret_keys,omitempty"`
	// BlockIDs has the blocks beside the agent's own, whether or not the state has them.
	BlockIDs []string `json:"block_ids,omitempty"`
}

func seenOf(ctx context.Context, private kit.PrivateState) (seen *seenAgent) {
	stored, _ := private.GetKey(ctx, seenKey)
	_ = json.Unmarshal(stored, &seen)
	return seen
}

func rememberSeen(ctx context.Context, private kit.PrivateState, state agentModel, agent *client.Agent, diags *diag.Diagnostics) {
	unlessHeld := func(held types.Set, live []string) []string {
		if !held.IsNull() {
			return nil
		}
		return slices.Sorted(slices.Values(live))
	}
	seen := seenAgent{
		BuiltinTools: unlessHeld(state.BuiltinTools, agent.BuiltinTools()),
		ToolIDs:      unlessHeld(state.ToolIDs, agent.ToolIDs()),
		FolderIDs:    unlessHeld(state.FolderIDs, agent.FolderIDs()),
		SecretKeys:   slices.Sorted(maps.Keys(agent.SecretValues())),
		BlockIDs:     slices.Sorted(slices.Values(agent.BlockIDs(memoryOf(state.Memory).ids(), nil))),
	}
	if state.ToolRules.IsNull() {
		seen.Rules = agent.OwnRules(nil)
	}
	stored, _ := json.Marshal(seen)
	diags.Append(private.SetKey(ctx, seenKey, stored)...)
}

// complete gives a change's From side what is to be removed from the sets that become exact.
func (s *seenAgent) complete(change *api.Change[client.AgentSpec]) {
	if s == nil {
		return
	}
	from, to := &change.From, &change.To
	surplus := func(from *[]string, to, seen []string) {
		if *from == nil && to != nil {
			*from = append([]string{}, api.Without(seen, to)...)
		}
	}
	surplus(&from.BuiltinTools, to.BuiltinTools, s.BuiltinTools)
	surplus(&from.ToolIDs, to.ToolIDs, s.ToolIDs)
	surplus(&from.BlockIDs, to.BlockIDs, s.BlockIDs)
	surplus(&from.FolderIDs, to.FolderIDs, s.FolderIDs)
	if from.Rules == nil && to.Rules != nil {
		from.Rules = append([]client.ToolRule{}, client.WithoutRules(s.Rules, to.Rules)...)
	}
	from.Secrets = map[string]string{}
	for _, key := range s.SecretKeys {
		from.Secrets[key] = ""
	}
	to.Memory.Displace = s.BlockIDs
}

// before gives the agent as the last refresh saw it, with the sets that the state does not hold.
func (s *seenAgent) before(state agentModel) client.AgentSpec {
	spec := state.toAPI()
	if s == nil {
		return spec
	}
	fill := func(set *[]string, seen []string) {
		if *set == nil {
			*set = append([]string{}, seen...)
		}
	}
	fill(&spec.BuiltinTools, s.BuiltinTools)
	fill(&spec.ToolIDs, s.ToolIDs)
	fill(&spec.BlockIDs, s.BlockIDs)
	fill(&spec.FolderIDs, s.FolderIDs)
	if spec.Rules == nil {
		spec.Rules = s.Rules
	}
	return spec
}
