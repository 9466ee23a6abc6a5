package client

import (
	"context"
	"errors"
	"slices"

	"terraform-provider-letta/internal/api"
)

// Relation is one kind of link between an agent and another object.
type Relation struct {
	// InPrompt is true when a link shows in the agent's prompt.
	InPrompt bool

	held func(ctx context.Context, c *Client, agent *Agent) ([]string, error)
	// attach and detach run under the agent's lock, on a fresh read. Both may be repeated.
	// The journal is that of the resource that asks for the write.
	attach, detach func(ctx context.Context, c *Client, j *Journal, agent *Agent, id string) error
	// settle, if set, follows an attach or a detach of its own, and reads the agent if it must. Those
	// two then get only the agent's ID, so that many links do not read a growing agent each.
	settle func(ctx context.Context, c *Client, agentID, id string, attached bool) error
}

// Holds reports whether the agent has the object. It is ErrNotFound when the agent is gone.
func (c *Client) Holds(ctx context.Context, relation *Relation, agentID, id string) (bool, error) {
	agent, err := c.Agent(ctx, agentID)
	if err != nil {
		return false, err
	}
	held, err := relation.held(ctx, c, agent)
	return slices.Contains(held, id), err
}

// Attach links an object to an agent. Its recompile needs no note: if the run dies, the next one attaches again.
func (c *Client) Attach(ctx context.Context, relation *Relation, agentID, id string) error {
	err := c.changeLink(ctx, c.Journal(agentID+"/"+id), relation, agentID, id, true)
	if relation.InPrompt && (err == nil || api.MayHaveActed(err)) {
		return errors.Join(err, c.Recompile(ctx, agentID))
	}
	return err
}

// Detach unlinks an object from an agent. It succeeds when there is no such link. The key of its
// journal is the two IDs, joined by a slash.
func (c *Client) Detach(ctx context.Context, relation *Relation, agentID, id string) error {
	journal := c.Journal(agentID + "/" + id)
	detach := func() error {
		return api.IgnoreMissing(c.changeLink(ctx, journal, relation, agentID, id, false), agentID, id)
	}
	if !relation.InPrompt {
		return detach()
	}
	return journal.changingPrompts(ctx, func() ([]string, error) { return []string{agentID}, nil }, detach)
}

func (c *Client) changeLink(ctx context.Context, j *Journal, relation *Relation, agentID, id string, attach bool) error {
	write := func(live *Agent) error {
		defer c.agents.drop(agentID)
		if attach {
			return relation.attach(ctx, c, j, live, id)
		}
		return relation.detach(ctx, c, j, live, id)
	}
	if relation.settle == nil {
		return c.writeAgent(ctx, agentID, write)
	}
	if err := c.locks.Hold(ctx, agentID, func() error { return write(&Agent{ID: agentID}) }); err != nil {
		return err
	}
	return relation.settle(ctx, c, agentID, id, attach)
}
