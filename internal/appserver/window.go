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
	// Under the denial, few tools are left.
	lockedDownOverhead = 7000
	bytesPerToken      = 4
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

// ExpectDenial says that agents will have the denial of host tools before their next turn. Call it before any request.
func (c *Client) ExpectDenial() { c.expectsDenial = true }

func (c *Client) checkWindow(handle string, settings ModelSettings, promptBytes int) error {
	prompt := int64(promptBytes / bytesPerToken)
	switch {
	case c.expectsDenial:
		prompt += lockedDownOverhead
	case strings.HasPrefix(handle, "openai/") || strings.HasPrefix(handle, "openai-codex/"):
		prompt += openAIOverhead
	default:
		prompt += otherOverhead
	}
	if least := prompt + min(prompt/4, compactionReserve); settings.ContextWindow != nil && *settings.ContextWindow < least {
		return &WindowError{Window: *settings.ContextWindow, Prompt: prompt, Least: least}
	}
	return nil
}

// CheckPromptFits returns a *WindowError if the agent's prompt cannot grow by so many bytes.
func (c *Client) CheckPromptFits(ctx context.Context, agentID string, growth int) error {
	agent, err := c.Agent(ctx, agentID)
	if err != nil || growth <= 0 {
		return err
	}
	prompt, err := recompileConversation.call(ctx, c, recompileRequest{DefaultConversation, recompileBody{agentID, true}})
	if err != nil {
		return err
	}
	return c.checkWindow(agent.Model, agent.Settings, len(prompt.Text)+growth)
}
