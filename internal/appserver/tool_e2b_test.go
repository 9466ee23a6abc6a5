package appserver

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"testing"

	"terraform-provider-letta/internal/devserver/devtest"
	"terraform-provider-letta/internal/devserver/e2b"
)

// The bare template has no interpreter, so these sandboxes need no Python. Reaching its closed port shows that one started and let us in.
const reachedTheSandbox = "port is not open"

// tryBareTemplate runs the mod's E2B client in Node, count times at once, with spoil in front of a stand-in on the free plan.
func tryBareTemplate(t *testing.T, count int, spoil func(http.ResponseWriter, *http.Request, http.Handler) bool) (output string, sandboxes []e2b.Sandbox) {
	t.Helper()
	cloud := must(e2b.Start(e2b.Runtime{}))(t)
	defer func() { _ = cloud.Close() }()
	env := cloud.AppEnvironment()
	cloud.SetPlan(e2b.FreePlan)
	forward := httputil.NewSingleHostReverseProxy(must(url.Parse(strings.TrimPrefix(env[1], "E2B_API_URL=")))(t))
	var inTurn sync.Mutex
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		inTurn.Lock()
		defer inTurn.Unlock()
		if !spoil(w, r, forward) {
			forward.ServeHTTP(w, r)
		}
	}))
	defer front.Close()
	node := exec.CommandContext(t.Context(), devtest.Program(t, "node"), "--input-type=module", "--eval",
		`import { checkTemplate } from "./servermod/e2b.mjs";
		console.log(JSON.stringify(await Promise.all(Array.from({ length: `+strconv.Itoa(count)+` }, () => checkTemplate("base")))));`)
	node.Env = append(env, "E2B_API_URL="+front.URL)
	return string(must(node.CombinedOutput())(t)), must(cloud.Sandboxes(t.Context()))(t)
}

func TestSandboxesStartOnABusyOrAnOlderE2B(t *testing.T) {
	t.Parallel()
	var lostAnswers int
	for name, c := range map[string]struct {
		calls int
		spoil func(w http.ResponseWriter, r *http.Request, cloud http.Handler) bool
	}{
		"three at once on the free plan": {3, func(http.ResponseWriter, *http.Request, http.Handler) bool { return false }},
		"the first answers are lost": {1, func(w http.ResponseWriter, r *http.Request, cloud http.Handler) bool {
			if lostAnswers++; lostAnswers > 3 {
				return false
			}
			cloud.ServeHTTP(httptest.NewRecorder(), r)
			w.WriteHeader(http.StatusGatewayTimeout)
			return true
		}},
		"no current route": {1, func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
			if r.URL.Path == "/v2/sandboxes" {
				w.WriteHeader(http.StatusMethodNotAllowed)
			}
			return r.URL.Path == "/v2/sandboxes"
		}},
	} {
		output, sandboxes := tryBareTemplate(t, c.calls, c.spoil)
		if strings.Count(output, reachedTheSandbox) != c.calls || len(sandboxes) != c.calls {
			t.Errorf("%s: %d sandboxes, and %s", name, len(sandboxes), output)
		}
		for _, sandbox := range sandboxes {
			if !sandbox.Private || sandbox.Ended.IsZero() {
				t.Errorf("%s: a sandbox is public, or left running: %+v", name, sandbox)
			}
		}
	}
}

func TestRetriesOfE2BEnd(t *testing.T) {
	t.Parallel()
	for advice, want := range map[string]int{"": 4, "false": 1} {
		var requests int
		output, _ := tryBareTemplate(t, 1, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) bool {
			if requests++; advice != "" {
				w.Header().Set("Should-Retry", advice)
			}
			w.WriteHeader(http.StatusServiceUnavailable)
			return true
		})
		if requests != want || !strings.Contains(output, `"failure":"failed"`) {
			t.Errorf("with Should-Retry %q, %d requests gave %s", advice, requests, output)
		}
	}
}
