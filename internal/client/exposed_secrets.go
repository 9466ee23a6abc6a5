package client

import (
	"context"
	"maps"
	"slices"
)

// ExposedSecrets gives the values that a tool's or a model's output could repeat: the provider's
// own, the sandbox's variables, and the secrets of the agent, which may be nil.
func (c *Client) ExposedSecrets(ctx context.Context, agent *Agent) []string {
	secrets := c.secretsOf(nil)
	if agent != nil {
		secrets = slices.AppendSeq(secrets, maps.Values(agent.SecretValues()))
	}
	// Letta Cloud has no sandbox configuration, which must not stop a run.
	if row, err := c.sandboxConfigRow(ctx); err == nil {
		variables, _ := pagesOf(c, listSandboxVariables, nil, row.ID).collect(ctx)
		for _, variable := range variables {
			secrets = append(secrets, variable.Value)
		}
	}
	return slices.DeleteFunc(secrets, func(secret string) bool { return len(secret) < shortestSecret })
}
