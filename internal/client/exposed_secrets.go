package client

import (
	"context"
	"errors"
	"maps"
	"slices"
)

// ExposedSecrets gives the values that a tool's or a model's output could repeat: the provider's
// own, the sandbox's variables, and those of the agent and its MCP servers. The agent may be nil.
func (c *Client) ExposedSecrets(ctx context.Context, agent *Agent) ([]string, error) {
	secrets := c.secretsOf(nil)
	variables, err := c.SandboxVariables(ctx)
	// Letta Cloud has no sandbox configuration.
	if err != nil && !errors.Is(err, ErrNoRoute) && !errors.Is(err, ErrRetired) {
		return nil, err
	}
	for _, variable := range variables {
		secrets = append(secrets, variable.Value)
	}
	if agent == nil {
		return secrets, nil
	}
	if agent.HidesSecrets() {
		return nil, errors.New("the server does not show the values of the agent's secrets")
	}
	ofMCP, err := c.mcpSecrets(ctx, agent)
	return slices.Concat(secrets, slices.Collect(maps.Values(agent.SecretValues())), ofMCP), err
}

// mcpSecrets covers every MCP server, since an agent's tools do not say which is theirs.
func (c *Client) mcpSecrets(ctx context.Context, agent *Agent) (secrets []string, err error) {
	if !slices.ContainsFunc(agent.Tools, func(tool AttachedTool) bool { return tool.Type == toolTypeMCP }) {
		return nil, nil
	}
	for server, err := range c.MCPServers(ctx) {
		if err != nil {
			return nil, err
		}
		secrets = append(append(secrets, server.Token), server.likelySecrets()...)
	}
	return secrets, nil
}
