package client

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"terraform-provider-letta/internal/api"
)

// A run that dies between a write and its recompile saves nothing, and the server looks right. So it
// first leaves a note there: a hidden block, which no agent holds, with the agents to recompile. A
// note's key is the ID of what is written.

const recompileNoteLabel = "terraform_recompile"

// changingPrompts runs a write that changes agents' prompts, and recompiles those. holders gives the
// agents as they are now.
func (c *Client) changingPrompts(ctx context.Context, key string, holders func() ([]string, error), write func() error) error {
	before, err := holders()
	if api.IgnoreNotFound(err) != nil {
		return err
	}
	if err := c.NoteRecompile(ctx, key, before); err != nil {
		return err
	}
	err = write()
	after, failed := holders()
	return c.finishAfter(ctx, cmp.Or(err, api.IgnoreNotFound(failed)), key, slices.Concat(before, after))
}

// finishAfter follows a noted write, which may have taken effect even if it failed.
func (c *Client) finishAfter(ctx context.Context, writeErr error, key string, agentIDs []string) error {
	if len(agentIDs) == 0 {
		return writeErr
	}
	return errors.Join(writeErr, c.FinishRecompile(ctx, key, agentIDs...))
}

// NoteRecompile comes before a write that changes the prompts of these agents.
func (c *Client) NoteRecompile(ctx context.Context, key string, agentIDs []string) error {
	if len(agentIDs) == 0 {
		return nil
	}
	// A second note does no harm, since all that have the key go together.
	post := postBlock
	post.retry = api.Repeatable
	_, err := post.call(ctx, c, blockBody{Label: new(recompileNoteLabel), Description: new(digest(key)), Value: new(strings.Join(agentIDs, " ")), Hidden: true})
	return err
}

// NotedRecompile gives the agents that a run has noted and not finished. One request answers for a whole plan.
func (c *Client) NotedRecompile(ctx context.Context, key string) ([]string, error) {
	notes, err := c.notes.get(ctx, c.notePages(url.Values{}).collect)
	_, agentIDs := notesWith(key, notes)
	return agentIDs, err
}

// FinishRecompile recompiles these agents and the noted ones, and then deletes the notes.
func (c *Client) FinishRecompile(ctx context.Context, key string, agentIDs ...string) error {
	notes, noted, err := c.notesNow(ctx, key)
	if err = c.recompileAfter(ctx, err, slices.Concat(agentIDs, noted)...); err != nil {
		return err
	}
	return c.deleteNotes(ctx, notes)
}

// ForgetRecompile deletes the notes, for a caller that has recompiled their agents itself.
func (c *Client) ForgetRecompile(ctx context.Context, key string) error {
	notes, _, err := c.notesNow(ctx, key)
	return cmp.Or(err, c.deleteNotes(ctx, notes))
}

func (c *Client) notePages(query url.Values) pages[*Block] {
	query.Set("show_hidden_blocks", "true")
	return c.blockPages(labelFilter(query, recompileNoteLabel))
}

func (c *Client) notesNow(ctx context.Context, key string) (noteIDs, agentIDs []string, err error) {
	notes, err := c.notePages(url.Values{"description_search": {digest(key)}}).collect(ctx)
	noteIDs, agentIDs = notesWith(key, notes)
	return noteIDs, agentIDs, err
}

func notesWith(key string, notes []*Block) (noteIDs, agentIDs []string) {
	for _, note := range notes {
		if note.Label == recompileNoteLabel && note.Description == digest(key) {
			noteIDs, agentIDs = append(noteIDs, note.ID), append(agentIDs, strings.Fields(note.Value)...)
		}
	}
	return noteIDs, agentIDs
}

func (c *Client) deleteNotes(ctx context.Context, ids []string) error {
	defer c.notes.drop()
	return forEach(ids, func(id string) error {
		_, err := deleteBlock.call(ctx, c, none{}, id)
		return api.IgnoreNotFound(err)
	})
}
