package appserver

import (
	"context"
	"maps"
	"math"
	"slices"

	"terraform-provider-letta/internal/api"
)

// Each conversation keeps a compiled prompt. After a commit, the server mentions the new memory in
// one request to the model, and sends the old prompt from then on.

type (
	conversationSearch struct {
		Query conversationQuery `json:"query"`
	}
	conversationQuery struct {
		AgentID       string `json:"agent_id"`
		IncludeHidden bool   `json:"include_hidden"`
		Limit         int    `json:"limit"`
	}
	conversationList struct {
		Conversations []conversation `json:"conversations"`
	}
	recompileRequest struct {
		ConversationID string        `json:"conversation_id"`
		Body           recompileBody `json:"body"`
	}
	recompileBody struct {
		AgentID string `json:"agent_id"`
		DryRun  bool   `json:"dry_run"`
	}
	compiledPrompt struct {
		Text string `json:"result"`
	}
)

func (l conversationList) whole() bool { return l.Conversations != nil }

var (
	listConversations     = command[conversationSearch, conversationList]{name: "conversation_list"}
	recompileConversation = command[recompileRequest, compiledPrompt]{name: "conversation_recompile"}
)

// MayAwaitRefresh reports whether a change of a file is committed, and may not have reached the agent.
func (c *Client) MayAwaitRefresh(ctx context.Context, agentID, path string) (bool, error) {
	notes, err := c.ledger(ctx, agentID)
	return notes.AwaitingRefresh[path] != "", err
}

// RefreshFile brings a file, or its absence, to the agent. It finishes a change that was stored and got no further.
func (c *Client) RefreshFile(ctx context.Context, agentID, path string) error {
	return c.changeMemory(ctx, agentID, "Refresh "+path, func(Layout) ([]fileChange, error) { return []fileChange{{Path: path, refresh: true}}, nil })
}

// refresh brings every change that the ledger lists to the agent. Writers queue for the agent's lock
// ahead of it, so one recompile or reload serves a burst of writes.
func (c *Client) refresh(ctx context.Context, agentID string) error {
	return c.locked(ctx, agentID, func(lock *agentLock) error {
		notes, err := c.ledger(ctx, agentID)
		paths := slices.Collect(maps.Keys(notes.AwaitingRefresh))
		if err != nil || len(paths) == 0 {
			return err
		}
		if slices.ContainsFunc(paths, IsMod) {
			if err := c.reloadMods(ctx, agentID, lock); err != nil {
				return err
			}
		}
		if len(slices.DeleteFunc(paths, IsMod)) > 0 {
			if err := c.recompile(ctx, agentID, lock); err != nil {
				return err
			}
		}
		return c.runJob(ctx, agentID, job{Refreshed: notes.AwaitingRefresh})
	})
}

func (c *Client) recompile(ctx context.Context, agentID string, lock *agentLock) error {
	// One page holds them all: the order follows each last message, so paging could miss one.
	listed, err := listConversations.call(ctx, c, conversationSearch{conversationQuery{agentID, true, math.MaxInt32}})
	if err != nil {
		return err
	}
	for _, each := range append(listed.Conversations, conversation{ID: DefaultConversation}) {
		prompt, err := recompileConversation.call(ctx, c, recompileRequest{each.ID, recompileBody{AgentID: agentID}})
		if api.IgnoreNotFound(err) != nil {
			return err
		}
		lock.prompt = prompt.Text
	}
	return nil
}

func stalePrompt(agentID string, cause error) error {
	return &api.StalePromptError{AgentIDs: []string{agentID}, Err: cause}
}
