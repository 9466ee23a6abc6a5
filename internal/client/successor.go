package client

import (
	"context"
	"strings"

	"terraform-provider-letta/internal/api"
)

// Letta takes a deleted object from all its agents. So that an object made in its place gets them back, they are
// noted on the server before the delete. The note outlives a run that fails between the two.

func (c *Client) successorJournal(key string) *Journal { return c.Journal("successor " + key) }

// NoteHolders records the agents that hold objects, for the successor that has the key. An MCP server has one object
// for each tool, by its name. Anything else has a single object, named "".
func (c *Client) NoteHolders(ctx context.Context, key string, holders map[string][]Holder) error {
	var links []string
	for name, agents := range holders {
		for _, agent := range agents {
			links = append(links, agent.ID+"/"+name)
		}
	}
	return c.successorJournal(key).Add(ctx, Work{WorkAttachSuccessor: links})
}

// AttachToNotedHolders gives each of the objects to the agents that are noted for its name, and then deletes the note.
func (c *Client) AttachToNotedHolders(ctx context.Context, key string, relation *Relation, objectIDs map[string]string) error {
	journal := c.successorJournal(key)
	pending, err := journal.Pending(ctx)
	if err != nil {
		return err
	}
	err = forEach(pending[WorkAttachSuccessor], func(link string) error {
		agentID, name, _ := strings.Cut(link, "/")
		if objectIDs[name] == "" {
			return nil
		}
		return api.IgnoreMissing(c.Attach(ctx, relation, agentID, objectIDs[name]), agentID)
	})
	if err != nil {
		return err
	}
	return journal.Remove(ctx, pending)
}

// ForgetHolders deletes the note, if there is one, when no successor will come.
func (c *Client) ForgetHolders(ctx context.Context, key string) error {
	return c.successorJournal(key).Clear(ctx, WorkAttachSuccessor)
}
