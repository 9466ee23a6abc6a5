package client

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"net/http"
	"slices"

	"terraform-provider-letta/internal/api"
)

var (
	getMCPServer = endpoint[none, *MCPServer]{method: http.MethodGet, path: "/mcp-servers/{mcp_server_id}", retry: api.Repeatable}
	// This list ignores paging, and stops at 200.
	listMCPServers  = endpoint[none, []*MCPServer]{method: http.MethodGet, path: "/mcp-servers/", retry: api.Repeatable}
	postMCPServer   = endpoint[mcpServerBody, *MCPServer]{method: http.MethodPost, path: "/mcp-servers/", retry: api.Once}
	patchMCPServer  = endpoint[mcpServerBody, none]{method: http.MethodPatch, path: "/mcp-servers/{mcp_server_id}", retry: api.Repeatable}
	deleteMCPServer = endpoint[none, none]{method: http.MethodDelete, path: "/mcp-servers/{mcp_server_id}", retry: api.Repeatable}
)

// ErrMCPTokenStays refuses to clear the headers of an MCP server that was given a token by another client.
var ErrMCPTokenStays = errors.New("it has an auth token, which Letta sends whenever there are no headers, and which no update removes")

// MCPServerSpec is what an MCP server should be. Its name and type never change. In an update, an
// empty URL, and nil arguments, headers and environment, are kept.
type MCPServerSpec struct {
	Name, Type string
	MCPConnection
	// IncludeTools names the tools to store, or is nil for all.
	IncludeTools []string
	// FetchSecrets fill the headers' templates while the tools are fetched, and do not stay on the server.
	FetchSecrets map[string]string
}

// MCPServer is an MCP server as Letta has it, with its secrets in clear.
type MCPServer struct {
	ID   string `json:"id"`
	Name string `json:"server_name"`
	Type string `json:"mcp_server_type"`
	MCPConnection
	// Token is set only by other clients. A PATCH of it does nothing for streamable HTTP.
	Token string `json:"auth_token"`
}

func (s *MCPServer) ObjectID() string { return s.ID }

// SentHeaders gives the headers that Letta sends. It uses the token only when there are no others.
func (s *MCPServer) SentHeaders() map[string]string {
	if len(s.Headers) == 0 && s.Token != "" {
		return map[string]string{"Authorization": s.Token}
	}
	return s.Headers
}

func (s *MCPServer) sent() MCPConnection {
	connection := s.MCPConnection
	connection.Headers = s.SentHeaders()
	return connection
}

type mcpServerBody struct {
	// Name is left out of a PATCH: a rename breaks the tools, and deletes a server that has that name.
	Name   string    `json:"server_name,omitempty"`
	Config mcpConfig `json:"config"`
}

type mcpConfig struct {
	Type string `json:"mcp_server_type"`
	MCPConnection
}

func (b mcpServerBody) secrets() []string { return b.Config.secrets() }

// connection spells out the empty arguments that stdio requires, and leaves them out elsewhere.
func (s MCPServerSpec) connection() MCPConnection {
	if s.Type == MCPStdio {
		return MCPConnection{Command: s.Command, Args: orEmpty(s.Args), Env: s.Env}
	}
	return MCPConnection{URL: s.URL, Headers: s.Headers}
}

// MCPServer reads an MCP server.
func (c *Client) MCPServer(ctx context.Context, id string) (*MCPServer, error) {
	return c.mcpServers.get(ctx, id)
}

func (c *Client) fetchMCPServer(ctx context.Context, id string) (*MCPServer, error) {
	return fetchByID(ctx, c, getMCPServer, id)
}

func (c *Client) mcpServerPages() pages[*MCPServer] {
	return func(ctx context.Context, after string) ([]*MCPServer, error) {
		if after != "" {
			return nil, nil
		}
		return listMCPServers.call(ctx, c, none{})
	}
}

// MCPServers lists the MCP servers. Letta shows at most 200.
func (c *Client) MCPServers(ctx context.Context) iter.Seq2[*MCPServer, error] {
	return c.mcpServerPages().all(ctx)
}

// MCPServerByName finds an MCP server, or returns ErrNotFound.
func (c *Client) MCPServerByName(ctx context.Context, name string) (*MCPServer, error) {
	return c.mcpServerPages().find(ctx, func(server *MCPServer) bool { return server.Name == name })
}

// CreateMCPServer stores an MCP server with its tools, if it answers and none of the names is in use.
// What fails part-way is rolled back. If that fails too, the error is an *UnconfirmedError.
func (c *Client) CreateMCPServer(ctx context.Context, spec MCPServerSpec) (id string, tools MCPTools, err error) {
	err = c.MCPServerNames().claim(ctx, spec.Name, func() error {
		wanted, err := c.wantedTools(ctx, spec)
		if err != nil {
			return err
		}
		return c.withFreeMCPToolNames(ctx, wanted, func() error {
			marker := api.NewMarker()
			body := mcpServerBody{Name: spec.Name, Config: mcpConfig{spec.Type, placeholder(spec.Type, marker)}}
			server, err := api.Creation[*MCPServer]{
				Key: createKey(spec.Name, marker), Find: c.findCreatedMCPServer, Remove: c.DeleteMCPServer,
				Send: func(ctx context.Context) (*MCPServer, error) { return postMCPServer.call(ctx, c, body) },
				Finish: func(ctx context.Context, server *MCPServer) (err error) {
					tools, err = c.fetchMCPTools(ctx, server.ID, spec, wanted)
					return err
				},
			}.Run(ctx, c.retrier)
			if err == nil {
				id = server.ID
			}
			return err
		})
	})
	return id, tools, err
}

// placeholder is a connection that leads nowhere. A create with the real one would store every tool,
// over any of the same name, and would have no place for a marker.
func placeholder(serverType, marker string) MCPConnection {
	name := "terraform-unfinished-" + marker
	return MCPServerSpec{Type: serverType, MCPConnection: MCPConnection{Command: name, URL: "https://" + name + ".invalid/"}}.connection()
}

func (c *Client) findCreatedMCPServer(ctx context.Context, key string) (*MCPServer, error) {
	name, marker := splitCreateKey(key)
	return c.mcpServerPages().find(ctx, func(server *MCPServer) bool {
		return server.Name == name && server.equal(placeholder(server.Type, marker))
	})
}

// UpdateMCPServer changes how Letta reaches an MCP server, if it answers that way. With fetch the
// stored tools then follow those that it offers. Without, they stay as they are.
func (c *Client) UpdateMCPServer(ctx context.Context, id string, change api.Change[MCPServerSpec], fetch bool) (tools MCPTools, err error) {
	unlock, err := c.locks.Lock(ctx, id)
	if err != nil {
		return tools, err
	}
	defer unlock()
	live, err := c.mcpServers.fresh(ctx, id)
	if err != nil {
		return tools, err
	}
	if change.To.Headers != nil && len(change.To.Headers) == 0 && live.Token != "" {
		return tools, ErrMCPTokenStays
	}
	spec := mergedMCPServer(change, live)
	switch {
	case fetch:
	case spec.equal(live.sent()):
		return tools, nil
	// Only an agent could try these headers.
	case len(spec.withDefaults(spec.FetchSecrets).unfilled()) > 0:
		return tools, c.setMCPConnection(ctx, id, spec.Type, spec.connection())
	}
	wanted, err := c.wantedTools(ctx, spec)
	if err != nil {
		return tools, err
	}
	c.mcpTools.drop()
	if tools, err = c.storedTools(ctx, id, wanted); err != nil {
		return tools, err
	}
	if !fetch {
		return tools, c.setMCPConnection(ctx, id, spec.Type, spec.connection())
	}
	err = c.withFreeMCPToolNames(ctx, tools.Skipped, func() error {
		journal := c.Journal(id)
		if err := journal.Add(ctx, Work{WorkFetchTools: {id}}); err != nil {
			return err
		}
		if tools, err = c.fetchMCPTools(ctx, id, spec, wanted); err != nil {
			return err
		}
		return journal.Clear(ctx, WorkFetchTools)
	})
	return tools, err
}

// mergedMCPServer lays a change over the live connection. A PATCH replaces the command, its arguments
// and its environment together.
func mergedMCPServer(change api.Change[MCPServerSpec], live *MCPServer) MCPServerSpec {
	from, spec := change.From, change.To
	spec.URL = cmp.Or(api.Merge(from.URL, spec.URL, live.URL), live.URL)
	spec.Command = api.Merge(from.Command, spec.Command, live.Command)
	if spec.Args == nil || (from.Args != nil && slices.Equal(from.Args, spec.Args)) {
		spec.Args = live.Args
	}
	if spec.Headers == nil {
		spec.Headers = live.sent().withoutDefaults(spec.FetchSecrets).Headers
	}
	if spec.Env == nil {
		spec.Env = live.Env
	}
	return spec
}

func (c *Client) setMCPConnection(ctx context.Context, id, serverType string, connection MCPConnection) error {
	defer c.mcpServers.drop(id)
	_, err := patchMCPServer.call(ctx, c, mcpServerBody{Config: mcpConfig{serverType, connection}}, id)
	return err
}

// DeleteMCPServer deletes an MCP server and its tools, which detaches them from every agent.
func (c *Client) DeleteMCPServer(ctx context.Context, id string) error {
	id, err := api.ConfirmID(ctx, id, c.findCreatedMCPServer)
	if err != nil {
		return api.IgnoreNotFound(err)
	}
	defer c.mcpToolsWritten(id)
	_, err = deleteMCPServer.call(ctx, c, none{}, id)
	return api.IgnoreNotFound(err)
}
