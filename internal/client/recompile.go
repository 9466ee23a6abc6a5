package client

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"sync"

	"terraform-provider-letta/internal/api"
)

// Letta compiles an agent's prompt once, and each conversation keeps a copy. After a change to the
// system text, rules, time zone, blocks or files, GET looks right and the model gets the old prompt.

var (
	recompileAgent        = endpoint[none, none]{method: http.MethodPost, path: "/agents/{agent_id}/recompile", retry: api.Repeatable}
	recompileConversation = endpoint[none, none]{method: http.MethodPost, path: "/conversations/{conversation_id}/recompile", retry: api.Repeatable}
	listConversations     = endpoint[none, []reference]{method: http.MethodGet, path: "/conversations/", retry: api.Repeatable}
)

// reference is an object of which only the ID matters.
type reference struct {
	ID string `json:"id"`
}

func (r reference) ObjectID() string { return r.ID }

// Recompile rebuilds the prompts of agents and their conversations. Any error is a *StalePromptError.
func (c *Client) Recompile(ctx context.Context, agentIDs ...string) error {
	var mu sync.Mutex
	var stale []string
	err := forEach(slices.Compact(slices.Sorted(slices.Values(agentIDs))), func(id string) error {
		err := c.joined(ctx, &c.recompilesDue, id, func() error { return api.IgnoreNotFound(c.recompile(ctx, id)) })
		if err != nil {
			mu.Lock()
			defer mu.Unlock()
			stale = append(stale, id)
		}
		return err
	})
	if err != nil {
		return &api.StalePromptError{AgentIDs: stale, Err: err}
	}
	return nil
}

// recompileAfter follows a write that may have taken effect even if it failed.
func (c *Client) recompileAfter(ctx context.Context, writeErr error, agentIDs ...string) error {
	staleErr := c.Recompile(ctx, agentIDs...)
	if staleErr == nil {
		return writeErr
	}
	return errors.Join(writeErr, staleErr)
}

func (c *Client) recompile(ctx context.Context, agentID string) error {
	if _, err := recompileAgent.call(ctx, c, none{}, agentID); err != nil {
		return err
	}
	for conversation, err := range pagesOf(c, listConversations, url.Values{"agent_id": {agentID}}).all(ctx) {
		if err != nil {
			return err
		}
		// A 400 means that the conversation has no copy of the prompt yet.
		_, err := recompileConversation.call(ctx, c, none{}, conversation.ID)
		if api.IgnoreNotFound(err) != nil && !hasStatus(err, http.StatusBadRequest) {
			return err
		}
	}
	return nil
}
