package client

import (
	"cmp"
	"context"
	"net/url"

	"terraform-provider-letta/internal/api"
)

// StockAgent shows the prompt and the built-in tools that Letta gives a new agent like the one in spec.
// No route reports them, so it makes a hidden agent, and deletes it again.
func (c *Client) StockAgent(ctx context.Context, forID string, spec AgentSpec) (*Agent, error) {
	live, err := c.Agent(ctx, forID)
	if err != nil {
		return nil, err
	}
	// The name is the same on every attempt, so an attempt finds the agent that a killed one has left.
	name := "terraform-defaults-" + forID
	find := func(ctx context.Context, name string) (*Agent, error) {
		named := c.agentPages(url.Values{"name": {name}, "show_hidden_agents": {"true"}})
		return named.find(ctx, func(*Agent) bool { return true })
	}
	remove := func(agent *Agent) error {
		graceful, cancel := api.WithGrace(ctx)
		defer cancel()
		return c.DeleteAgent(graceful, agent.ID, nil)
	}
	left, err := find(ctx, name)
	if err == nil {
		err = remove(left)
	}
	if api.IgnoreNotFound(err) != nil {
		return nil, err
	}

	request := createAgentRequest{Type: live.Type, IncludeBaseTools: true, InitialMessages: []none{}, Hidden: true}
	// The agent's own llm_config works even if the server no longer lists its model.
	request.Name, request.Config = &name, live.LLMConfig.raw
	if spec.Sleeptime.On {
		request.EnableSleeptime, request.Embedding = new(true), new(cmp.Or(spec.Embedding, live.Embedding.HandleOrName()))
	}
	stock, err := create(ctx, c, name, find, func(ctx context.Context) (*Agent, error) { return postAgent.call(ctx, c, request) })
	if err != nil {
		return nil, err
	}
	return stock, remove(stock)
}
