package client

import (
	"context"
	"slices"
	"strings"
)

// No route says what Letta gives a new agent by itself. These tell its defaults from what someone has chosen.

// HasLettasDescription reports whether the description is the one that Letta gives a block of this label.
func (b *Block) HasLettasDescription() bool {
	return HasStockDescription(b.Label) && strings.HasPrefix(b.Description, "The "+b.Label+" block: Stores ")
}

// HasDefaultTools reports whether the built-in tools are those that a new agent like this one gets.
func (a *Agent) HasDefaultTools() bool {
	return a.Type == DefaultAgentType && !a.EnableSleeptime &&
		slices.Equal(slices.Sorted(slices.Values(a.BuiltinTools())), []string{"conversation_search", "memory_insert", "memory_replace"})
}

// HasOwnEndpoint reports whether the agent calls its model at another address than the model's provider has.
func (c *Client) HasOwnEndpoint(ctx context.Context, agent *Agent) (bool, error) {
	listed, err := c.modelOf(ctx, agent)
	return agent.LLMConfig.Endpoint != "" && agent.LLMConfig.Endpoint != listed.Endpoint, err
}

const defaultSleeptimeFrequency = 5

// OwnSleeptime gives the settings in which the agent's companion differs from a new one.
func (c *Client) OwnSleeptime(ctx context.Context, agent *Agent) (own SleeptimeSpec, err error) {
	if own.On = agent.Sleeptime(); !own.On {
		return own, nil
	}
	companion, err := c.Agent(ctx, agent.CompanionID())
	if err != nil {
		return own, err
	}
	if handle := companion.LLMConfig.HandleOrName(); handle != agent.LLMConfig.HandleOrName() {
		own.Model = handle
	}
	if agent.Group.Frequency != defaultSleeptimeFrequency {
		own.Frequency = agent.Group.Frequency
	}
	return own, nil
}

// Tuned reports whether any setting is given.
func (s SleeptimeSpec) Tuned() bool {
	return s.Model != "" || s.Frequency != 0
}
