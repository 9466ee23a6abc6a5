package client

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"

	"terraform-provider-letta/internal/api"
)

// MemorySpec is the blocks that belong to one agent, on the To side of a change.
type MemorySpec struct {
	Blocks []MemoryBlock
	// Release lists blocks that belong to it no longer. They are detached, unless BlockIDs has them.
	Release []string
	// Discard lists the released blocks to delete as well, unless an agent holds them.
	Discard []string
	// Displace lists blocks that are detached if they have the label of one of the agent's own.
	Displace []string
}

// MemoryBlock is one of an agent's own blocks. Without an ID, the attached block of the same label
// is adopted, or else that of MovedFrom, or else a new one is made.
type MemoryBlock struct {
	ID        string
	MovedFrom string
	BlockSpec
	// Prior is the other side of the change. It is nil for a block that is new to the agent's
	// memory, and has no label for one that is to be attached again.
	Prior *BlockSpec
}

// HasStockDescription reports whether Letta describes a new agent's block of this label by itself.
func HasStockDescription(label string) bool {
	return label == "human" || label == "persona"
}

// BlockByID gives the attached block with that ID, or nil.
func (a *Agent) BlockByID(id string) *Block {
	return a.block(func(block *Block) bool { return block.ID == id })
}

// BlockByLabel gives the attached block with that label, or nil.
func (a *Agent) BlockByLabel(label string) *Block {
	return a.block(func(block *Block) bool { return block.Label == label })
}

func (a *Agent) block(matches func(*Block) bool) *Block {
	if i := slices.IndexFunc(a.Blocks, matches); i >= 0 {
		return a.Blocks[i]
	}
	return nil
}

// BlockIDs gives the agent's blocks, without its own and those that sleeptime made, unless they are
// among the declared.
func (a *Agent) BlockIDs(own, declared []string) []string {
	var ids []string
	for _, block := range a.Blocks {
		if slices.Contains(declared, block.ID) || (!slices.Contains(own, block.ID) && !a.isSleeptimeBlock(block)) {
			ids = append(ids, block.ID)
		}
	}
	return ids
}

// FindMemoryBlock gives the block that an entry of the agent's memory stands for, attached or not.
// It is nil when one has to be made.
func (c *Client) FindMemoryBlock(ctx context.Context, agent *Agent, entry MemoryBlock) (*Block, error) {
	if entry.ID == "" {
		return agent.blockToAdopt(entry), nil
	}
	return c.blockNear(ctx, agent, entry.ID)
}

func (a *Agent) blockToAdopt(entry MemoryBlock) *Block {
	if block := a.BlockByLabel(entry.Label); block != nil || entry.MovedFrom == "" {
		return block
	}
	return a.BlockByLabel(entry.MovedFrom)
}

// blockNear spares a request for a block that the agent holds.
func (c *Client) blockNear(ctx context.Context, agent *Agent, id string) (*Block, error) {
	if block := agent.BlockByID(id); block != nil {
		return block, nil
	}
	return c.Block(ctx, id)
}

func (u *agentUpdate) changeBlocks(ctx context.Context) error {
	memory := u.to.Memory
	detach, attach := u.live.blockChanges(u.from, u.to)
	if err := u.relink(ctx, Blocks, detach, nil); err != nil {
		return err
	}
	for _, entry := range memory.Blocks {
		if err := u.changeMemoryBlock(ctx, entry); err != nil {
			return err
		}
	}
	if err := u.relink(ctx, Blocks, nil, attach); err != nil {
		return err
	}
	return forEach(memory.Discard, func(id string) error { return u.client.deleteBlockUnlessHeld(ctx, id) })
}

// blockChanges gives the blocks that a change detaches, and those beside its own that it attaches.
func (a *Agent) blockChanges(from, to AgentSpec) (detach, attach []string) {
	var own, displaced []string
	for _, entry := range to.Memory.Blocks {
		if adopted := a.blockToAdopt(entry); entry.ID == "" && adopted != nil {
			entry.ID = adopted.ID
		}
		own = append(own, entry.ID)
		if other := a.BlockByLabel(entry.Label); other != nil && entry.moves() && slices.Contains(to.Memory.Displace, other.ID) {
			displaced = append(displaced, other.ID)
		}
	}
	detach, attach = members(from.BlockIDs, to.BlockIDs, a.BlockIDs(own, slices.Concat(from.BlockIDs, to.BlockIDs)))
	unwanted := api.Without(slices.Concat(detach, to.Memory.Release, displaced), slices.Concat(own, to.BlockIDs))
	return api.Without(idsOf(a.Blocks), api.Without(idsOf(a.Blocks), unwanted)), attach
}

// moves reports whether the entry lays claim to its label.
func (b MemoryBlock) moves() bool {
	return b.Prior == nil || b.Prior.Label != b.Label
}

func (u *agentUpdate) changeMemoryBlock(ctx context.Context, entry MemoryBlock) error {
	change := api.Change[BlockSpec]{From: valueOr(entry.Prior, BlockSpec{}), To: entry.BlockSpec}
	if entry.Prior != nil && !entry.changesPrompt(change.From) {
		return nil
	}
	block, err := u.client.FindMemoryBlock(ctx, u.live, entry)
	if err != nil {
		return err
	}
	if block == nil {
		return u.addMemoryBlock(ctx, entry.BlockSpec)
	}
	if entry.Prior == nil {
		change.From.ReadOnly = block.ReadOnly
	}
	if !entry.patchBody(change.From, block).changesNothing() {
		if err := u.rewriteBlock(ctx, block.ID, change); err != nil {
			return err
		}
	}
	if entry.moves() && u.live.BlockByID(block.ID) == nil {
		return u.relink(ctx, Blocks, nil, []string{block.ID})
	}
	return nil
}

func (u *agentUpdate) rewriteBlock(ctx context.Context, id string, change api.Change[BlockSpec]) error {
	if err := u.beforePromptChange(ctx); err != nil {
		return err
	}
	return cmp.Or(u.journal.changeBlock(ctx, id, change), u.reread(ctx))
}

// memoryMarker is the same in every attempt to give an agent a block, so that one finds what another has left.
func memoryMarker(agentID, label string) string {
	return digest(agentID + "/" + label)
}

// addMemoryBlock leaves the block attached, where the next update finds it by its label, or else
// unattached, where that finds it by its marker.
func (u *agentUpdate) addMemoryBlock(ctx context.Context, spec BlockSpec) error {
	marker := memoryMarker(u.live.ID, spec.Label)
	// One that the agent has written to and given up is kept as it is.
	unchanged := func(block *Block) bool {
		return block.Metadata.markedBy(marker) && block.Value == valueOr(spec.Value, spec.InitialValue) && spec.patchBody(BlockSpec{ReadOnly: block.ReadOnly}, block).changesNothing()
	}
	find := func(ctx context.Context, _ string) (*Block, error) {
		return u.client.unheldBlocks(spec.Label).find(ctx, unchanged)
	}
	began, _ := u.client.blocks.now()
	block, err := u.client.leftBlock(ctx, spec.Label, marker, find)
	if errors.Is(err, api.ErrNotFound) {
		block, err = u.client.createBlock(ctx, spec, marker, find)
	}
	if err != nil {
		return err
	}
	// The attach reads the block. For many agents, that would read ahead through all the server's blocks.
	u.client.blocks.keep(began, block)
	graceful, cancel := api.WithGrace(ctx)
	defer cancel()
	if err := u.relink(graceful, Blocks, nil, []string{block.ID}); err != nil {
		return errors.Join(err, u.client.deleteBlockUnlessHeld(graceful, block.ID))
	}
	return nil
}

func (c *Client) unheldBlocks(label string) pages[*Block] {
	return c.blockPages(labelFilter(url.Values{"connected_to_agents_count_lt": {"1"}}, label))
}

// leftBlock runs find only if an earlier run has left a block with the marker. Every deleted agent leaves its
// blocks behind, so the unheld ones of a label are listed once, however many agents get that label.
func (c *Client) leftBlock(ctx context.Context, label, marker string, find api.Finder[*Block]) (*Block, error) {
	stored, _ := c.leftMarkers.LoadOrStore(label, &memo[map[string]bool]{})
	listing, _ := stored.(*memo[map[string]bool])
	markers, err := listing.get(ctx, func(ctx context.Context) (map[string]bool, error) {
		markers := map[string]bool{}
		for block, err := range c.unheldBlocks(label).all(ctx) {
			if err != nil {
				return nil, err
			}
			markers[block.Metadata.text(markerKey)] = true
		}
		return markers, nil
	})
	if err != nil || !markers[marker] {
		return nil, cmp.Or(err, api.ErrNotFound)
	}
	return find(ctx, "")
}
