package client

import (
	"context"
	"net/http"
)

var (
	attachFolder = endpoint[none, none]{method: http.MethodPatch, path: "/agents/{agent_id}/folders/attach/{folder_id}", retry: repeatable}
	detachFolder = endpoint[none, none]{method: http.MethodPatch, path: "/agents/{agent_id}/folders/detach/{folder_id}", retry: repeatable}
)

// Folders links agents and folders.
var Folders = &Relation{
	InPrompt: true,
	held: func(_ context.Context, _ *Client, agent *Agent) ([]string, error) {
		return agent.FolderIDs(), nil
	},
	attach: func(ctx context.Context, c *Client, agent *Agent, id string) error {
		_, err := attachFolder.call(ctx, c, none{}, agent.ID, id)
		return err
	},
	detach: func(ctx context.Context, c *Client, agent *Agent, id string) error {
		_, err := detachFolder.call(ctx, c, none{}, agent.ID, id)
		return ignoreNotFound(err)
	},
}
