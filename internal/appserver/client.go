// Package appserver speaks the WebSocket protocol of Letta's App Server and hides its quirks: a call
// here does what its name says, or returns an error.
package appserver

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"

	"terraform-provider-letta/internal/api"

	"github.com/hashicorp/go-cleanhttp"
	"golang.org/x/sync/semaphore"
)

// Config says where the server is and how to reach it.
type Config struct {
	api.Connection
	URL   *url.URL // from ParseURL
	Token string
}

// Client is safe for concurrent use. It keeps the list of models, so it should live for one
// Terraform run and no longer.
type Client struct {
	config Config
	http   *http.Client
	// unusable is the answer to every call of a client that has no server.
	unusable error
	retrier  *api.Retrier
	// Fingerprint is api.Fingerprints, with the token for its key.
	Fingerprint func(objectID, text string) string

	// connecting guards current and info.
	connecting *semaphore.Weighted
	current    *connection
	info       Info

	agents sync.Map // ID -> *agentLock
	// locks is for what belongs to no one agent.
	locks   api.Locks
	catalog catalog
	// memoryPattern is the memory folder of noAgent, once it is known.
	memoryPattern atomic.Pointer[string]
	// mod is set once the provider's mod has answered.
	mod atomic.Pointer[modStatus]
	// hostDenied is set once the denial has been found whole, which the plan of every agent asks.
	hostDenied    atomic.Bool
	expectsDenial bool
}

// New returns a client. It connects at its first call.
func New(config Config) *Client {
	transport := cleanhttp.DefaultTransport()
	transport.TLSClientConfig = config.TLS()
	// A WebSocket's handshake needs HTTP/1.1.
	transport.ForceAttemptHTTP2 = false
	return &Client{
		config: config, retrier: config.Retrier(), connecting: semaphore.NewWeighted(1), http: api.WithoutRedirects(transport),
		Fingerprint: api.Fingerprints(config.Token),
	}
}

// Unusable returns a client whose calls fail with the reason.
func Unusable(reason error) *Client {
	c := New(Config{})
	c.unusable = reason
	return c
}

// ParseURL accepts a server's address with or without a path prefix, `/ws` and a final slash.
func ParseURL(address string) (*url.URL, error) {
	return api.AddressForm{Schemes: []string{"http", "https", "ws", "wss"}, Root: "/ws", Example: "ws://localhost:4500", Credential: "app_server_token"}.Parse(address)
}

func (c *Client) address(path string) string {
	base := *c.config.URL
	base.Scheme = strings.Replace(base.Scheme, "ws", "http", 1)
	return base.String() + path
}

// agentLock serializes the writes to one agent. The server does not: parallel memory writes fail in
// git, and parallel writes of secrets can lose one.
type agentLock struct {
	turn *semaphore.Weighted
	// prompt is the text of the last recompile.
	prompt string
	// modErrors are those of the last reload.
	modErrors []modDiagnostic
	// modCommands are the IDs of the commands that the agent's mods offer. It is nil until they are asked for.
	modCommands []string
}

func (c *Client) locked(ctx context.Context, agentID string, write func(*agentLock) error) error {
	stored, _ := c.agents.LoadOrStore(agentID, &agentLock{turn: semaphore.NewWeighted(1)})
	lock, _ := stored.(*agentLock)
	if err := lock.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer lock.turn.Release(1)
	return write(lock)
}
