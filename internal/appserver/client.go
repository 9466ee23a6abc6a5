// Package appserver speaks the WebSocket protocol of Letta's App Server and hides its quirks: a call
// here does what its name says, or returns an error.
//
// A failure that both kinds of server have, such as a missing object, is the error of package client.
package appserver

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-cleanhttp"
	"golang.org/x/sync/semaphore"
)

// Config says where the server is and how to reach it.
type Config struct {
	URL       *url.URL // from ParseURL
	Token     string
	Headers   map[string]string
	UserAgent string
	// RootCAs replaces the system's authorities when set.
	RootCAs *x509.CertPool
	// Timeout bounds one attempt of one request.
	Timeout    time.Duration
	MaxRetries int
}

// Client is safe for concurrent use. It keeps the list of models, so it should live for one
// Terraform run and no longer.
type Client struct {
	config Config
	http   *http.Client
	// unusable is the answer to every call of a client that has no server.
	unusable error
	// down is set while retries have given up, so that the rest of the run fails without them.
	down atomic.Bool

	// connecting guards current and info.
	connecting *semaphore.Weighted
	current    *connection
	info       Info

	agents  sync.Map // ID -> *agentLock
	catalog catalog
}

// New returns a client. It connects at its first call.
func New(config Config) *Client {
	transport := cleanhttp.DefaultTransport()
	transport.TLSClientConfig = &tls.Config{RootCAs: config.RootCAs, MinVersion: tls.VersionTLS12}
	// A WebSocket's handshake needs HTTP/1.1.
	transport.ForceAttemptHTTP2 = false
	return &Client{config: config, connecting: semaphore.NewWeighted(1), http: &http.Client{
		Transport: transport,
		// A redirect could expose the token.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// Unusable returns a client whose calls fail with the reason.
func Unusable(reason error) *Client {
	c := New(Config{})
	c.unusable = reason
	return c
}

// ParseURL accepts a server's address with or without a path prefix, `/ws` and a final slash.
func ParseURL(address string) (*url.URL, error) {
	base, err := url.Parse(strings.TrimSpace(address))
	switch {
	case err != nil || httpScheme(base.Scheme) == "" || base.Hostname() == "":
		// The address is not quoted: a malformed one may hold a token.
		return nil, errors.New("it must start with http://, https://, ws:// or wss:// and name a host, as in ws://localhost:4500")
	case base.User != nil:
		return nil, errors.New("it must not hold a user name or password; use `app_server_token` or `headers`")
	case base.RawQuery != "" || base.Fragment != "":
		return nil, fmt.Errorf("it must end with its path, as in %s://%s%s", base.Scheme, base.Host, base.Path)
	}
	base.Path = strings.TrimSuffix(strings.TrimRight(base.Path, "/"), "/ws")
	base.RawPath = ""
	return base, nil
}

func httpScheme(scheme string) string {
	return map[string]string{"http": "http", "ws": "http", "https": "https", "wss": "https"}[scheme]
}

func (c *Client) address(path string) string {
	base := *c.config.URL
	base.Scheme = httpScheme(base.Scheme)
	return base.String() + path
}

func (c *Client) header() http.Header {
	header := http.Header{"User-Agent": {c.config.UserAgent}}
	for name, value := range c.config.Headers {
		header.Set(name, value)
	}
	if c.config.Token != "" {
		header.Set("Authorization", "Bearer "+c.config.Token)
	}
	return header
}

// agentLock serializes the writes to one agent. The server does not: parallel memory writes fail in
// git, and parallel writes of secrets can lose one.
type agentLock struct {
	turn *semaphore.Weighted
	// recompiled is true while no memory write has followed the last recompile.
	recompiled bool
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
