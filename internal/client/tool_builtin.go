package client

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// ToolType says where a tool comes from.
type ToolType string

const (
	toolTypeCustom = "custom"
	toolTypeMCP    = "external_mcp"
	toolTypeFiles  = "letta_files_core"
)

// Custom reports whether the tool is defined by its source.
func (t ToolType) Custom() bool { return t == toolTypeCustom }

// Builtin reports whether the tool is Letta's own.
func (t ToolType) Builtin() bool { return t != toolTypeCustom && t != toolTypeMCP }

// FileToolNames are the built-in tools that Letta attaches and detaches with an agent's folders.
func FileToolNames() []string {
	return []string{"grep_files", "open_files", "semantic_search_files"}
}

// BuiltinToolNames are the other built-in tools. V1 gets no more releases, so the list is final.
func BuiltinToolNames() []string {
	return []string{
		"archival_memory_insert", "archival_memory_search", "conversation_search", "core_memory_append",
		"core_memory_replace", "fetch_webpage", "finish_rethinking_memory", "memory", "memory_apply_patch",
		"memory_finish_edits", "memory_insert", "memory_replace", "memory_rethink", "rethink_user_memory",
		"run_code", "run_code_with_tools", "search_memory", "send_message",
		"send_message_to_agent_and_wait_for_reply", "send_message_to_agent_async",
		"send_message_to_agents_matching_tags", "store_memories", "web_search",
	}
}

// IsMultiAgentTool reports whether a built-in tool runs in the sandbox, where it imports the letta package.
func IsMultiAgentTool(name string) bool {
	return strings.HasPrefix(name, "send_message_to_agent") && IsBuiltinToolName(name)
}

// IsBuiltinToolName reports whether Letta keeps the name for a tool of its own.
func IsBuiltinToolName(name string) bool {
	return slices.Contains(BuiltinToolNames(), name) || slices.Contains(FileToolNames(), name)
}

// ErrNoBuiltinTool is followed by the name that the server lacks.
var ErrNoBuiltinTool = errors.New("this server has no built-in tool")

func (c *Client) builtinToolID(ctx context.Context, name string) (string, error) {
	tools, err := c.builtinTools.get(ctx, c.toolPages(url.Values{"return_only_letta_tools": {"true"}}).collect)
	if err != nil {
		return "", err
	}
	for _, tool := range tools {
		if tool.Name == name {
			return tool.ID, nil
		}
	}
	return "", fmt.Errorf("%w %q", ErrNoBuiltinTool, name)
}
