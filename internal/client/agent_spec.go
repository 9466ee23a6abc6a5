package client

import (
	"context"
	"fmt"
	"regexp"

	"terraform-provider-letta/internal/api"
)

// AgentSpec is what an agent should be, or one side of a change to it.
type AgentSpec struct {
	// Name, System, Type, Embedding and Endpoint are left to the server when they are empty.
	// A change that empties Endpoint restores the address that the server lists for the model.
	Name      string
	System    string
	Type      string
	Embedding string
	Endpoint  string

	Description            string
	Model                  string
	Settings               ModelSettings
	Compaction             CompactionSpec
	Tags                   []string
	Metadata               map[string]string
	Timezone               string
	MessageBufferAutoclear bool
	Sleeptime              SleeptimeSpec
	// The file limits follow the context window when they are nil.
	MaxFilesOpen      *int64
	FileViewCharLimit *int64
	// Env holds the variables that are no secret. Letta keeps them with the secrets.
	Env map[string]string

	Memory MemorySpec

	// These are left alone when they are nil. On the From side of a change, nil stands for whatever
	// the agent has. Only the keys of From's secrets count, and all of To's are written.
	BuiltinTools []string
	ToolIDs      []string
	BlockIDs     []string
	FolderIDs    []string
	Rules        []ToolRule
	Secrets      map[string]string
}

// AgentChange is an update of an agent. What its two sides agree on is neither written nor checked.
type AgentChange = api.Change[AgentSpec]

// members gives what a change removes from one of the agent's sets and adds to it, as far as that
// is still to do.
func members(from, to, live []string) (remove, add []string) {
	if to == nil {
		return nil, nil
	}
	if from == nil {
		from = live
	}
	merged := api.MergeSet(from, to, live)
	return api.Without(live, merged), api.Without(merged, live)
}

// DefaultFileLimits gives the file limits that Letta chooses for a context window.
func DefaultFileLimits(window int64) (maxFilesOpen, viewCharLimit int64) {
	switch {
	case window <= 8_000:
		return 3, 5_000
	case window <= 32_000:
		return 5, 15_000
	case window <= 128_000:
		return 10, 25_000
	case window <= 200_000:
		return 10, 40_000
	default:
		return 15, 40_000
	}
}

// checkAgentChange refuses, before any write, what Letta would drop silently or fail half-way through.
// For a new agent, live is empty.
func (c *Client) checkAgentChange(ctx context.Context, from, to AgentSpec, live *Agent) error {
	if to.Embedding != "" && to.Embedding != from.Embedding && to.Embedding != live.Embedding.HandleOrName() {
		if _, err := c.Embedding(ctx, to.Embedding); err != nil {
			return err
		}
	}
	for _, handle := range []string{
		api.Merge(valueOr(from.Compaction.Model, ""), valueOr(to.Compaction.Model, ""), ""), api.Merge(from.Sleeptime.Model, to.Sleeptime.Model, ""),
	} {
		if handle != "" && handle != live.CompactionOrDefault().Model {
			if _, err := c.Model(ctx, handle); err != nil {
				return err
			}
		}
	}
	if to.Sleeptime.On && !from.Sleeptime.On && to.Embedding == "" && live.Embedding == nil {
		return ErrSleeptimeNeedsEmbedding
	}
	if err := live.CheckKeepsSecrets(from, to); err != nil {
		return err
	}
	if err := c.CheckRulesKeepTools(ctx, AgentChange{From: from, To: to}, live); err != nil {
		return err
	}
	return c.CheckBlocks(ctx, from, to, live)
}

var agentName = regexp.MustCompile(`^[\p{L}\p{N}_ '-]+$`)

// ValidAgentName reports whether Letta can create and export an agent of that name. A PATCH takes any.
func ValidAgentName(name string) bool {
	return agentName.MatchString(name)
}

// AgentTypes lists the loops that an agent can run.
func AgentTypes() []string {
	return []string{
		DefaultAgentType, "memgpt_agent", "memgpt_v2_agent", "react_agent", WorkflowAgentType,
		"split_thread_agent", "sleeptime_agent", "voice_convo_agent", "voice_sleeptime_agent",
	}
}

// TypeTraits says what sets one type of agent apart.
type TypeTraits struct {
	// NeedsSystem is set when Letta has no prompt for the type.
	NeedsSystem    bool
	NeedsSleeptime bool
	// Autoclears is the default for forgetting the messages after each run.
	Autoclears bool
	// NoFrequency is set when the companion runs by the length of the conversation.
	NoFrequency bool
}

// TraitsOfType gives the traits of a type of agent.
func TraitsOfType(agentType string) TypeTraits {
	voice := agentType == "voice_convo_agent"
	return TypeTraits{NeedsSystem: agentType == "split_thread_agent", NeedsSleeptime: voice, NoFrequency: voice, Autoclears: agentType == WorkflowAgentType}
}

// BuiltinToolError refuses a built-in tool among the tool IDs, where it would never read back.
type BuiltinToolError struct{ ID, Name string }

func (e *BuiltinToolError) Error() string {
	return fmt.Sprintf("%s is the built-in tool %q", e.ID, e.Name)
}
