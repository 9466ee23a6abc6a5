package appserver

import (
	"context"

	"terraform-provider-letta/internal/api"
)

// SandboxError says why the server could not run code in E2B.
type SandboxError struct {
	Reason string
	// Lasting is set when the template or the server's environment is at fault, and not a busy or unreachable E2B.
	Lasting bool
}

func (e *SandboxError) Error() string { return e.Reason }

// CheckTemplate has the server run a line of code in a sandbox, and returns a *SandboxError if that fails.
// The template "" is that of the server's environment. It installs the provider's mod if that is missing.
func (c *Client) CheckTemplate(ctx context.Context, template string) error {
	if _, err := c.ensureMod(ctx); err != nil {
		return err
	}
	answer, err := c.askMod(ctx, noAgent, modRequest{Template: &template}, nil)
	if err != nil || answer.Failure == "" {
		return err
	}
	return &SandboxError{Reason: api.Redact(answer.Reason, nil), Lasting: answer.Failure == "refused"}
}
