package client

import (
	"context"
	"net/http"
	"slices"

	"terraform-provider-letta/internal/api"
)

var (
	attachTool = endpoint[none, none]{method: http.MethodPatch, path: "/agents/{agent_id}/tools/attach/{tool_id}", retry: api.Repeatable}
	detachTool = endpoint[none, none]{method: http.MethodPatch, path: "/agents/{agent_id}/tools/detach/{tool_id}", retry: api.Repeatable}
)

// Tools links agents and tools. A tool's approval rule comes and goes with it.
var Tools = &Relation{
	held: func(_ context.Context, _ *Client, agent *Agent) ([]string, error) {
		return idsOf(agent.Tools), nil
	},
	// Letta adds a missing approval rule, also for a tool that is attached already.
	attach: func(ctx context.Context, c *Client, _ *Journal, agent *Agent, id string) error {
		_, err := attachTool.call(ctx, c, none{}, agent.ID, id)
		return err
	},
	detach: func(ctx context.Context, c *Client, _ *Journal, agent *Agent, id string) error {
		_, err := detachTool.call(ctx, c, none{}, agent.ID, id)
		return api.IgnoreNotFound(err)
	},
	settle: func(ctx context.Context, c *Client, agentID, id string, attached bool) error {
		tool, err := c.Tool(ctx, id)
		switch {
		case err != nil || !tool.DefaultRequiresApproval:
			return err
		case !attached:
			return c.setGates(ctx, agentID, func(*Agent) gates { return gates{lower: []string{tool.Name}} })
		}
		return c.joined(ctx, &c.gateChecksDue, agentID, func() error {
			live, err := c.agents.fresh(ctx, agentID)
			if err == nil {
				_, err = c.settleGates(ctx, live, gates{})
			}
			return err
		})
	},
}

// LacksApproval reports whether the tool should stop for approval on this agent, and would not.
func (a *Agent) LacksApproval(toolID string) bool {
	return slices.ContainsFunc(a.Tools, func(tool AttachedTool) bool {
		return tool.ID == toolID && slices.Contains(a.MissingApprovals(), tool.Name)
	})
}
