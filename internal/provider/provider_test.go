package provider

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
)

func TestAccWrongServerLeavesTheStateAlone(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	config := toolConfig("tool") + agentConfig("agent") + attachmentConfig("tool", "agent", "tool") + blockConfig("block", "notes")
	ws.apply(config)
	state := ws.readFile("terraform.tfstate")
	proxy := ws.throughProxy()
	answer := func(status int, contentType string, body func(path string) string) spoiler {
		return func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
			w.Header().Set("Content-Type", contentType)
			w.Header().Set("Location", ws.api.server.URL+r.URL.Path)
			w.WriteHeader(status)
			fmt.Fprint(w, body(r.URL.Path))
			return true
		}
	}
	text := func(body string) func(string) string { return func(string) string { return body } }
	stopped := httptest.NewServer(http.NotFoundHandler())
	stopped.Close()

	for _, fault := range []struct {
		settings string
		spoil    spoiler
		want     string
	}{
		{"", answer(http.StatusNotFound, "text/html", text("<h1>Not Found</h1>")), "The answer did not come from Letta"},
		{"", answer(http.StatusNotFound, "application/json", func(path string) string { return `{"detail": "` + path + ` not found"}` }), "answered 404"},
		{"", answer(http.StatusOK, "text/html", text("<h1>Sign in</h1>")), "not the JSON that Letta sends"},
		{"", answer(http.StatusOK, "application/json", text("{}")), "the answer is not the object"},
		{"", answer(http.StatusTemporaryRedirect, "text/plain", text("")), "which is not followed"},
		{fmt.Sprintf("base_url = %q", proxy.url+"/letta"), nil, "The server has no such path"},
		{`password = "wrong"`, nil, "Letta refused the password"},
		{fmt.Sprintf("base_url = %q\nmax_retries = 1", stopped.URL), nil, "Cannot reach the Letta server"},
	} {
		ws.settings = fault.settings
		proxy.spoilWith(fault.spoil)
		ws.applyFails(config).has(fault.want).lacks("will be created")
		if ws.readFile("terraform.tfstate") != state {
			t.Fatalf("%s: the state changed", fault.want)
		}
	}
}

func TestAccServerBehindATLSProxy(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	inner := ws.throughProxy()
	gateway := httptest.NewUnstartedServer(http.StripPrefix("/team/letta", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Gate") != "open" || r.Header.Get("X-Project-Id") != "project-1" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		inner.ServeHTTP(w, r)
	})))
	gateway.Config.ErrorLog = log.New(io.Discard, "", 0)
	gateway.StartTLS()
	defer gateway.Close()
	ws.writeFile("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: gateway.Certificate().Raw})))
	ws.env = append(ws.env, "LETTA_BASE_URL="+gateway.URL+"/team/letta/v1/", "LETTA_SERVER_PASSWORD=", "LETTA_API_KEY="+ws.api.server.Password+"\n")

	ws.settings = "headers = { X-Gate = \"open\" }\nproject_id = \"project-1\"\nrequest_timeout = \"90s\""
	ws.planFails(agentConfig("agent")).has("certificate", "ca_cert_pem")
	ws.settings += "\nca_cert_pem = file(\"ca.pem\")"
	ws.apply(agentConfig("agent"))
	ws.api.agent(ws.id("letta_agent.agent")).is("name", `"agent_UNIQ"`)

	ws.settings = "base_url = \"localhost:8283\""
	ws.planFails(agentConfig("agent")).has("Invalid server address", "must start with http://")
	ws.settings = "request_timeout = \"30\"\nca_cert_pem = \"ca.pem\"\nrequire_e2b = false\ne2b_template_id = \"x\""
	ws.planFails(agentConfig("agent")).has("Invalid timeout", "Invalid certificate", "Conflicting E2B settings")
}

func TestAccValuesThatAreUnknownAtPlan(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	proxy := ws.throughProxy()
	ws.settings = "base_url = terraform_data.late.output.url\nrequire_e2b = terraform_data.late.output.e2b"
	config := func(text string) string {
		return fmt.Sprintf(`
resource "terraform_data" "late" {
  input = {
    url = %q, e2b = true, source = %q, text = %q
    settings = { temperature = 0.5 }, entry = { value = %[3]q }, rule = { type = "exit_loop", tool_name = "tool_UNIQ" }
  }
}
resource "letta_tool" "tool" { source_code = terraform_data.late.output.source }
`, ws.api.server.URL, toolSource("tool_UNIQ", text), text) + blockConfig("block", "notes", "value = terraform_data.late.output.text") +
			agentConfig("agent", "tool_ids = [letta_tool.tool.id]", "block_ids = [letta_block.block.id]", "system = terraform_data.late.output.text",
				"model_settings = terraform_data.late.output.settings", "memory = { persona = terraform_data.late.output.entry }",
				"tool_rules = [terraform_data.late.output.rule]", "secrets_wo = { KEY = terraform_data.late.output.text }") +
			agentConfig("whole", "memory = { for label in [terraform_data.late.output.text] : label => {} }")
	}
	ws.apply(config("first"))
	ws.apply(config("second")).has("Drift was not checked")
	ws.api.agent(ws.id("letta_agent.agent")).is("system", `"second"`).holds("blocks.value", "second", "second").is("secrets.value", `["second"]`)
	if requests := proxy.take(); len(requests) > 0 {
		t.Fatalf("the provider fell back to LETTA_BASE_URL: %v", requests)
	}
}

func TestPlainTextWarning(t *testing.T) {
	for address, want := range map[string]bool{
		"http://letta.example:8283": true, "http://192.0.2.1": true, "ws://letta.example": true,
		"https://letta.example": false, "http://localhost:8283": false, "http://127.0.0.2": false, "http://[::1]:8283": false,
	} {
		parsed, _ := url.Parse(address)
		warning := plainTextWarning("base_url", "password", parsed)
		if (warning != nil) != want || (want && !strings.Contains(warning.Detail(), parsed.Host)) {
			t.Errorf("%s: got %v, want a warning: %t", address, warning, want)
		}
	}
}
