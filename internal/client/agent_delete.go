package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"terraform-provider-letta/internal/api"
)

var deleteAgent = endpoint[none, none]{method: http.MethodDelete, path: "/agents/{agent_id}", retry: api.Repeatable}

// DeleteAgent deletes an agent with its messages, its companion, and those of its own blocks that no
// other agent holds. Letta itself leaves every block behind.
func (c *Client) DeleteAgent(ctx context.Context, id string, ownBlocks []string) error {
	if strings.HasPrefix(id, api.UnconfirmedPrefix) {
		return c.undoCreate(ctx, parseAgentAttempt(id))
	}
	err := c.writeAgent(ctx, id, func(live *Agent) error {
		if err := live.CheckLeadsNoGroup(); err != nil {
			return err
		}
		// Once the agent is gone, only a note brings a later run back for its blocks.
		if err := c.Journal(id).Add(ctx, Work{WorkDeleteBlocks: ownBlocks}); err != nil {
			return err
		}
		if err := c.deleteCompanionBlocks(ctx, live); err != nil {
			return err
		}
		return c.removeAgent(ctx, id)
	})
	if err = api.IgnoreMissing(err, id); err != nil || len(ownBlocks) == 0 {
		return err
	}
	if err := forEach(ownBlocks, func(block string) error { return c.deleteBlockUnlessHeld(ctx, block) }); err != nil {
		return fmt.Errorf("the agent is deleted, but its blocks may remain (%s): %w", strings.Join(ownBlocks, ", "), err)
	}
	return c.Journal(id).Finish(ctx)
}

func (c *Client) removeAgent(ctx context.Context, id string) error {
	defer c.agents.drop(id)
	_, err := deleteAgent.call(ctx, c, none{}, id)
	return api.IgnoreNotFound(err)
}

// OwnArchive gives the archive that the agent made for itself, or nil. Letta keeps it when the agent is deleted.
func (c *Client) OwnArchive(ctx context.Context, agentID string) (*Archive, error) {
	archives, err := c.ArchivesOf(ctx, agentID)
	// Letta Cloud may not list archives, which must not stop a destroy.
	if errors.Is(err, ErrNoRoute) || errors.Is(err, ErrRetired) {
		return nil, nil
	}
	if err != nil || len(archives) == 0 || !archives[0].MadeByLetta() {
		return nil, err
	}
	return archives[0], nil
}
