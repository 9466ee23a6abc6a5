package client

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"

	"terraform-provider-letta/internal/api"
)

// Letta opens each upload for every agent of the folder, and closes other files to make room. An edit is an
// upload, so it would change which files the agents have in their prompts.

var (
	// No agent can have more files open than this limit.
	listOpenFiles = endpoint[none, agentFiles]{
		method: http.MethodGet, path: "/agents/{agent_id}/files", retry: api.Repeatable, query: url.Values{"is_open": {"true"}, "limit": {"1000"}},
	}
	openFile  = endpoint[none, none]{method: http.MethodPatch, path: "/agents/{agent_id}/files/{file_id}/open", retry: api.Repeatable}
	closeFile = endpoint[none, none]{method: http.MethodPatch, path: "/agents/{agent_id}/files/{file_id}/close", retry: api.Repeatable}
)

type agentFiles struct {
	Files []struct {
		ID string `json:"file_id"`
	} `json:"files"`
}

// openFiles is what one agent had open before the edits that are under way. They share it, since each edit disturbs the others' files.
type openFiles struct {
	edits int
	// wanted follows each edited file to its new ID. uploaded has the new IDs.
	wanted, uploaded []string
}

// keepingOpenFiles runs an edit that replaces the old files, and leaves the folder's agents with the files open that they had.
func (c *Client) keepingOpenFiles(ctx context.Context, folderID string, old []*File, edit func() (*File, error)) (file *File, err error) {
	holders, err := c.folderHolderIDs(ctx, folderID)
	if err != nil {
		return nil, err
	}
	err = c.withOpenFiles(ctx, holders, func(agentID string, open *openFiles) (err error) {
		if open.edits++; open.edits == 1 {
			open.uploaded = nil
			open.wanted, err = c.openFileIDs(ctx, agentID)
		}
		return err
	})
	if err == nil {
		file, err = edit()
	}
	graceful, cancel := api.WithGrace(ctx)
	defer cancel()
	restoreErr := c.withOpenFiles(graceful, holders, func(agentID string, open *openFiles) error {
		if file != nil {
			open.follow(idsOf(old), file.ID)
		}
		if open.edits--; open.edits > 0 {
			return nil
		}
		return c.restoreOpenFiles(graceful, agentID, open)
	})
	return file, cmp.Or(err, restoreErr)
}

func (o *openFiles) follow(oldIDs []string, newID string) {
	o.uploaded = append(o.uploaded, newID)
	if rest := api.Without(o.wanted, oldIDs); len(rest) < len(o.wanted) {
		o.wanted = append(rest, newID)
	}
}

func (c *Client) withOpenFiles(ctx context.Context, agentIDs []string, visit func(agentID string, open *openFiles) error) error {
	return forEach(agentIDs, func(agentID string) error {
		// Each edit must be counted in and out, so an interrupt does not end this wait.
		return c.locks.Hold(context.WithoutCancel(ctx), "open files of "+agentID, func() error {
			stored, _ := c.openFiles.LoadOrStore(agentID, &openFiles{})
			open, _ := stored.(*openFiles)
			return api.IgnoreMissing(visit(agentID, open), agentID)
		})
	})
}

// restoreOpenFiles closes first, so that opening a file closes no other.
func (c *Client) restoreOpenFiles(ctx context.Context, agentID string, open *openFiles) error {
	now, err := c.openFileIDs(ctx, agentID)
	if err != nil {
		return err
	}
	for _, id := range api.Without(now, open.wanted) {
		if !slices.Contains(open.uploaded, id) {
			continue
		}
		if _, err := closeFile.call(ctx, c, none{}, agentID, id); api.IgnoreNotFound(err) != nil {
			return err
		}
	}
	for _, id := range api.Without(open.wanted, now) {
		if err := c.reopenFile(ctx, agentID, id); err != nil {
			return err
		}
	}
	return nil
}

func (c *Client) reopenFile(ctx context.Context, agentID, id string) error {
	_, err := openFile.call(ctx, c, none{}, agentID, id)
	// The same apply may have deleted the file, or detached its folder. Letta then answers 500 or 409.
	if hasStatus(err, http.StatusInternalServerError) || hasStatus(err, http.StatusConflict) {
		return nil
	}
	return api.IgnoreNotFound(err)
}

func (c *Client) openFileIDs(ctx context.Context, agentID string) (ids []string, err error) {
	answer, err := listOpenFiles.call(ctx, c, none{}, agentID)
	for _, file := range answer.Files {
		ids = append(ids, file.ID)
	}
	return ids, err
}
