package appserver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"terraform-provider-letta/internal/api"

	"github.com/coder/websocket"
	"github.com/hashicorp/go-version"
)

const (
	// TestedVersion is the newest release of Letta Code that this package is tested with.
	TestedVersion = "0.34.98"
	// OldestVersion is tested too. An older release is refused.
	OldestVersion = "0.32.18"

	localBackend    = "local"
	protocolVersion = 1
	maxInfoBytes    = 1 << 20
	infoPath        = "/app-server-info"
)

// Info is what a server says of itself.
type Info struct {
	Backend         string `json:"backend"`
	Version         string `json:"letta_code_version"`
	ProtocolVersion int64  `json:"protocol_version"`
}

var describeServer = command[none, Info]{name: "app_server_info"}

// Info describes the server, which it has found to be supported.
func (c *Client) Info(ctx context.Context) (info Info, err error) {
	err = c.retry(ctx, api.Repeatable, func(ctx context.Context) (err error) {
		_, info, err = c.connect(ctx)
		return err
	})
	return info, err
}

// connect gives the connection that all calls share. It checks the server before it opens one.
func (c *Client) connect(ctx context.Context) (*connection, Info, error) {
	if err := c.connecting.Acquire(ctx, 1); err != nil {
		return nil, Info{}, c.unreachable("connect", err)
	}
	defer c.connecting.Release(1)
	if c.current != nil && c.current.usable() {
		return c.current, c.info, nil
	}
	info, infoErr := c.fetchInfo(ctx)
	// A server that listens under a path has only its socket there. What is above that path may be
	// another service, which must not be sent the token.
	underPath := errors.Is(infoErr, ErrNotAppServer) && c.config.URL.Path != ""
	if infoErr != nil && !underPath {
		return nil, info, infoErr
	}
	conn, err := c.dial(ctx)
	if err != nil {
		return nil, info, err
	}
	if underPath {
		info, err = describeServer.send(ctx, c, conn, none{})
	}
	if err = cmp.Or(err, info.unsupported()); err != nil {
		conn.retire()
		return nil, info, err
	}
	c.current, c.info = conn, info
	return conn, info, nil
}

// dial tries /ws, and then the address itself, which is where a server with a path of its own listens.
func (c *Client) dial(ctx context.Context) (*connection, error) {
	const operation = "open a WebSocket"
	status := http.StatusNotFound
	for _, path := range []string{"/ws", ""} {
		socket, resp, err := websocket.Dial(ctx, c.address(path), &websocket.DialOptions{HTTPClient: c.http, HTTPHeader: c.config.Header(c.config.Token)}) //nolint:bodyclose // Dial closes it.
		if err == nil {
			return newConnection(socket), nil
		}
		if resp == nil {
			return nil, c.unreachable(operation, err)
		}
		if status = resp.StatusCode; status != http.StatusNotFound {
			break
		}
	}
	return nil, statusError(operation, status)
}

func (i Info) unsupported() error {
	if err := i.check(); err != nil {
		return &Error{Operation: "check the server", Detail: err.Error(), Kind: ErrUnsupported}
	}
	return nil
}

// check looks at the version too, because the protocol's number has stayed the same through a breaking change.
func (i Info) check() error {
	switch {
	case !i.atLeast(OldestVersion):
		return fmt.Errorf("it is Letta Code %q", i.Version)
	case i.ProtocolVersion != protocolVersion:
		return fmt.Errorf("Letta Code %s speaks version %d of the protocol, not %d", i.Version, i.ProtocolVersion, protocolVersion)
	case i.Backend != localBackend:
		return fmt.Errorf("its backend is %q", i.Backend)
	}
	return nil
}

func (i Info) atLeast(release string) bool {
	running, err := version.NewVersion(i.Version)
	return err == nil && running.GreaterThanOrEqual(version.Must(version.NewVersion(release)))
}

// NewerThanTested reports whether the server came out after this package was last tested.
func (i Info) NewerThanTested() bool {
	return i.Version != TestedVersion && i.atLeast(TestedVersion)
}

func (c *Client) fetchInfo(ctx context.Context) (Info, error) {
	const operation = "GET " + infoPath
	var info Info
	status, err := c.get(ctx, infoPath, &info)
	switch {
	case err != nil:
		return info, c.unreachable(operation, err)
	case status == http.StatusOK && info.Version != "":
		return info, info.unsupported()
	case status == http.StatusUnauthorized || status == http.StatusNotFound:
		// A V1 server answers this one path without its password.
		var health struct{ Version, Status string }
		if status, _ := c.get(ctx, "/v1/health/", &health); status == http.StatusOK && health.Version != "" && health.Status != "" {
			return info, &Error{Operation: operation, Detail: fmt.Sprintf("%s is Letta %q", c.config.URL.Host, health.Version), Kind: ErrV1Server}
		}
	}
	return info, statusError(operation, status)
}

// get leaves answer alone unless the body is JSON.
func (c *Client) get(ctx context.Context, path string, answer any) (status int, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, c.address(path), nil)
	if err != nil {
		return 0, err
	}
	req.Header = c.config.Header(c.config.Token)
	resp, err := c.http.Do(req)
	if err != nil {
		return 0, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxInfoBytes))
	_ = json.Unmarshal(body, answer)
	return resp.StatusCode, err
}

func statusError(operation string, status int) error {
	failure := &Error{Operation: operation, Detail: fmt.Sprintf("the answer is %d %s", status, http.StatusText(status))}
	switch {
	case status == http.StatusUnauthorized:
		failure.Kind = ErrUnauthorized
	case status == http.StatusTooManyRequests || status >= http.StatusInternalServerError:
		failure.Kind, failure.Fate = ErrUnreachable, api.Fate{Passing: true, Down: true}
	default:
		failure.Kind, failure.Detail = ErrNotAppServer, failure.Detail+", and not what an App Server sends"
	}
	return failure
}

func (c *Client) unreachable(operation string, err error) *Error {
	if errors.Is(err, context.DeadlineExceeded) {
		return &Error{Operation: operation, Detail: fmt.Sprintf("no reply from %s within %s", c.config.URL.Host, c.config.Timeout), Kind: ErrNoReply,
			Fate: api.Fate{Passing: true, Down: true, Silent: true}}
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	return &Error{Operation: operation, Detail: api.Redact(err.Error(), c.config.Secrets(c.config.Token)), Kind: ErrUnreachable,
		Fate: api.Fate{Passing: !api.Misaddressed(err), Down: true}}
}
