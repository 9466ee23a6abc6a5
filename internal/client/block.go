package client

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"reflect"
	"regexp"

	"terraform-provider-letta/internal/api"
)

var (
	getBlock    = endpoint[none, *Block]{method: http.MethodGet, path: "/blocks/{block_id}", retry: api.Repeatable}
	listBlocks  = endpoint[none, []*Block]{method: http.MethodGet, path: "/blocks/", retry: api.Repeatable, query: url.Values{"order": {"desc"}}}
	postBlock   = endpoint[blockBody, *Block]{method: http.MethodPost, path: "/blocks/", retry: api.Once}
	patchBlock  = endpoint[blockBody, none]{method: http.MethodPatch, path: "/blocks/{block_id}", retry: api.Repeatable}
	deleteBlock = endpoint[none, none]{method: http.MethodDelete, path: "/blocks/{block_id}", retry: api.Repeatable}
	// Naming one small relation keeps Letta from loading them all.
	listBlockHolders = endpoint[none, []Holder]{
		method: http.MethodGet, path: "/blocks/{block_id}/agents", retry: api.Repeatable, query: url.Values{"include": {"agent.tags"}},
	}
)

// DefaultBlockLimit is a block's size in characters. Letta tells the model, and does not enforce it.
const DefaultBlockLimit = 100_000

// Block is a labelled part of an agent's memory. One that is embedded in an agent shows no tags.
type Block struct {
	ID          string   `json:"id"`
	Label       string   `json:"label"`
	Value       string   `json:"value"`
	Description string   `json:"description"`
	Limit       int64    `json:"limit"`
	ReadOnly    bool     `json:"read_only"`
	Tags        []string `json:"tags"`
	Metadata    Metadata `json:"metadata"`
	// EntityID is a field that Letta stores and does not use. It marks the blocks made with an agent.
	EntityID string `json:"entity_id"`
}

func (b *Block) ObjectID() string { return b.ID }

// BlockSpec is what a block should be, or one side of a change to it. A nil Value or Description is left as it is.
type BlockSpec struct {
	Label string
	// Value is nil when the agent owns the text. A new block then starts with InitialValue.
	Value        *string
	InitialValue string
	Description  *string
	Limit        int64
	ReadOnly     bool
	Tags         []string
	Metadata     map[string]string
	// Guard, if set, can refuse a write of Value. It gets the block as it is just before that.
	Guard func(live *Block) error
}

// ErrLabelHeld refuses a label that one of the block's agents has on another block.
var ErrLabelHeld = errors.New("an agent that holds this block has another with that label")

// blockBody leaves out what does not change, above all the text that the agent wrote.
type blockBody struct {
	Label       *string  `json:"label,omitempty"`
	Value       *string  `json:"value,omitempty"`
	Description *string  `json:"description,omitempty"`
	Limit       *int64   `json:"limit,omitempty"`
	ReadOnly    *bool    `json:"read_only,omitempty"`
	Tags        []string `json:"tags,omitzero"`
	Metadata    Metadata `json:"metadata,omitzero"`
	EntityID    string   `json:"entity_id,omitempty"`
	Hidden      bool     `json:"hidden,omitempty"`
}

func (s BlockSpec) createBody(marker string) blockBody {
	return blockBody{
		Label: &s.Label, Value: new(valueOr(s.Value, s.InitialValue)), Description: s.Description,
		Limit: &s.Limit, ReadOnly: &s.ReadOnly, Tags: s.Tags, Metadata: markedMetadata(marker, s.Metadata),
	}
}

// inlineBody is for a block that is made with its agent. Letta drops the metadata of those.
func (s BlockSpec) inlineBody(marker string) blockBody {
	body := s.createBody(marker)
	body.Metadata, body.EntityID = nil, marker
	return body
}

// patchBody gives what differs from `from`, and from the live block too.
func (s BlockSpec) patchBody(from BlockSpec, live *Block) blockBody {
	patch := blockBody{
		Label:       planned(from.Label, s.Label, live.Label),
		Value:       plannedOptional(from.Value, s.Value, live.Value, live.Value),
		Description: plannedOptional(from.Description, s.Description, live.Description, live.Description),
		Limit:       planned(from.Limit, s.Limit, live.Limit),
		ReadOnly:    planned(from.ReadOnly, s.ReadOnly, live.ReadOnly),
		Metadata:    live.Metadata.changed(from.Metadata, s.Metadata),
	}
	if tags := api.MergeSet(from.Tags, s.Tags, live.Tags); !sameSet(live.Tags, tags) {
		patch.Tags = tags
	}
	return patch
}

func (b blockBody) changesNothing() bool {
	return reflect.ValueOf(b).IsZero()
}

// Block reads a block.
func (c *Client) Block(ctx context.Context, id string) (*Block, error) {
	return c.blocks.get(ctx, id)
}

func (c *Client) fetchBlock(ctx context.Context, id string) (*Block, error) {
	return fetchByID(ctx, c, getBlock, id)
}

func (c *Client) blockPages(query url.Values) pages[*Block] {
	return pagesOf(c, listBlocks, query)
}

// Letta stores any label, and filters only by these.
var filterableLabel = regexp.MustCompile(`^[a-zA-Z0-9_/-]{1,50}$`)

// Blocks lists the blocks that have the label, if one is given, and all the tags.
func (c *Client) Blocks(ctx context.Context, label string, tags []string) iter.Seq2[*Block, error] {
	listed := c.blockPages(labelFilter(tagFilter(tags), label)).all(ctx)
	return where(listed, func(block *Block) bool { return label == "" || block.Label == label })
}

func labelFilter(query url.Values, label string) url.Values {
	if filterableLabel.MatchString(label) {
		query.Set("label", label)
	}
	return query
}

// CreateBlock makes a block that no agent holds yet.
func (c *Client) CreateBlock(ctx context.Context, spec BlockSpec) (*Block, error) {
	return c.createBlock(ctx, spec, api.NewMarker(), c.findCreatedBlock)
}

func (c *Client) createBlock(ctx context.Context, spec BlockSpec, marker string, find api.Finder[*Block]) (*Block, error) {
	return create(ctx, c, createKey(spec.Label, marker), find, func(ctx context.Context) (*Block, error) {
		return postBlock.call(ctx, c, spec.createBody(marker))
	})
}

func (c *Client) findCreatedBlock(ctx context.Context, key string) (*Block, error) {
	label, marker := splitCreateKey(key)
	for block, err := range c.Blocks(ctx, label, nil) {
		if err != nil || block.Metadata.markedBy(marker) || block.EntityID == marker {
			return block, err
		}
	}
	return nil, api.ErrNotFound
}

// UpdateBlock changes a block, and the prompts of the agents that hold it. Letta recompiles an agent
// by itself, hiding any failure, and not its conversations.
func (c *Client) UpdateBlock(ctx context.Context, id string, change api.Change[BlockSpec]) error {
	journal := c.Journal(id)
	if err := journal.reconfirmText(ctx, id, change.To); err != nil {
		return err
	}
	return journal.finishAfter(ctx, journal.changeBlock(ctx, id, change))
}

// changeBlock writes a change, and leaves its confirmation and its recompiles to Finish.
func (j *Journal) changeBlock(ctx context.Context, id string, change api.Change[BlockSpec]) error {
	write := func() error {
		_, err := j.client.changeBlock(ctx, id, change)
		return err
	}
	if !change.To.changesPrompt(change.From) {
		return write()
	}
	holders, err := j.noteHolders(ctx, func() ([]string, error) { return j.client.blockHolders(ctx, id) }, write)
	if to := change.To; err == nil && to.Value != nil && !api.Same(to.Value, change.From.Value) {
		j.confirmText(id, writtenText{BlockSpec{Value: to.Value, Guard: to.Guard}, holders})
	}
	return err
}

// reconfirmText watches a text that an earlier apply may have written without confirming it. It is for read-only
// blocks alone: in any other, a text that differs may be what an agent has learned since.
func (j *Journal) reconfirmText(ctx context.Context, id string, spec BlockSpec) error {
	pending, err := j.Pending(ctx)
	if len(pending[WorkRecompile]) == 0 || id == "" || spec.Value == nil || !spec.ReadOnly {
		return err
	}
	live, err := j.client.blocks.fresh(ctx, id)
	if err == nil && live.Value == *spec.Value {
		j.confirmText(id, writtenText{BlockSpec{Value: spec.Value}, pending[WorkRecompile]})
	}
	return api.IgnoreNotFound(err)
}

func (s BlockSpec) changesPrompt(from BlockSpec) bool {
	return s.Label != from.Label || s.Limit != from.Limit || s.ReadOnly != from.ReadOnly ||
		(s.Value != nil && !api.Same(s.Value, from.Value)) || (s.Description != nil && !api.Same(s.Description, from.Description))
}

// changeBlock reports whether it sent a write.
func (c *Client) changeBlock(ctx context.Context, id string, change api.Change[BlockSpec]) (written bool, err error) {
	err = c.locks.Hold(ctx, id, func() error {
		live, err := c.blocks.fresh(ctx, id)
		if err == nil && !live.ReadOnly && change.To.patchBody(change.From, live).Label != nil {
			live, err = c.blockWhenIdle(ctx, id)
		}
		if err != nil {
			return err
		}
		patch := change.To.patchBody(change.From, live)
		if patch.changesNothing() {
			return nil
		}
		if patch.Value != nil && change.To.Guard != nil {
			if err := change.To.Guard(live); err != nil {
				return err
			}
		}
		defer c.blockWritten(id)
		written = true
		_, err = patchBlock.call(ctx, c, patch, id)
		if patch.Label != nil && hasStatus(err, http.StatusConflict) && !api.MayHaveActed(err) {
			return ErrLabelHeld
		}
		return err
	})
	return written, err
}

// blockWhenIdle comes before a rename, after which a turn in flight would lose what it writes to the old label.
func (c *Client) blockWhenIdle(ctx context.Context, id string) (*Block, error) {
	holders, err := c.blockHolders(ctx, id)
	if err == nil {
		err = c.awaitIdle(ctx, holders)
	}
	if err != nil {
		return nil, fmt.Errorf("the block keeps its label, since a turn in flight would lose what it writes there: %w", err)
	}
	return c.blocks.fresh(ctx, id)
}

// DeleteBlock deletes a block, and takes it out of the prompts of the agents that held it.
func (c *Client) DeleteBlock(ctx context.Context, id string) error {
	id, err := api.ConfirmID(ctx, id, c.findCreatedBlock)
	if err != nil {
		return api.IgnoreNotFound(err)
	}
	return c.Journal(id).changingPrompts(ctx, func() ([]string, error) { return c.blockHolders(ctx, id) }, func() error { return c.removeBlock(ctx, id) })
}

func (c *Client) deleteBlockUnlessHeld(ctx context.Context, id string) error {
	holders, err := c.blockHolders(ctx, id)
	if err != nil || len(holders) > 0 {
		return api.IgnoreNotFound(err)
	}
	return c.removeBlock(ctx, id)
}

func (c *Client) removeBlock(ctx context.Context, id string) error {
	defer c.blockWritten(id)
	_, err := deleteBlock.call(ctx, c, none{}, id)
	return api.IgnoreNotFound(err)
}

func (c *Client) blockWritten(id string) {
	c.blocks.drop(id)
	c.agents.dropAll()
}
