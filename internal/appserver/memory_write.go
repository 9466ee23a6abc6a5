package appserver

import (
	"context"
	"errors"
	"fmt"

	"terraform-provider-letta/internal/api"
)

// FileSpec is what a memory file should be.
type FileSpec struct {
	AgentID, Path, Text string
	// ReadOnly keeps the agent's memory tools from writing a file that is in its prompt.
	ReadOnly bool
}

func (spec FileSpec) key() fileKey { return fileKey{spec.AgentID, spec.Path} }

// CheckFileIsFree returns an *api.NameTakenError if the path has another text.
func (c *Client) CheckFileIsFree(ctx context.Context, spec FileSpec) error {
	file, err := c.file(ctx, spec.key())
	if err != nil {
		return err
	}
	return spec.checkFree(file)
}

func (spec FileSpec) checkFree(file File) error {
	if file.isFreeFor(spec.Text) || file.isFreeFor(PlainText(spec.Text)) {
		return nil
	}
	return spec.taken()
}

func (spec FileSpec) taken() error {
	return &api.NameTakenError{Noun: "app memory file", Name: spec.AgentID + "/" + spec.Path, ID: spec.Path}
}

// CreateFile writes a new file. After an *api.StalePromptError, it may exist.
func (c *Client) CreateFile(ctx context.Context, spec FileSpec) error {
	return c.putFile(ctx, spec, func(live File) (string, error) { return spec.Text, spec.checkFree(live) })
}

// UpdateFile writes the text, unless guard objects to the file as it is just before.
func (c *Client) UpdateFile(ctx context.Context, spec FileSpec, guard func(live File) error) error {
	return c.putFile(ctx, spec, func(live File) (string, error) { return spec.Text, guard(live) })
}

// putFile writes the text that compose gives. It takes back a mod that does not load, so that the one
// before it keeps working.
func (c *Client) putFile(ctx context.Context, spec FileSpec, compose func(live File) (string, error)) error {
	var before File
	err := c.changeMemory(ctx, spec.AgentID, "Write "+spec.Path, func(layout Layout) (_ []fileChange, err error) {
		if before, err = c.file(ctx, spec.key()); err != nil {
			return nil, err
		}
		text, err := compose(before)
		if err != nil {
			return nil, err
		}
		inPrompt := layout.InPrompt(spec.Path)
		return []fileChange{{
			Path: spec.Path, Content: contentOf(layout.AsStored(spec.Path, text)), Expect: before.expected(), ReadOnly: new(spec.ReadOnly && inPrompt),
			refresh: inPrompt || IsMod(spec.Path) || (before.Committed == nil && isListed(spec.Path)),
		}}, layout.CheckFile(spec.Path, text)
	})
	if err != nil || !IsMod(spec.Path) {
		return err
	}
	if err = c.confirmLoaded(ctx, spec.key()); !errors.As(err, new(*ModError)) {
		return err
	}
	return errors.Join(err, c.changeMemory(ctx, spec.AgentID, "Restore "+spec.Path, func(Layout) ([]fileChange, error) {
		restore := fileChange{Path: spec.Path, Remove: !before.exists(), refresh: true}
		if before.exists() {
			restore.Content = contentOf(*before.newest())
		}
		return []fileChange{restore}, nil
	}))
}

// ReleaseFile lets the agent write to a file that was read-only.
func (c *Client) ReleaseFile(ctx context.Context, agentID, path string) error {
	return c.changeMemory(ctx, agentID, "Release "+path, func(Layout) ([]fileChange, error) {
		return []fileChange{{Path: path, ReadOnly: new(false)}}, nil
	})
}

// MoveFile gives a file another path, which must be free. A second call does no harm.
func (c *Client) MoveFile(ctx context.Context, agentID, from, to string) error {
	err := c.changeMemory(ctx, agentID, fmt.Sprintf("Move %s to %s", from, to), func(layout Layout) ([]fileChange, error) {
		return []fileChange{{Path: to, From: from, refresh: true}}, c.checkMovedText(ctx, layout, fileKey{agentID, from}, to)
	})
	if errors.Is(err, errChanged) {
		return FileSpec{AgentID: agentID, Path: to}.taken()
	}
	return err
}

// CheckMove returns what MoveFile would refuse.
func (c *Client) CheckMove(ctx context.Context, agentID, from, to string) error {
	layout, err := c.Layout(ctx, agentID)
	if err != nil {
		return err
	}
	if err := c.checkMovedText(ctx, layout, fileKey{agentID, from}, to); err != nil {
		return err
	}
	target, err := c.onDisk(ctx, fileKey{agentID, to})
	if err != nil || target == nil {
		return err
	}
	if source, err := c.onDisk(ctx, fileKey{agentID, from}); err != nil || api.Same(source, target) {
		return err
	}
	return FileSpec{AgentID: agentID, Path: to}.taken()
}

// checkMovedText leaves out the check for garbling: the text is the agent's own.
func (c *Client) checkMovedText(ctx context.Context, layout Layout, from fileKey, to string) error {
	old, err := c.file(ctx, from)
	if err != nil || !old.exists() {
		return err
	}
	if err := layout.CheckPlace(to); err != nil {
		return err
	}
	if err := layout.checkFrontmatter(to, *old.newest()); err != nil {
		return fmt.Errorf("its text does not suit %s: %w", to, err)
	}
	return nil
}

// DeleteFile leaves the text in the repository's history. It keeps the file of a deleted agent, and
// leaves an empty index where the layout demands one.
func (c *Client) DeleteFile(ctx context.Context, agentID, path string) error {
	err := c.changeMemory(ctx, agentID, "Delete "+path, func(Layout) ([]fileChange, error) {
		return []fileChange{{Path: path, Remove: true, refresh: IsMod(path) || isListed(path)}}, nil
	})
	if errors.Is(err, ErrAgentGone) {
		return nil
	}
	return err
}
