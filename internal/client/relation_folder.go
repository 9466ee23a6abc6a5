package client

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"terraform-provider-letta/internal/api"
)

var (
	attachFolder = endpoint[none, none]{method: http.MethodPatch, path: "/agents/{agent_id}/folders/attach/{folder_id}", retry: api.Repeatable}
	detachFolder = endpoint[none, none]{method: http.MethodPatch, path: "/agents/{agent_id}/folders/detach/{folder_id}", retry: api.Repeatable}
)

// Folders links agents and folders. The file tools come with the first folder, and go with the last.
var Folders = &Relation{
	InPrompt: true,
	held: func(_ context.Context, _ *Client, agent *Agent) ([]string, error) {
		return agent.FolderIDs(), nil
	},
	attach: func(ctx context.Context, c *Client, j *Journal, agent *Agent, id string) error {
		return c.filesOf(id).whileStill(ctx, func() error {
			err := c.linkFolder(ctx, j, agent, id)
			if blockedByOldLinks(err) {
				return c.reattachFolder(ctx, j, agent, id)
			}
			return err
		})
	},
	detach: func(ctx context.Context, c *Client, j *Journal, agent *Agent, id string) error {
		if !slices.Contains(agent.FolderIDs(), id) {
			return nil
		}
		return c.filesOf(id).whileStill(ctx, func() error { return c.unlinkFolder(ctx, j, agent, id) })
	},
}

// linkFolder undoes an attach that Letta refuses half-way. No plan could see that its files are missing.
func (c *Client) linkFolder(ctx context.Context, j *Journal, agent *Agent, id string) error {
	_, err := attachFolder.call(ctx, c, none{}, agent.ID, id)
	refused := hasStatus(err, http.StatusConflict) || hasStatus(err, http.StatusInternalServerError)
	// A link that was there before is not this attach's to undo.
	if !refused || slices.Contains(agent.FolderIDs(), id) {
		return err
	}
	if failed := c.unlinkFolder(ctx, j, agent, id); failed != nil {
		return fmt.Errorf("%s; the folder may be linked without its files, as detaching it failed too: %w", err.Error(), failed)
	}
	return err
}

func (c *Client) unlinkFolder(ctx context.Context, j *Journal, agent *Agent, id string) error {
	detach := func() error {
		_, err := detachFolder.call(ctx, c, none{}, agent.ID, id)
		return api.IgnoreNotFound(err)
	}
	if !agent.EnableSleeptime {
		return detach()
	}
	folder, err := c.folders.fresh(ctx, id)
	if err != nil {
		return api.IgnoreNotFound(err)
	}
	// Letta deletes a sleeptime agent's block whose label is the folder's name, whoever wrote it and whoever else holds it.
	if agent.BlockByLabel(folder.Name) == nil {
		return detach()
	}
	return j.withoutSleeptime(ctx, agent, detach)
}
