package provider

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
)

const tokenVariable = "variable \"token\" {\n  type = string\n  ephemeral = true\n}\n"

func (w *workspace) setToken(token string) {
	w.env = append(w.env, "TF_VAR_token="+token)
}

func TestAccAgentSecrets(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	tool := fmt.Sprintf("resource \"letta_tool\" \"echo\" { source_code = %q }\n",
		"import os\n\n\ndef echo_UNIQ() -> str:\n    \"\"\"Echo.\"\"\"\n    return os.environ['TOKEN']\n")
	config := func(arguments ...string) string {
		return tokenVariable + tool + agentConfig("agent", append(arguments, "tool_ids = [letta_tool.echo.id]")...)
	}
	const secrets = `secrets_wo = { TOKEN = var.token, EMPTY = "" }`
	ws.setToken("first")
	ws.apply(config(secrets))
	agent := ws.id("letta_agent.agent")
	toolSees := func(want string) {
		t.Helper()
		if got := ws.api.toolReturn(agent, "echo_UNIQ"); got != want {
			t.Fatalf("the tool sees %q, want %q", got, want)
		}
	}
	toolSees("first")

	ws.setToken("second")
	ws.repair().has("A secret will be written", "one side only: TOKEN.")
	toolSees("second")

	// The secret changes on either side between a saved plan and its apply.
	ws.write(config(secrets, `description = "Saved."`))
	ws.expect(0, "plan", "-out=saved")
	ws.api.patch("/agents/"+agent, `{"secrets": {"TOKEN": "by hand"}}`)
	ws.setToken("third")
	ws.expect(0, "apply", "saved")
	ws.planIsEmpty()
	toolSees("third")
	ws.setToken("fourth")
	ws.expect(0, "plan", "-out=saved")
	ws.setToken("third")
	ws.expect(0, "apply", "saved")

	// With a version, the value alone decides nothing.
	ws.apply(config(secrets, "secrets_wo_version = 1"))
	ws.setToken("fifth")
	ws.apply(config(secrets, "secrets_wo_version = 1", `description = "Changed."`))
	toolSees("third")
	ws.apply(config(secrets, "secrets_wo_version = 2"))
	toolSees("fifth")

	ws.apply(config())
	toolSees("fifth")
	ws.apply(config("secrets_wo = {}"))
	ws.api.agent(agent).holds("secrets")
}

func TestAccSecretsLeaveNoTrace(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	proxy := ws.throughProxy()
	ws.env = append(ws.env, "TF_LOG=TRACE")
	ws.settings = "password = var.password\nheaders = { X-Proxy-Token = \"${var.token}-header\" }"
	ws.env = append(ws.env, "TF_VAR_password="+ws.api.server.Password, "LETTA_SERVER_PASSWORD=")
	config := tokenVariable + strings.ReplaceAll(tokenVariable, "token", "password") + agentConfig("agent", "secrets_wo = { TOKEN = var.token }")
	var traces []string

	ws.setToken("hush-first")
	ws.write(config)
	traces = append(traces, ws.expect(0, "plan", "-out=saved").text, ws.expect(0, "apply", "saved").has("Letta answered").text)
	ws.setToken(`hush-"second"\`)
	traces = append(traces, ws.expect(0, "plan", "-out=saved").text, ws.unzipped("saved"))

	// The real server echoes a body that is not an object in its 422.
	proxy.spoilWith(func(_ http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		if r.Method == http.MethodPatch {
			setBody(r, fmt.Appendf(nil, "[%s]", bodyOf(r)))
		}
		return false
	})
	traces = append(traces, ws.expect(1, "apply", "-auto-approve").has("answered 422", "body: Input should be").text)
	proxy.spoilWith(func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		if r.Method != http.MethodPatch {
			return false
		}
		w.WriteHeader(http.StatusConflict)
		detail := fmt.Sprintf("duplicate key value violates unique constraint\n[SQL: INSERT INTO agent_environment_variables]\n[parameters: (%s)]", bodyOf(r))
		return json.NewEncoder(w).Encode(map[string]string{"detail": detail}) == nil
	})
	traces = append(traces, ws.expect(1, "apply", "-auto-approve").has("answered 409", "violates unique constraint").text, ws.readFile("terraform.tfstate"))

	for _, trace := range traces {
		for line := range strings.Lines(trace) {
			if strings.Contains(line, "hush-") || strings.Contains(line, ws.api.server.Password) {
				t.Errorf("a secret is in: %.300s", line)
			}
		}
	}
}

// unzipped gives all that a saved plan holds.
func (w *workspace) unzipped(name string) string {
	w.t.Helper()
	archive, err := zip.OpenReader(filepath.Join(w.dir, name))
	if err != nil {
		w.t.Fatal(err)
	}
	defer func() { _ = archive.Close() }()
	var all strings.Builder
	for _, file := range archive.File {
		content, err := fs.ReadFile(archive, file.Name)
		if err != nil {
			w.t.Fatal(err)
		}
		all.Write(content)
	}
	return all.String()
}
