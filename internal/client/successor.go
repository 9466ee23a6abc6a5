package client

import (
	"context"
	"slices"
	"strings"

	"terraform-provider-letta/internal/api"
)

// Letta takes a deleted object from all its agents. So that an object made in its place gets them back, they are
// noted on the server before the delete. The note outlives a run that fails between the two.

// A note has one word for each link: the agent's ID, a slash, and the name of the part that it holds.
const successorKeyPrefix = "successor "

// NoteHolders records the agents that hold objects, for the successor that has the key. An MCP server has one object
// for each tool, by its name. Anything else has a single object, named "".
func (c *Client) NoteHolders(ctx context.Context, key string, holders map[string][]Holder) error {
	var links []string
	for name, agents := range holders {
		for _, agent := range agents {
			links = append(links, agent.ID+"/"+name)
		}
	}
	defer c.notes.drop()
	return c.NoteRecompile(ctx, successorKeyPrefix+key, links)
}

// AttachToNotedHolders gives each of the objects to the agents that are noted for its name, and then deletes the note.
func (c *Client) AttachToNotedHolders(ctx context.Context, key string, relation *Relation, objectIDs map[string]string) error {
	links, err := c.NotedRecompile(ctx, successorKeyPrefix+key)
	if err != nil || len(links) == 0 {
		return err
	}
	err = forEach(slices.Compact(slices.Sorted(slices.Values(links))), func(link string) error {
		agentID, name, _ := strings.Cut(link, "/")
		if objectIDs[name] == "" {
			return nil
		}
		return api.IgnoreNotFound(c.Attach(ctx, relation, agentID, objectIDs[name]))
	})
	if err != nil {
		return err
	}
	return c.ForgetRecompile(ctx, successorKeyPrefix+key)
}

// ForgetHolders deletes the note, if there is one, when no successor will come.
func (c *Client) ForgetHolders(ctx context.Context, key string) error {
	return c.AttachToNotedHolders(ctx, key, nil, nil)
}
