// Package client speaks the REST API of the Letta V1 server and hides its quirks: a call here does
// what its name says, or returns an error.
package client

import (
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
)

// Config says where the server is and how to reach it.
type Config struct {
	BaseURL   *url.URL // from ParseBaseURL
	Password  string
	ProjectID string
	Headers   map[string]string
	UserAgent string
	// RootCAs replaces the system's authorities when set.
	RootCAs *x509.CertPool
	// Timeout bounds one attempt of one request.
	Timeout    time.Duration
	MaxRetries int
}

// Client is safe for concurrent use. It keeps what it reads until a write makes it stale, so it
// should live for one Terraform run and no longer.
type Client struct {
	config Config
	http   *http.Client
	// down is set once retries have failed to connect, so that the rest of the run fails at once.
	down atomic.Bool

	// locks serializes the writes to one object, by its ID or name.
	locks keyedLocks

	agents *sharedReads[*Agent]
	tools  *sharedReads[*Tool]
	blocks *sharedReads[*Block]

	folders    *sharedReads[*Folder]
	archives   *sharedReads[*Archive]
	mcpServers *sharedReads[*MCPServer]
	files      sync.Map // folder ID -> *folderFiles

	builtinTools memo[[]*Tool]
	toolHolders  memo[map[string][]string]
	models       memo[[]Model]
	providers    memo[[]*ModelProvider]
	embeddings   memo[[]Embedding]
	probe        memo[probeOutcome]
	template     memo[string]
	variables    memo[[]SandboxVariable]
}

// New returns a client. It sends no request.
func New(config Config) *Client {
	transport := cleanhttp.DefaultPooledTransport()
	transport.TLSClientConfig = &tls.Config{RootCAs: config.RootCAs, MinVersion: tls.VersionTLS12}
	transport.MaxIdleConnsPerHost = 16
	// Letta closes idle connections after 5 s. Closing first spares a create from racing with that.
	transport.IdleConnTimeout = 3 * time.Second

	c := &Client{config: config, http: &http.Client{
		Transport: wholeAnswers{transport, config.Timeout},
		// Behind a TLS proxy, Letta redirects to plain http, which would expose the password.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	c.agents = newSharedReads(c.fetchAgent, c.agentPages(nil))
	c.tools = newSharedReads(c.fetchTool, c.toolPages(url.Values{"tool_types": {toolTypeCustom, toolTypeMCP}}))
	c.blocks = newSharedReads(c.fetchBlock, c.blockPages(nil))
	c.folders = newSharedReads(c.fetchFolder, pagesOf(c, listFolders, nil))
	c.archives = newSharedReads(c.fetchArchive, pagesOf(c, listArchives, nil))
	c.mcpServers = newSharedReads(c.fetchMCPServer, c.mcpServerPages())
	return c
}

// Unconfigured returns a client for a plan in which the server's address or password is not known
// yet. Its calls fail with ErrUnconfigured.
func Unconfigured() *Client {
	return New(Config{})
}

// ParseBaseURL accepts a server's address with or without a path prefix, `/v1` and a final slash.
func ParseBaseURL(address string) (*url.URL, error) {
	base, err := url.Parse(strings.TrimSpace(address))
	switch {
	case err != nil || (base.Scheme != "http" && base.Scheme != "https") || base.Hostname() == "":
		// The address is not quoted: a malformed one may hold a password.
		return nil, errors.New("it must start with http:// or https:// and name a host, as in http://localhost:8283")
	case base.User != nil:
		return nil, errors.New("it must not hold a user name or password; use `password` or `headers`")
	case base.RawQuery != "" || base.Fragment != "":
		return nil, fmt.Errorf("it must end with its path, as in %s://%s%s", base.Scheme, base.Host, base.Path)
	}
	base.Path = strings.TrimSuffix(strings.TrimRight(base.Path, "/"), "/v1")
	base.RawPath = ""
	return base, nil
}
