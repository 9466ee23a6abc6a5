package client

import (
	"context"
	"slices"
	"strings"
)

// fleetJournal is what a fleet's rollouts have left to do, and no member shows. It is kept on the
// server, in a recompile note under the fleet's ID, since a run that is killed saves nothing.
type fleetJournal struct {
	// stale has the agents whose prompts may be older than what they are made from.
	stale map[string]bool
	// links has those that members may hold because of the fleet, whatever its state lists.
	links []Part
}

func (c *Client) fleetJournal(ctx context.Context, fleetID string) (fleetJournal, error) {
	pending, err := c.Journal(fleetID).Pending(ctx)
	return parseJournal(slices.Concat(pending[WorkRecompile], pending[WorkDetach])), err
}

func parseJournal(words []string) fleetJournal {
	journal := fleetJournal{stale: map[string]bool{}}
	for _, word := range words {
		if strings.Contains(word, ".") {
			journal.links = append(journal.links, Part(word))
		} else {
			journal.stale[word] = true
		}
	}
	return journal
}

// saveLinks makes these the links that the fleet has yet to detach.
func (c *Client) saveLinks(ctx context.Context, fleetID string, links []Part) error {
	journal, work := c.Journal(fleetID), Work{}
	for _, link := range links {
		work[WorkDetach] = append(work[WorkDetach], string(link))
	}
	if err := journal.Add(ctx, work); err != nil {
		return err
	}
	pending, _ := journal.Pending(ctx)
	return journal.Remove(ctx, Work{WorkDetach: pending[WorkDetach]}.minus(work))
}
