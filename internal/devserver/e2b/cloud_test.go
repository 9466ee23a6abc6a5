package e2b

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
)

// The calls that run code are tested with E2B's real SDK, through Letta, in package devserver.

func (c *cloud) post(path, body string, headers ...string) *httptest.ResponseRecorder {
	request, answer := httptest.NewRequest(http.MethodPost, path, strings.NewReader(body)), httptest.NewRecorder()
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	byHeaders(c.routes()).ServeHTTP(answer, request)
	return answer
}

func TestTemplates(t *testing.T) {
	for template, want := range map[string]string{
		TemplateID: TemplateID, TemplateName: TemplateID, Team + "/" + TemplateName + ":default": TemplateID,
		TemplateName + ":v2": "not found", "other/" + TemplateName: "not found",
	} {
		if got := new(cloud).post("/sandboxes", `{"templateID": "`+template+`"}`).Body.String(); !strings.Contains(got, want) {
			t.Errorf("%s: got %s", template, got)
		}
	}
}

func TestOnlyAPrivateSandboxGuardsItsInterpreter(t *testing.T) {
	c := new(cloud)
	var public, private struct{ SandboxID, TrafficAccessToken string }
	for body, sandbox := range map[string]any{`"secure": true`: &public, `"network": {"allowPublicTraffic": false}`: &private} {
		if err := json.NewDecoder(c.post("/sandboxes", `{"templateID": "base", `+body+`}`).Body).Decode(sandbox); err != nil {
			t.Fatal(err)
		}
	}
	// The bare template has no interpreter, so a request that is let in finds its port closed.
	const letIn = "port is not open"
	for _, call := range []struct{ path, id, port, token, want string }{
		{"/execute", public.SandboxID, "49999", "", letIn},
		{"/execute", public.SandboxID, "", "", "400"},
		{"/execute", "other", "49999", "", "not found"},
		{"/execute", private.SandboxID, "49999", "wrong", "403"},
		{"/execute", private.SandboxID, "49999", private.TrafficAccessToken, letIn},
		{"/process.Process/Start", public.SandboxID, "49983", "", "401"},
	} {
		got := c.post(call.path, "{}", "E2b-Sandbox-Id", call.id, "E2b-Sandbox-Port", call.port, "E2B-Traffic-Access-Token", call.token)
		if !strings.Contains(got.Body.String(), call.want) {
			t.Errorf("%+v: got %s", call, got.Body)
		}
	}
}

func TestCreatesNeedTheKeyAndAreLimited(t *testing.T) {
	c := &cloud{key: "right", plan: Plan{PerSecond: 9, AtOnce: 1}}
	for _, call := range []struct {
		apiKey, idempotencyKey string
		want                   int
	}{{"wrong", "a", 401}, {"right", "A", 400}, {"right", "a", 201}, {"right", "a", 201}, {"right", "b", 429}} {
		if got := c.post("/v2/sandboxes", `{"templateID": "base"}`, "X-API-Key", call.apiKey, "Idempotency-Key", call.idempotencyKey); got.Code != call.want {
			t.Errorf("%+v: got %s", call, got.Body)
		}
	}
}
