package client

import (
	"context"
	"encoding/json"
	"net/url"

	"terraform-provider-letta/internal/api"
)

// A Journal is stored in notes. A note is a hidden block that no agent holds. Its description is the digest of the
// journal's key, and its text is Work. Notes are added and deleted, never edited, so a repeated request does no harm.

// noteLabel dates from when a recompile was the only kind of work. Keeping it lets one list find every version's notes.
const noteLabel = "terraform_recompile"

func (c *Client) allNotes(ctx context.Context) ([]*Block, error) {
	return c.listNotes(ctx, url.Values{})
}

func (c *Client) listNotes(ctx context.Context, query url.Values) ([]*Block, error) {
	query.Set("show_hidden_blocks", "true")
	return c.blockPages(labelFilter(query, noteLabel)).collect(ctx)
}

func notesWith(key string, notes []*Block) (noteIDs []string, work Work) {
	work, description := Work{}, digest(key)
	for _, note := range notes {
		if note.Label == noteLabel && note.Description == description {
			noteIDs, work = append(noteIDs, note.ID), work.plus(parseWork(note.Value))
		}
	}
	return noteIDs, work
}

func (c *Client) postNote(ctx context.Context, key string, work Work) error {
	if len(work) == 0 {
		return nil
	}
	text, _ := json.Marshal(work)
	post := postBlock
	post.retry = api.Repeatable
	_, err := post.call(ctx, c, blockBody{Label: new(noteLabel), Description: new(digest(key)), Value: new(string(text)), Hidden: true})
	return err
}

// removeFromNotes writes what is left before it deletes the old notes. It lists them, since a lost answer can leave two.
func (c *Client) removeFromNotes(ctx context.Context, key string, done Work) error {
	notes, err := c.listNotes(ctx, url.Values{"description_search": {digest(key)}})
	if err != nil {
		return err
	}
	noteIDs, noted := notesWith(key, notes)
	if err := c.postNote(ctx, key, noted.minus(done)); err != nil {
		return err
	}
	return forEach(noteIDs, func(id string) error {
		_, err := deleteBlock.call(ctx, c, none{}, id)
		return api.IgnoreNotFound(err)
	})
}
