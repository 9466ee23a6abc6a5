package client

import (
	"context"
	"net/url"
)

// Holder is an agent that has a tool, a block, a folder or an archive.
type Holder struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Type string `json:"agent_type"`
}

func (h Holder) ObjectID() string { return h.ID }

// IsCompanion reports whether the holder only serves another agent.
func (h Holder) IsCompanion() bool { return (&Agent{Type: h.Type}).IsCompanion() }

// toolHolder is what a scan keeps of an agent.
type toolHolder struct {
	Holder
	approvals []string
	// ruled has the name, metadata marker, tools and rules of an agent that has rules other than approvals.
	ruled *Agent
}

// ToolHolders gives the agents that hold a tool. It is for a plan: one scan answers for all tools.
func (c *Client) ToolHolders(ctx context.Context, toolID string) ([]Holder, error) {
	scanned, err := c.toolHolders.get(ctx, c.scanToolHolders)
	var holders []Holder
	for _, holder := range scanned[toolID] {
		holders = append(holders, holder.Holder)
	}
	return holders, err
}

// ToolHoldersNow is ToolHolders for an apply: it answers from a scan that began after the call.
func (c *Client) ToolHoldersNow(ctx context.Context, toolID string) ([]Holder, error) {
	c.toolHolders.drop()
	return c.ToolHolders(ctx, toolID)
}

// toolHoldersNow answers from a scan that began after the call. Parallel callers share one.
func (c *Client) toolHoldersNow(ctx context.Context, toolID string) ([]*toolHolder, error) {
	c.toolHolders.drop()
	scanned, err := c.toolHolders.get(ctx, c.scanToolHolders)
	return scanned[toolID], err
}

// scanToolHolders maps each tool to the agents that hold it. Letta cannot filter agents by tool.
func (c *Client) scanToolHolders(ctx context.Context) (map[string][]*toolHolder, error) {
	holders := map[string][]*toolHolder{}
	for agent, err := range c.agentPages(url.Values{"include": {"agent.tools"}, "show_hidden_agents": {"true"}}).all(ctx) {
		if err != nil {
			return nil, err
		}
		holder := &toolHolder{Holder: Holder{ID: agent.ID, Name: agent.Name, Type: agent.Type}, approvals: approvalsIn(agent.ToolRules)}
		if len(agent.ToolRules) > len(holder.approvals) {
			holder.ruled = &Agent{Name: agent.Name, Metadata: Metadata{markerKey: agent.Metadata[markerKey]}, Tools: agent.Tools, ToolRules: agent.ToolRules}
		}
		for _, tool := range agent.Tools {
			holders[tool.ID] = append(holders[tool.ID], holder)
		}
	}
	return holders, nil
}

// BlockHolders gives the agents that hold a block.
func (c *Client) BlockHolders(ctx context.Context, id string) ([]Holder, error) {
	return pagesOf(c, listBlockHolders, nil, id).collect(ctx)
}

func (c *Client) blockHolders(ctx context.Context, id string) ([]string, error) {
	holders, err := c.BlockHolders(ctx, id)
	return idsOf(holders), err
}
