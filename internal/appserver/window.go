package appserver

import (
	"context"
	"fmt"
	"strings"
)

// The server adds its own tools and skills to every request, and counts four characters as a token.
// These are its counts for an empty agent of each family, rounded up.
const (
	openAIOverhead = 16_500
	otherOverhead  = 20_500
	bytesPerToken  = 4
	// The server compacts a conversation that leaves less than this, or a fifth of the window, free.
	compactionReserve = 16_384
)

// WindowError says that the prompt leaves no room in the context window. Every turn then fails, or
// throws the conversation away.
type WindowError struct {
	Window, Prompt int64
	// Least is the smallest window that has any room.
	Least int64
}

func (e *WindowError) Error() string {
	return fmt.Sprintf("the prompt, with Letta Code's own tools, takes about %d tokens and needs a context window of at least %d, not %d", e.Prompt, e.Least, e.Window)
}

func checkWindow(handle string, settings ModelSettings, promptBytes int) error {
	prompt := int64(otherOverhead + promptBytes/bytesPerToken)
	if strings.HasPrefix(handle, "openai/") || strings.HasPrefix(handle, "openai-codex/") {
		prompt -= otherOverhead - openAIOverhead
	}
	if least := prompt + min(prompt/4, compactionReserve); settings.ContextWindow != nil && *settings.ContextWindow < least {
		return &WindowError{Window: *settings.ContextWindow, Prompt: prompt, Least: least}
	}
	return nil
}

// CheckPromptFits returns a *WindowError if the memory that this client has written outgrows the window.
func (c *Client) CheckPromptFits(ctx context.Context, agentID string) error {
	return c.locked(ctx, agentID, func(lock *agentLock) error {
		if lock.prompt == "" {
			return nil
		}
		agent, err := c.Agent(ctx, agentID)
		if err != nil {
			return err
		}
		return checkWindow(agent.Model, agent.Settings, len(lock.prompt))
	})
}
