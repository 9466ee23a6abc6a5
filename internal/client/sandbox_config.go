package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"terraform-provider-letta/internal/api"
)

var (
	listSandboxConfigs = endpoint[none, []sandboxConfigRow]{
		method: http.MethodGet, path: "/sandbox-config/", retry: api.Repeatable, query: url.Values{"sandbox_type": {BackendE2B}},
	}
	// The server has one row of each type, and POST replaces it.
	postSandboxConfig = endpoint[sandboxConfigRequest, sandboxConfigRow]{method: http.MethodPost, path: "/sandbox-config/", retry: api.Repeatable}
)

const sandboxConfigLock = "sandbox config"

// DefaultSandboxTimeout is a sandbox's lifetime in seconds.
const DefaultSandboxTimeout = 300

// SandboxConfig is the server's one E2B configuration.
type SandboxConfig struct {
	// Timeout is always sent: Letta guesses the type from the keys, and would overwrite the local row.
	Timeout int64 `json:"timeout"`
	// PipRequirements reach the sandbox's shell as they are.
	PipRequirements []string `json:"pip_requirements"`
	// Template is the server's E2B_SANDBOX_TEMPLATE_ID when the row was last written. A write ignores it.
	Template string `json:"template,omitempty"`
}

type sandboxConfigRequest struct {
	Config SandboxConfig `json:"config"`
}

type sandboxConfigRow struct {
	ID     string        `json:"id"`
	Type   string        `json:"type"`
	Config SandboxConfig `json:"config"`
}

// SandboxConfig reads the E2B configuration. It is ErrNotFound until a write or a tool run makes it.
func (c *Client) SandboxConfig(ctx context.Context) (SandboxConfig, error) {
	row, err := c.sandboxConfigRow(ctx)
	return row.Config, err
}

// SharedSandboxConfig is SandboxConfig for a plan, in which one read answers for all its tools.
func (c *Client) SharedSandboxConfig(ctx context.Context) (SandboxConfig, error) {
	return c.sandboxConfig.get(ctx, c.SandboxConfig)
}

func (c *Client) sandboxConfigRow(ctx context.Context) (sandboxConfigRow, error) {
	rows, err := listSandboxConfigs.call(ctx, c, none{})
	if err != nil {
		return sandboxConfigRow{}, err
	}
	if len(rows) == 0 {
		return sandboxConfigRow{Config: SandboxConfig{Timeout: DefaultSandboxTimeout}}, api.ErrNotFound
	}
	return rows[0], nil
}

// UpdateSandboxConfig writes the settings that change, keeps the others, and returns them with the server's current template.
// There is no delete: that would take the variables with it.
func (c *Client) UpdateSandboxConfig(ctx context.Context, change api.Change[SandboxConfig]) (SandboxConfig, error) {
	var row sandboxConfigRow
	err := c.locks.Hold(ctx, sandboxConfigLock, func() (err error) {
		if row, err = c.sandboxConfigRow(ctx); api.IgnoreNotFound(err) != nil {
			return err
		}
		row, err = c.writeSandboxConfig(ctx, SandboxConfig{
			Timeout:         api.Merge(change.From.Timeout, change.To.Timeout, row.Config.Timeout),
			PipRequirements: mergeRequirements(change.From.PipRequirements, change.To.PipRequirements, row.Config.PipRequirements),
		})
		return err
	})
	return row.Config, err
}

func (c *Client) writeSandboxConfig(ctx context.Context, config SandboxConfig) (sandboxConfigRow, error) {
	defer c.sandboxConfig.drop()
	row, err := postSandboxConfig.call(ctx, c, sandboxConfigRequest{Config: config})
	if hasStatus(err, http.StatusConflict) {
		// Another client created the row at the same moment.
		row, err = postSandboxConfig.call(ctx, c, sandboxConfigRequest{Config: config})
	}
	if err == nil && row.Type != BackendE2B {
		err = fmt.Errorf("the server stored the E2B configuration as its %q configuration", row.Type)
	}
	return row, err
}

// serverTemplate asks for the server's E2B_SANDBOX_TEMPLATE_ID. The stored value goes stale when the
// server restarts, but a write without one is answered with the current setting.
func (c *Client) serverTemplate(ctx context.Context) (string, error) {
	if err := c.CheckVersion(ctx); err != nil {
		return "", err
	}
	config, err := c.UpdateSandboxConfig(ctx, api.Change[SandboxConfig]{})
	return config.Template, err
}

// sandboxConfigID gives the row's ID, and makes the row if there is none.
func (c *Client) sandboxConfigID(ctx context.Context) (string, error) {
	var row sandboxConfigRow
	err := c.locks.Hold(ctx, sandboxConfigLock, func() (err error) {
		if row, err = c.sandboxConfigRow(ctx); errors.Is(err, api.ErrNotFound) {
			row, err = c.writeSandboxConfig(ctx, row.Config)
		}
		return err
	})
	return row.ID, err
}
