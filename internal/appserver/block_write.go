package appserver

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
)

// BlockChange is what a plan does to one block. A field that is nil stays as it is.
type BlockChange struct {
	Label string
	// MovedFrom is a label whose block is renamed, unless Label has a block already.
	MovedFrom string
	// Initial is the text of a new block.
	Initial           string
	Text, Description *string
	ReadOnly          *bool
	// Remove deletes a block that holds only Initial. Any other block stays, and the agent may write to it.
	Remove bool
	// Guard may refuse the change of a block that exists, as it is just before the write.
	Guard func(live Block) error
}

// ChangeBlocks makes all the changes in one commit, and brings them to open conversations. With no change, it
// finishes one that a failed apply has left.
func (c *Client) ChangeBlocks(ctx context.Context, agentID string, blocks []BlockChange) error {
	if len(blocks) == 0 {
		return c.refresh(ctx, agentID)
	}
	err := c.changeMemory(ctx, agentID, "Write memory", func(layout Layout) (changes []fileChange, err error) {
		for _, block := range blocks {
			files, err := c.fileChanges(ctx, agentID, layout, block)
			if err != nil {
				return nil, err
			}
			changes = append(changes, files...)
		}
		return changes, nil
	})
	if err != nil {
		return err
	}
	return c.locked(ctx, agentID, func(lock *agentLock) error { return checkInPrompt(lock.prompt, blocks) })
}

// checkInPrompt guards against a release that builds its prompt in another way.
func checkInPrompt(prompt string, blocks []BlockChange) error {
	for _, block := range blocks {
		if prompt != "" && block.Text != nil && !strings.Contains(oneLine(prompt), oneLine(PlainText(*block.Text))) {
			return &Error{Operation: recompileConversation.name, Kind: ErrUnsupported,
				Detail: fmt.Sprintf("the text of %q is stored, and the prompt that the server builds does not have it as written", block.Label)}
		}
	}
	return nil
}

// findBlock gives the file that a block is taken from. That is in system/ if the agent's layout has changed.
func (c *Client) findBlock(ctx context.Context, agentID string, layout Layout, block BlockChange) (path string, file File, err error) {
	paths := []string{layout.pathOf(block.Label), OldLayout.pathOf(block.Label)}
	if block.MovedFrom != "" {
		paths = append(paths, layout.pathOf(block.MovedFrom))
	}
	for _, path := range slices.Compact(paths) {
		if file, err := c.file(ctx, fileKey{agentID, path}); err != nil || file.exists() {
			return path, file, err
		}
	}
	return paths[0], File{}, nil
}

// CheckBlockChange returns what the block's guard would refuse.
func (c *Client) CheckBlockChange(ctx context.Context, agentID string, block BlockChange) error {
	layout, err := c.Layout(ctx, agentID)
	if err == nil {
		_, err = c.fileChanges(ctx, agentID, layout, block)
	}
	return err
}

func (c *Client) fileChanges(ctx context.Context, agentID string, layout Layout, block BlockChange) ([]fileChange, error) {
	source, file, err := c.findBlock(ctx, agentID, layout, block)
	if err != nil {
		return nil, err
	}
	live := blockOf(block.Label, file)
	if file.exists() && block.Guard != nil {
		if err := block.Guard(live); err != nil {
			return nil, err
		}
	}
	change := fileChange{Path: layout.pathOf(block.Label), ReadOnly: block.ReadOnly, refresh: true}
	if block.Remove {
		remove := !file.exists() || live.HoldsOnly(block.Initial)
		return []fileChange{{Path: source, Remove: remove, ReadOnly: new(false), Expect: file.expected(), refresh: remove}}, nil
	}

	stored := *cmp.Or(file.newest(), new(escaped(PlainText(block.Initial))))
	heading, body := frontmatter.FindString(stored), bodyOf(stored)
	if !file.exists() {
		heading, body = "", stored
	}
	if block.Description != nil || layout.checkFrontmatter(change.Path, heading) != nil {
		heading = layout.heading(block.Label, *cmp.Or(block.Description, &live.Description))
	}
	if block.Text != nil {
		body = escaped(PlainText(*block.Text))
	}
	switch unchanged := file.exists() && heading+body == stored && block.Text == nil; {
	case source == change.Path && unchanged:
	case source == change.Path:
		change.Content, change.Expect = contentOf(heading+body), file.expected()
	case unchanged:
		change.From = source
	default:
		change.Content, change.Expect = contentOf(heading+body), new("")
		return []fileChange{change, {Path: source, Remove: true, Expect: file.expected()}}, nil
	}
	return []fileChange{change}, nil
}
