package client

import (
	"context"
	"net/http"
	"slices"

	"terraform-provider-letta/internal/api"
)

var (
	attachBlock = endpoint[none, none]{method: http.MethodPatch, path: "/agents/{agent_id}/core-memory/blocks/attach/{block_id}", retry: api.Repeatable}
	detachBlock = endpoint[none, none]{method: http.MethodPatch, path: "/agents/{agent_id}/core-memory/blocks/detach/{block_id}", retry: api.Repeatable}
)

// Blocks links agents and memory blocks.
var Blocks = &Relation{
	InPrompt: true,
	held: func(_ context.Context, _ *Client, agent *Agent) ([]string, error) {
		return idsOf(agent.Blocks), nil
	},
	attach: func(ctx context.Context, c *Client, _ *Journal, agent *Agent, id string) error {
		block, err := c.Block(ctx, id)
		if err != nil {
			return err
		}
		if other := agent.BlockByLabel(block.Label); other != nil && other.ID != id {
			return &LabelClashError{Label: block.Label, First: other.ID, Second: id}
		}
		if err := CheckSeen(agent.Tags, []string{block.Label}); err != nil {
			return err
		}
		_, err = attachBlock.call(ctx, c, none{}, agent.ID, id)
		return err
	},
	// Letta passes an attach on to the sleeptime companion, and not a detach. The companion would go
	// on editing the block, and refuse the next one of that label.
	detach: func(ctx context.Context, c *Client, _ *Journal, agent *Agent, id string) error {
		for _, holder := range slices.Concat(agent.companions(), []string{agent.ID}) {
			_, err := detachBlock.call(ctx, c, none{}, holder, id)
			c.agents.drop(holder)
			if api.IgnoreNotFound(err) != nil {
				return err
			}
		}
		return nil
	},
}
