package provider

import (
	"net/http"
	"sync/atomic"
	"testing"

	"terraform-provider-letta/internal/devserver"
)

// These need a server with no E2B key, or that nothing else uses. One serves them in turn, since
// each takes half a minute to start.
func TestAccOnAPrivateServer(t *testing.T) {
	t.Parallel()
	server := privateServer(t, devserver.Options{WithoutE2B: true})
	for _, test := range []struct {
		name string
		run  func(*testing.T, *workspace)
	}{
		{"no E2B key", testServerWithoutE2B},
		{"bad network", testBadNetwork},
		{"fleet", testFleetRequests},
		{"large server", testLargeServerRequests},
		{"restart", testRestartDuringApply},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, newWorkspaceOn(t, server)) })
	}
}

func testServerWithoutE2B(_ *testing.T, ws *workspace) {
	for _, setting := range []string{"require_e2b = true", templateSetting(devserver.TemplateName)} {
		ws.settings = setting
		ws.applyFails(toolConfig("tool")).has("Error: "+sandboxSummary, "E2B_API_KEY")
		ws.api.get("/tools/count?name=tool_UNIQ").is("", "0")
	}
	ws.settings = ""
	ws.apply(toolConfig("tool") + sandboxDataConfig)
	ws.resource("data.letta_sandbox.this").is("backend", `"local"`)

	ws.settings = "require_e2b = true"
	ws.planChanges(toolConfig("tool")).has("sandbox_mismatch = true -> false")
	ws.destroy()
	ws.api.get("/tools/count?name=tool_UNIQ").is("", "0")
}

func testRestartDuringApply(t *testing.T, ws *workspace) {
	server, proxy := ws.api.server, ws.throughProxy()
	var creates atomic.Int64
	proxy.spoilWith(func(w http.ResponseWriter, r *http.Request, forward http.Handler) bool {
		if operationOf(r) != "POST /v1/agents/" || creates.Add(1) != 4 {
			return false
		}
		// This create is done, and others are half done, when the server dies.
		loseAnswer(r, forward)
		_ = server.Stop()
		w.WriteHeader(http.StatusBadGateway)
		return true
	})
	ws.settings = "max_retries = 1"
	ws.applyFails(crewConfig)

	ws.settings += "\nbase_url = \"" + server.URL + "\""
	state := ws.readFile("terraform.tfstate")
	ws.planFails(crewConfig).has("Cannot reach the Letta server")
	if ws.readFile("terraform.tfstate") != state {
		t.Fatal("a stopped server changed the state")
	}
	if err := server.Restart(t.Context()); err != nil {
		t.Fatal(err)
	}
	ws.apply(crewConfig)
	ws.crewIsWhole()
}
