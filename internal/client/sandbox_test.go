package client

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"terraform-provider-letta/internal/api"
)

func TestTemplateForms(t *testing.T) {
	for _, c := range []struct {
		required, setting string
		want              bool
	}{
		{"tools", "tools:default", true}, {"tools:default", "tools", true}, {"acme/tools", "tools", true}, {"tools:v2", "acme/tools:v2", true},
		{"id1:v2", "acme/tools:v2", true}, {"id1:default", "tools", true}, {"code-interpreter-v1", "", true}, {"Tools", "tools", true},
		{"tools", "tools:v2", false}, {"acme/tools", "other/tools", false}, {"id1:v2", "tools", false}, {"tools", "id1", false}, {"tools", "", false},
	} {
		if got := templateMatches(c.required, "id1", c.setting); got != c.want {
			t.Errorf("%+v", c)
		}
	}
}

// sandboxServer is a Letta of some version whose probe has the given outcome. It gives the configurations that it was sent.
func sandboxServer(t *testing.T, version string, probe ToolResult, variables string) (*Client, *[]string) {
	t.Helper()
	var written []string
	row := func(template string) string {
		return fmt.Sprintf(`{"id": "sandbox-1", "type": "e2b", "config": {"timeout": 5, "pip_requirements": ["theirs"], "template": %q}}`, template)
	}
	return fakeClient(t, api.Connection{}, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch r.Method + " " + r.URL.Path {
		case "GET /v1/health/":
			fmt.Fprintf(w, `{"version": %q}`, version)
		case "POST /v1/tools/run":
			_ = json.NewEncoder(w).Encode(probe)
		case "GET /v1/sandbox-config/":
			fmt.Fprintf(w, "[%s]", row("stored"))
		case "POST /v1/sandbox-config/":
			body, _ := io.ReadAll(r.Body)
			written = append(written, strings.TrimSpace(string(body)))
			fmt.Fprint(w, row("of-the-server"))
		default:
			fmt.Fprintf(w, "[%s]", variables)
		}
	}), &written
}

func TestAskingForTheTemplateChangesNoSetting(t *testing.T) {
	for version, want := range map[string][]string{"0.11.7": nil, "0.16.8": {`{"config":{"timeout":5,"pip_requirements":["theirs"]}}`}} {
		c, written := sandboxServer(t, version, ToolResult{Status: "success", Return: `{"backend": "e2b", "template_id": "id1"}`}, "")
		err := c.RequireE2B(t.Context(), "of-the-server")
		if diff := cmp.Diff(want, *written); diff != "" || (err == nil) != (want != nil) {
			t.Errorf("%s: %v\n%s", version, err, diff)
		}
	}
}

func TestProbeFailuresNameTheirCause(t *testing.T) {
	const noInterpreter = `Error executing function terraform_sandbox_probe: TimeoutException: ` +
		`{"code":502,"message":"The sandbox is running but port is not open","port":49999,"sandboxId":"i1"}: This error is likely due to sandbox timeout.`
	c, _ := sandboxServer(t, "0.16.8", ToolResult{Status: "error", Return: noInterpreter}, "")
	if _, err := c.Sandbox(t.Context()); !errors.Is(err, ErrNoInterpreter) {
		t.Errorf("got %v", err)
	}

	c, _ = sandboxServer(t, "0.16.8", ToolResult{Status: "error", Return: "NameError: hidden", Stderr: []string{"hidden"}},
		`{"id": "1", "key": "BAD", "value": "'+hidden+'"}, {"id": "2", "key": "GOOD", "value": "\"a\""}`)
	_, err := c.Sandbox(t.Context())
	if unsafe, ok := errors.AsType[*UnsafeVariablesError](err); !ok || !slices.Equal(unsafe.Keys, []string{"BAD"}) || strings.Contains(err.Error(), "hidden") {
		t.Errorf("got %v", err)
	}
}
