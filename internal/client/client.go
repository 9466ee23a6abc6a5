// Package client speaks the REST API of the Letta V1 server and hides its quirks: a call here does
// what its name says, or returns an error.
package client

import (
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"terraform-provider-letta/internal/api"

	"github.com/hashicorp/go-cleanhttp"
	"golang.org/x/sync/semaphore"
)

// Config says where the server is and how to reach it.
type Config struct {
	api.Connection
	BaseURL   *url.URL // from ParseBaseURL
	Password  string
	ProjectID string
}

// Client is safe for concurrent use. It keeps what it reads until a write makes it stale, so it
// should live for one Terraform run and no longer.
type Client struct {
	config  Config
	http    *http.Client
	retrier *api.Retrier

	// locks serializes the writes to one object, by its ID or name.
	locks api.Locks
	// These hold the agents whose prompt, or whose approval rules, must be seen to.
	recompilesDue, gateChecksDue sync.Map
	endedTurns                   sync.Map // run ID -> true
	firstSeen                    sync.Map // a step or its compaction -> time.Time
	recompiling                  *semaphore.Weighted
	journals                     sync.Map // key -> *Journal

	agents *sharedReads[*Agent]
	tools  *sharedReads[*Tool]
	blocks *sharedReads[*Block]

	folders    *sharedReads[*Folder]
	archives   *sharedReads[*Archive]
	mcpServers *sharedReads[*MCPServer]
	files      sync.Map // folder ID -> *folderFiles
	passages   sync.Map // archive ID -> passageScan
	// leftMarkers has, by label, the markers of the blocks that no agent held when this run first asked.
	leftMarkers sync.Map
	mcpTools    memo[[]*mcpTool]

	earlierNotes memo[[]*Block]
	version      memo[string]
	versionCheck sync.Once
	tooOld       error
	builtinTools memo[[]*Tool]
	firstTools   memo[[]*Tool]
	toolHolders  memo[map[string][]*toolHolder]
	models       memo[[]Model]
	prefetchOnce sync.Once
	providers    memo[[]*ModelProvider]
	embeddings   memo[[]Embedding]
	probe        memo[probeOutcome]
	template     memo[string]

	sandboxConfig memo[SandboxConfig]

	variables memo[[]SandboxVariable]

	openFiles   sync.Map // agent ID -> *openFiles
	fingerprint func(objectID, text string) string
}

// New returns a client. It sends no request.
func New(config Config) *Client {
	transport := cleanhttp.DefaultPooledTransport()
	transport.TLSClientConfig = config.TLS()
	transport.MaxIdleConnsPerHost = 16
	// Letta closes idle connections after 5 s. Closing first spares a create from racing with that.
	transport.IdleConnTimeout = 3 * time.Second

	c := &Client{config: config, retrier: config.Retrier(), http: api.WithoutRedirects(wholeAnswers{transport, config.Timeout})}
	c.recompiling = semaphore.NewWeighted(recompilesAtOnce)
	c.agents = newSharedReads(c.fetchAgent, c.agentPages(nil))
	c.tools = newSharedReads(c.fetchTool, c.toolPages(url.Values{"tool_types": {toolTypeCustom, toolTypeMCP}}))
	c.blocks = newSharedReads(c.fetchBlock, c.blockPages(nil))
	c.folders = newSharedReads(c.fetchFolder, pagesOf(c, listFolders, nil))
	c.archives = newSharedReads(c.fetchArchive, pagesOf(c, listArchives, nil))
	c.fingerprint = api.Fingerprints(config.Password)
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
	return api.AddressForm{Schemes: []string{"http", "https"}, Root: "/v1", Example: "http://localhost:8283", Credential: "password"}.Parse(address)
}

// IsCloud reports whether the server is Letta Cloud, and not a self-hosted one.
func (c *Client) IsCloud() bool {
	return c.config.BaseURL != nil && strings.EqualFold(c.config.BaseURL.Hostname(), "api.letta.com")
}
