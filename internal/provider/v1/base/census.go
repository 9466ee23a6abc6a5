package base

import (
	"context"
	"iter"
	"slices"

	"terraform-provider-letta/internal/client"
)

// Census is one reading of every agent. Export and the list of blocks decide from it whom a block or an archive belongs to.
type Census struct {
	// Agents has neither the sleeptime companions nor those that are Hidden.
	Agents, Hidden []*client.Agent
	holders        map[string][]string
	sleeptime      map[string]bool
	archivists     map[string]bool
}

// TakeCensus reads every agent.
func TakeCensus(ctx context.Context, c *client.Client) (*Census, error) {
	agents, err := c.EveryAgent(ctx)
	return censusOf(agents), err
}

func censusOf(agents []*client.ListedAgent) *Census {
	census := &Census{holders: map[string][]string{}, sleeptime: map[string]bool{}, archivists: map[string]bool{}}
	for _, listed := range agents {
		census.count(&listed.Agent, listed.Hidden)
	}
	return census
}

func (c *Census) count(agent *client.Agent, hidden bool) {
	for _, block := range agent.Blocks {
		switch {
		case agent.MadeBySleeptime(block):
			c.sleeptime[block.ID] = true
		case !agent.IsCompanion():
			c.holders[block.ID] = append(c.holders[block.ID], agent.Name)
		}
	}
	c.archivists[agent.ID] = slices.Contains(agent.BuiltinTools(), "archival_memory_insert")
	switch {
	case agent.IsCompanion():
	case hidden:
		c.Hidden = append(c.Hidden, agent)
	default:
		c.Agents = append(c.Agents, agent)
	}
}

// Held gives a block with its holders, and false for one that sleeptime made for itself.
func (c *Census) Held(block *client.Block) (CountedBlock, bool) {
	holders := c.holders[block.ID]
	return CountedBlock{block, holders}, len(holders) > 0 || !c.sleeptime[block.ID]
}

// MayHoldLearning reports whether agents can write to an archive, or Letta made it because one did.
func (c *Census) MayHoldLearning(archive *client.Archive, holderIDs []string) bool {
	return archive.MadeByLetta() || len(holderIDs) == 0 ||
		slices.ContainsFunc(holderIDs, func(id string) bool { return c.archivists[id] })
}

// CountedBlock is a block with the names of the agents that hold it, companions aside.
type CountedBlock struct {
	*client.Block
	Holders []string
}

// Private reports whether the block belongs to one agent.
func (b CountedBlock) Private() bool { return len(b.Holders) == 1 }

// CountedBlocks is the client's Blocks without those that sleeptime made for itself, and with only the private or
// the other ones unless private is nil. A block does not say who holds it, so this reads every agent.
func CountedBlocks(ctx context.Context, c *client.Client, label string, tags []string, private *bool) iter.Seq2[CountedBlock, error] {
	return func(yield func(CountedBlock, error) bool) {
		census, err := TakeCensus(ctx, c)
		if err != nil {
			yield(CountedBlock{}, err)
			return
		}
		for block, err := range c.Blocks(ctx, label, tags) {
			if err != nil {
				yield(CountedBlock{}, err)
				return
			}
			held, wanted := census.Held(block)
			if wanted && (private == nil || held.Private() == *private) && !yield(held, nil) {
				return
			}
		}
	}
}
