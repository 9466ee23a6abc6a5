package client

import (
	"context"
	"net/http"
	"net/url"

	"terraform-provider-letta/internal/api"
)

var (
	attachArchive = endpoint[none, none]{method: http.MethodPatch, path: "/agents/{agent_id}/archives/attach/{archive_id}", retry: api.Repeatable}
	detachArchive = endpoint[none, none]{method: http.MethodPatch, path: "/agents/{agent_id}/archives/detach/{archive_id}", retry: api.Repeatable}
)

// Archives links agents and archives. The prompt tells how many memories there are.
var Archives = &Relation{
	InPrompt: true,
	held: func(ctx context.Context, c *Client, agent *Agent) ([]string, error) {
		archives, err := c.ArchivesOf(ctx, agent.ID)
		return idsOf(archives), err
	},
	// Letta refuses a second archive, with a 409.
	attach: func(ctx context.Context, c *Client, _ *Journal, agent *Agent, id string) error {
		_, err := attachArchive.call(ctx, c, none{}, agent.ID, id)
		return err
	},
	detach: func(ctx context.Context, c *Client, _ *Journal, agent *Agent, id string) error {
		_, err := detachArchive.call(ctx, c, none{}, agent.ID, id)
		return err
	},
}

// ArchivesOf gives an agent's one archive, or none. An agent that lacks one makes its own when it
// first stores a memory.
func (c *Client) ArchivesOf(ctx context.Context, agentID string) ([]*Archive, error) {
	// The path has no parameter. The ID is passed so that an agent that is gone reads as such.
	return listArchives.with(url.Values{"agent_id": {agentID}}).call(ctx, c, none{}, agentID)
}
