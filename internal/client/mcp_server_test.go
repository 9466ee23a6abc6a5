package client

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"terraform-provider-letta/internal/api"
)

// The real Letta connects to no MCP server on this machine over HTTP, so a fake one takes the requests.
// Nothing connects to the URL in them. The fake lists tools only for the token "good-token".
func fakeMCPLetta(t *testing.T, live string) (c *Client, bodiesOf func(operation string) []string) {
	t.Helper()
	bodies := map[string][]string{}
	c = fakeClient(t, api.Connection{}, func(w http.ResponseWriter, r *http.Request) {
		operation := r.Method + " " + strings.TrimPrefix(r.URL.Path, "/v1")
		body, _ := io.ReadAll(r.Body)
		bodies[operation] = append(bodies[operation], string(body))
		switch {
		case operation == "POST /tools/mcp/servers/test" && !strings.Contains(string(body), "good-token"):
			w.WriteHeader(http.StatusBadGateway)
			fmt.Fprintf(w, `{"error": {"type": "mcp_connection_error", "detail": %q}}`, "401 for "+string(body))
		case operation == "POST /tools/mcp/servers/test":
			fmt.Fprint(w, `{"tools": [{"name": "find"}]}`)
		case operation == "GET /tools/" && !r.URL.Query().Has("names"):
			fmt.Fprint(w, `[{"id": "tool-1", "name": "find", "metadata_": {"mcp": {"server_id": "m"}}}]`)
		case operation == "GET /mcp-servers/", operation == "GET /tools/", operation == "GET /blocks/":
			fmt.Fprint(w, `[]`)
		default:
			fmt.Fprint(w, live)
		}
	})
	return c, func(operation string) []string {
		defer delete(bodies, operation)
		return bodies[operation]
	}
}

func httpMCPSpec(kind, authorization string) MCPServerSpec {
	return MCPServerSpec{Name: "crm", Type: kind, MCPConnection: MCPConnection{
		URL: "https://mcp.invalid/", Headers: map[string]string{"Authorization": authorization}, Args: []string{},
	}}
}

// storedHeaders checks the PATCHes since the last call. None may have the name, or the token as auth_token.
func storedHeaders(t *testing.T, bodies []string, kind string, want ...string) {
	t.Helper()
	if !slices.EqualFunc(bodies, want, func(body, header string) bool {
		return api.SameJSON([]byte(body), fmt.Appendf(nil,
			`{"config": {"mcp_server_type": %q, "server_url": "https://mcp.invalid/", "custom_headers": {"Authorization": %q}}}`, kind, header))
	}) {
		t.Errorf("sent %s, want the headers %q", bodies, want)
	}
}

func TestHTTPMCPServerRequests(t *testing.T) {
	for _, kind := range []string{MCPStreamableHTTP, MCPSSE} {
		c, bodiesOf := fakeMCPLetta(t, `{"id": "m", "server_url": "https://mcp.invalid/", "auth_token": "Bearer good-token-old"}`)
		spec := httpMCPSpec(kind, "Bearer good-token")
		if id, tools, err := c.CreateMCPServer(t.Context(), spec); err != nil || id != "m" || tools.IDs["find"] != "tool-1" {
			t.Fatalf("got %q, %v, %v", id, tools, err)
		}
		storedHeaders(t, bodiesOf("PATCH /mcp-servers/m"), kind, "Bearer good-token")

		update := func(headers map[string]string, fetch bool) error {
			change := api.Change[MCPServerSpec]{From: spec, To: spec}
			change.To.Headers = headers
			_, err := c.UpdateMCPServer(t.Context(), "m", change, fetch)
			return err
		}
		if err := errors.Join(update(spec.Headers, false), update(nil, false), update(nil, true)); err != nil {
			t.Fatal(err)
		}
		storedHeaders(t, bodiesOf("PATCH /mcp-servers/m"), kind, "Bearer good-token", "Bearer good-token-old")

		if err := update(map[string]string{}, false); !errors.Is(err, ErrMCPTokenStays) {
			t.Errorf("clearing the headers beside a token gave %v", err)
		}
		err := update(map[string]string{"Authorization": "Bearer wrong-token"}, false)
		if !errors.As(err, new(*MCPUnreachableError)) || strings.Contains(err.Error(), "wrong-token") {
			t.Errorf("a refused token gave %v", err)
		}
		storedHeaders(t, bodiesOf("PATCH /mcp-servers/m"), kind)
	}
}

func TestTemplatedHeadersAreFilledOnlyDuringAFetch(t *testing.T) {
	const template, filled = "Bearer {{ TOKEN }}", "Bearer {{ TOKEN |good-token\t}}"
	// The live headers are as a killed fetch leaves them.
	c, bodiesOf := fakeMCPLetta(t, fmt.Sprintf(`{"id": "m", "server_url": "https://mcp.invalid/", "custom_headers": {"Authorization": %q}}`, filled))
	spec := httpMCPSpec(MCPSSE, template)
	_, _, err := c.CreateMCPServer(t.Context(), spec)
	if unreachable, ok := errors.AsType[*MCPUnreachableError](err); !ok || !slices.Equal(unreachable.Unfilled, []string{"TOKEN"}) {
		t.Fatalf("with no value: %v", err)
	}
	// An update with no fetch needs no value.
	if _, err := c.UpdateMCPServer(t.Context(), "m", api.Change[MCPServerSpec]{From: spec, To: spec}, false); err != nil {
		t.Fatal(err)
	}
	storedHeaders(t, bodiesOf("PATCH /mcp-servers/m"), MCPSSE, template)

	spec.FetchSecrets = map[string]string{"TOKEN": "good-token\n"}
	if _, _, err := c.CreateMCPServer(t.Context(), spec); err != nil {
		t.Fatal(err)
	}
	spec.Headers = nil
	if _, err := c.UpdateMCPServer(t.Context(), "m", api.Change[MCPServerSpec]{From: spec, To: spec}, true); err != nil {
		t.Fatal(err)
	}
	storedHeaders(t, bodiesOf("PATCH /mcp-servers/m"), MCPSSE, filled, template, filled, template)
}

func TestAnMCPServersSecretsAreMasked(t *testing.T) {
	const text = "stock: short-key and 0123456789abcdef"
	connection := MCPConnection{URL: "https://mcp.invalid/?key=short-key", Args: []string{"stock", "--token=0123456789abcdef"}}
	if inError, inOutput := api.Mask(text, connection.secrets()), api.Mask(text, connection.likelySecrets()); inError != "***: *** and ***" ||
		inOutput != "stock: short-key and ***" {
		t.Errorf("an error shows %q, and a tool's output %q", inError, inOutput)
	}
}

func TestMCPChecks(t *testing.T) {
	for name, c := range map[string]struct {
		check          func(string) error
		valid, invalid []string
	}{
		"argument":     {CheckMCPArgument, []string{"--root=/srv", "é"}, []string{"", "a b", "a\tb", "a\u00a0b", "a\x1fb"}},
		"header":       {CheckMCPHeader, []string{"Bearer x\r\n", "Bearer {{ A }}", ""}, []string{"a\nb", "clé"}},
		"fetch secret": {CheckMCPFetchSecret, []string{"a|b\n"}, []string{" ", "a}b", "a\nb"}},
		"URL":          {CheckMCPURL, []string{"https://mcp.example.com/a?b=c"}, []string{"mcp.example.com", "http://LOCALHOST./", "http://10.0.0.1", "http://a.svc"}},
		"tool":         {func(tool string) error { return CheckMCPToolInclusion("crm", tool) }, []string{"find-all"}, []string{"resync", "a/b"}},
	} {
		for _, text := range slices.Concat(c.valid, c.invalid) {
			if err := c.check(text); (err == nil) != slices.Contains(c.valid, text) {
				t.Errorf("the %s %q: %v", name, text, err)
			}
		}
	}
}

func TestMCPServerListIsNotPaged(t *testing.T) {
	requests := 0
	c := fakeClient(t, api.Connection{}, func(w http.ResponseWriter, _ *http.Request) {
		requests++
		rows := make([]string, pageSize)
		for i := range rows {
			rows[i] = fmt.Sprintf(`{"id": "m%d"}`, i)
		}
		fmt.Fprint(w, "["+strings.Join(rows, ",")+"]")
	})
	if servers, err := c.mcpServerPages().collect(t.Context()); err != nil || len(servers) != pageSize || requests != 1 {
		t.Errorf("got %d servers in %d requests, and %v", len(servers), requests, err)
	}
}
