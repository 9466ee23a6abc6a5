package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"terraform-provider-letta/internal/api"
)

var deleteFile = endpoint[none, none]{method: http.MethodDelete, path: "/folders/{folder_id}/{file_id}", retry: api.Repeatable}

// ErrFileTimeout means that a FileSpec's Timeout ran out.
var ErrFileTimeout = errors.New("the file was not processed in time")

// FileSpec is what a folder should hold under a name.
type FileSpec struct {
	FolderID, Name string
	// Content is read as it is sent, and may be read several times.
	Content *io.SectionReader
	// Timeout bounds the uploads and their processing.
	Timeout time.Duration
}

// CreateFile uploads a file and waits until agents can search it, unless its name is in use. A file
// that fails is removed. If it may remain, the error is an *UnconfirmedError.
func (c *Client) CreateFile(ctx context.Context, spec FileSpec) (file *File, err error) {
	if _, err := c.Folder(ctx, spec.FolderID); err != nil {
		return nil, err
	}
	if err := c.CheckFileName(ctx, spec.FolderID, spec.Name); err != nil {
		return nil, err
	}
	err = c.writeFiles(ctx, spec.FolderID, spec.Name, func(live NamedFiles) error {
		// Another resource of this run may have taken the name meanwhile.
		if err := c.CheckFileName(ctx, spec.FolderID, spec.Name); err != nil {
			return err
		}
		file, err = c.putFile(ctx, spec, live)
		return err
	})
	return file, err
}

// ReplaceFile gives a name new content. Whatever fails, the folder keeps the old content or the new.
func (c *Client) ReplaceFile(ctx context.Context, spec FileSpec) (file *File, err error) {
	err = c.writeFiles(ctx, spec.FolderID, spec.Name, func(live NamedFiles) error {
		file, err = c.putFile(ctx, spec, live)
		return err
	})
	return file, err
}

// putFile gives a name its content.
func (c *Client) putFile(ctx context.Context, spec FileSpec, live NamedFiles) (*File, error) {
	swap := func() (*File, error) { return c.swapFile(ctx, spec, live) }
	if old := slices.Concat(live.Uploads, live.Staged); len(old) > 0 {
		return c.keepingOpenFiles(ctx, spec.FolderID, old, swap)
	}
	return swap()
}

// swapFile proves new content under a staged name before it removes the old. Letta cannot update or
// rename a file, and its own `replace` deletes first.
func (c *Client) swapFile(ctx context.Context, spec FileSpec, live NamedFiles) (file *File, err error) {
	ctx, cancel := context.WithTimeout(ctx, spec.Timeout)
	defer cancel()
	defer func() {
		if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
			err = fmt.Errorf("%w (%s): %w", ErrFileTimeout, spec.Timeout, err)
		}
	}()

	if slices.ContainsFunc(live.Uploads, func(old *File) bool { return old.Status == fileCompleted }) {
		if err := c.removeFiles(ctx, spec.FolderID, live.Staged); err != nil {
			return nil, err
		}
		staged, err := c.upload(ctx, spec, StagedPrefix+spec.Name)
		if err != nil {
			return nil, fmt.Errorf("%w. The folder keeps the old content", err)
		}
		live.Staged = []*File{staged}
	}
	if err = c.removeFiles(ctx, spec.FolderID, live.Uploads); err == nil {
		file, err = c.upload(ctx, spec, spec.Name)
	}
	if err != nil && len(live.Staged) > 0 {
		return nil, fmt.Errorf("%w. For now, agents find the file as %s", err, StagedPrefix+spec.Name)
	}
	if err != nil {
		return nil, err
	}
	return file, c.removeFiles(ctx, spec.FolderID, live.Staged)
}

// DeleteFile removes all that a folder holds under a name, from its agents' prompts too. If fileID is
// an *UnconfirmedError's, the name may be someone else's, and only that upload is removed.
func (c *Client) DeleteFile(ctx context.Context, folderID, name, fileID string) error {
	return c.writeFiles(ctx, folderID, name, func(live NamedFiles) error {
		if !strings.HasPrefix(fileID, api.UnconfirmedPrefix) {
			return c.removeFiles(ctx, folderID, slices.Concat(live.Uploads, live.Staged))
		}
		id, err := api.ConfirmID(ctx, fileID, c.uploadedFile(folderID))
		if err != nil {
			return api.IgnoreNotFound(err)
		}
		return c.removeFiles(ctx, folderID, []*File{{ID: id}})
	})
}

// FileKey names a file across its uploads. It is the key of its journal.
func FileKey(folderID, name string) string { return folderID + "/" + name }

// waitForSiblings is the longest that a written file waits for the folder's other writes to end.
const waitForSiblings = 5 * time.Second

// writeFiles runs a write to one name, and then recompiles the folder's agents.
func (c *Client) writeFiles(ctx context.Context, folderID, name string, write func(live NamedFiles) error) error {
	files, key, held := c.filesOf(folderID), FileKey(folderID, name), false
	holders := func() ([]string, error) {
		ids, err := c.folderHolderIDs(ctx, folderID)
		held = len(ids) > 0
		return ids, err
	}
	// The recompile needs the agents' locks, which an attach holds while it waits for the writers to end.
	return c.Journal(key).changingPrompts(ctx, holders, func() error {
		err := c.locks.Hold(ctx, "file "+key, func() error {
			return files.holding(ctx, 1, func() error {
				live, err := c.FilesNamed(ctx, folderID, name)
				if api.IgnoreNotFound(err) != nil {
					return err
				}
				defer files.wrote(name)
				return write(live)
			})
		})
		if held {
			// Files that end together share their recompiles.
			brief, cancel := context.WithTimeout(ctx, waitForSiblings)
			defer cancel()
			_ = files.whileStill(brief, func() error { return nil })
		}
		return err
	})
}

func (c *Client) removeFiles(ctx context.Context, folderID string, files []*File) error {
	for _, file := range files {
		if _, err := deleteFile.call(ctx, c, none{}, folderID, file.ID); api.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}
