package client

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/hashicorp/go-version"

	"terraform-provider-letta/internal/api"
)

var getHealth = endpoint[none, health]{method: http.MethodGet, path: "/health/", retry: api.Repeatable}

type health struct {
	Version string `json:"version"`
}

// TestedVersion is the last release of the V1 server, and the one that this package is made for.
const TestedVersion = "0.16.8"

// Version gives the server's version. Letta tells it to anyone, so it proves nothing about the password.
func (c *Client) Version(ctx context.Context) (string, error) {
	return c.version.get(ctx, func(ctx context.Context) (string, error) { return versionIn(getHealth.call(ctx, c, none{})) })
}

// OldServerError refuses a write to a server before TestedVersion.
type OldServerError struct {
	Running string
}

func (e *OldServerError) Error() string {
	return fmt.Sprintf("the server is Letta %s, and the provider writes only to %s", e.Running, TestedVersion)
}

// CheckVersion returns an *OldServerError for a self-hosted server before TestedVersion. It asks once, briefly, and
// passes a server that does not answer: the same apply may start it, and apply checks again.
func (c *Client) CheckVersion(ctx context.Context) error {
	if c.config.BaseURL == nil || c.IsCloud() {
		return nil
	}
	c.versionCheck.Do(func() {
		ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
		running, _ := c.version.get(ctx, func(ctx context.Context) (string, error) { return versionIn(getHealth.attempt(ctx, c, none{}, nil)) })
		if parsed, err := version.NewVersion(running); err == nil && parsed.Core().LessThan(version.Must(version.NewVersion(TestedVersion))) {
			c.tooOld = &OldServerError{Running: parsed.Core().String()}
		}
	})
	return c.tooOld
}

func versionIn(answer health, err error) (string, error) {
	if err == nil && answer.Version == "" {
		err = &APIError{Operation: "GET /v1/health/", Kind: ErrNotLetta, Detail: "the answer has no version"}
	}
	return answer.Version, err
}
