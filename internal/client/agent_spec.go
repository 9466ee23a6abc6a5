package client

import (
	"context"
	"errors"
	"fmt"
)

// AgentSpec is what an agent should be.
type AgentSpec struct {
	// Name, System, Type and Embedding are left to the server when they are empty.
	Name      string
	System    string
	Type      string
	Embedding string

	Description            string
	Model                  string
	Settings               ModelSettings
	Compaction             CompactionSpec
	Tags                   []string
	Metadata               map[string]string
	Timezone               string
	MessageBufferAutoclear bool
	EnableSleeptime        bool
	// The file limits follow the context window when they are nil.
	MaxFilesOpen      *int64
	FileViewCharLimit *int64

	Memory MemorySpec

	// These are exact, unless they are nil: then the agent keeps what it has.
	BuiltinTools []string
	ToolIDs      []string
	BlockIDs     []string
	FolderIDs    []string
	Rules        []ToolRule
	Secrets      map[string]string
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

// checkAgentSpec refuses, before any write, what Letta would drop silently or fail half-way through.
// It returns the spec's model. For a new agent, live is empty.
func (c *Client) checkAgentSpec(ctx context.Context, spec AgentSpec, live *Agent) (model Model, err error) {
	if spec.Model == live.LLMConfig.HandleOrName() {
		model, err = c.modelOf(ctx, live)
	} else {
		model, err = c.Model(ctx, spec.Model)
	}
	if err != nil {
		return model, err
	}
	if err := model.Check(spec.Settings); err != nil {
		return model, err
	}
	if spec.Embedding != "" && spec.Embedding != live.Embedding.HandleOrName() {
		if _, err := c.Embedding(ctx, spec.Embedding); err != nil {
			return model, err
		}
	}
	if handle := valueOr(spec.Compaction.Model, ""); handle != "" && handle != live.CompactionOrDefault().Model {
		if _, err := c.Model(ctx, handle); err != nil {
			return model, err
		}
	}
	if spec.EnableSleeptime && spec.Embedding == "" && live.Embedding == nil {
		return model, errors.New("sleeptime needs an embedding model; set `embedding`")
	}
	return model, c.CheckLabels(ctx, spec.Memory.Blocks, spec.BlockIDs, live)
}

// checkNotBuiltin refuses a built-in tool, which would never read back among the tool IDs.
func checkNotBuiltin(tool *Tool) error {
	if tool.Type.Builtin() {
		return fmt.Errorf("%s is the built-in tool %q; take it out of tool_ids, and name it in builtin_tools", tool.ID, tool.Name)
	}
	return nil
}
