package client

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"sync"

	"terraform-provider-letta/internal/api"

	"golang.org/x/sync/errgroup"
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

// recompilesAtOnce bounds the whole run's recompiles. It is as many as Terraform works on resources.
const recompilesAtOnce = 10

// Recompile follows a write that needs no note, because the next apply would repeat it. It waits for the agents'
// turns in flight, and rebuilds their prompts and those of their conversations. Any error holds an *api.StalePromptError.
func (c *Client) Recompile(ctx context.Context, agentIDs ...string) error {
	journal := c.unstoredJournal()
	return cmp.Or(journal.Add(ctx, Work{WorkRecompile: agentIDs}), journal.Finish(ctx))
}

// recompileAll tries every agent, and gives those that failed, with the first error.
func (c *Client) recompileAll(ctx context.Context, agentIDs []string) (stale []string, err error) {
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(recompilesAtOnce)
	for _, id := range agentIDs {
		group.Go(func() error {
			err := c.joined(ctx, &c.recompilesDue, id, func() error { return api.IgnoreMissing(c.recompile(ctx, id), id) })
			if err != nil {
				mu.Lock()
				defer mu.Unlock()
				stale = append(stale, id)
			}
			return err
		})
	}
	err = group.Wait()
	return stale, err
}

func (c *Client) recompile(ctx context.Context, agentID string) error {
	if err := c.recompiling.Acquire(ctx, 1); err != nil {
		return err
	}
	defer c.recompiling.Release(1)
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
