package provider

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

const (
	fleetTools    = 20
	toolsPerAgent = 5
)

// fleetToolSource gives one of the fleet's tools. An edition changes only the first one's body.
func fleetToolSource(tool int, edition string) string {
	if tool > 0 {
		edition = "first"
	}
	return toolSource(fmt.Sprintf("tool_%d_UNIQ", tool), edition)
}

func fleetToolsConfig(edition string) string {
	sources := make([]string, fleetTools)
	for i := range sources {
		sources[i] = fleetToolSource(i, edition)
	}
	list, _ := json.Marshal(sources)
	return fmt.Sprintf(`
resource "letta_tool" "fleet" {
  count       = %d
  source_code = %s[count.index]
}
locals { tool_ids = letta_tool.fleet[*].id }
`, fleetTools, list)
}

func fleetAgentsConfig(agents int, arguments string) string {
	return fmt.Sprintf(`
resource "letta_agent" "fleet" {
  count               = %d
  name                = "agent_${count.index}_UNIQ"
  model               = "openai/gpt-4o-mini"
  system              = "You are agent ${count.index}."
  deletion_protection = false
  %s
}
locals { agent_ids = letta_agent.fleet[*].id }
`, agents, arguments)
}

func fleetConfig(agents int, edition string, arguments ...string) string {
	return fleetToolsConfig(edition) + fleetAgentsConfig(agents, strings.Join(arguments, "\n")+"\n"+
		fmt.Sprintf("tool_ids = [for i in range(%d) : local.tool_ids[(count.index + i) %% %d]]", toolsPerAgent, fleetTools))
}

// fleetWithAttachments declares the links of fleetConfig as attachments, and imports them.
func fleetWithAttachments(agents int) string {
	return fleetToolsConfig("first") + fleetAgentsConfig(agents, "") + fmt.Sprintf(`
locals {
  links = [for n in range(%d) : { agent = local.agent_ids[floor(n / %[2]d)], tool = local.tool_ids[(floor(n / %[2]d) + n %% %[2]d) %% %d] }]
}
resource "letta_agent_tool_attachment" "fleet" {
  count    = %[1]d
  agent_id = local.links[count.index].agent
  tool_id  = local.links[count.index].tool
}
import {
  for_each = local.links
  to       = letta_agent_tool_attachment.fleet[each.key]
  id       = "${each.value.agent}/${each.value.tool}"
}
`, agents*toolsPerAgent, toolsPerAgent, fleetTools)
}

// atMost checks the requests since the last call, and returns them.
func (p *proxy) atMost(t *testing.T, limit int, what string) []string {
	t.Helper()
	requests := p.take()
	if t.Logf("%s: %d requests", what, len(requests)); len(requests) > limit {
		t.Fatalf("%s took %d requests, want at most %d:\n%s", what, len(requests), limit, strings.Join(requests, "\n"))
	}
	return requests
}

func testFleetRequests(t *testing.T, ws *workspace) {
	proxy := ws.throughProxy()
	ws.write(fleetConfig(100, "first"))
	ws.expect(0, "apply", "-auto-approve")
	if writes := writesIn(proxy.atMost(t, 250, "first apply")); len(writes) != 100+fleetTools {
		t.Fatalf("want one write for each object, got %v", writes)
	}
	ws.planIsEmpty()
	proxy.atMost(t, 15, "plan with tool_ids")

	// A list leaves a deleted agent out, as it does a hidden one.
	ws.api.delete("/agents/" + ws.id("letta_agent.fleet[70]"))
	ws.api.patch("/agents/"+ws.id("letta_agent.fleet[80]"), `{"system": "Changed."}`)
	ws.expect(0, "apply", "-auto-approve").has("1 added, 1 changed")
	if recompiles := matching("/recompile$", proxy.take()); len(recompiles) != 1 {
		t.Fatalf("want one recompile, got %v", recompiles)
	}

	ws.write(fleetWithAttachments(100))
	ws.expect(0, "apply", "-auto-approve").has("500 imported, 0 added, 0 changed")
	proxy.take()
	ws.planIsEmpty()
	proxy.atMost(t, 15, "plan with 500 attachments")

	ws.expect(0, "state", "rm", "letta_agent_tool_attachment.fleet")
	ws.write(fleetConfig(100, "second"))
	ws.expect(0, "apply", "-auto-approve").has("0 added, 1 changed")
	if writes := writesIn(proxy.atMost(t, 25, "edit of one tool")); len(writes) != 1 {
		t.Fatalf("want one write, got %v", writes)
	}
}

func testLargeServerRequests(t *testing.T, ws *workspace) {
	proxy := ws.throughProxy()
	ws.apply(fleetAgentsConfig(5, ""))
	clone := func() {
		if err := ws.api.server.CloneAgent(t.Context(), ws.id("letta_agent.fleet[0]"), 1000); err != nil {
			t.Fatal(err)
		}
	}
	clone()
	ids, _ := json.Marshal(ws.api.get("/agents/?limit=1000&include=agent.tags").texts("id"))
	large := newWorkspaceOn(t, ws.api.server)
	largeProxy := large.throughProxy()
	large.write(fmt.Sprintf(`
resource "letta_agent" "many" {
  count = 1000
  model = "openai/gpt-4o-mini"
}
import {
  for_each = %s
  to       = letta_agent.many[each.key]
  id       = each.value
}`, ids))
	large.expect(0, "plan").has("1000 to import, 0 to add, 0 to change")
	largeProxy.atMost(t, 50, "plan of 1,000 agents")

	clone()
	var listed atomic.Int64
	proxy.spoilWith(func(w http.ResponseWriter, r *http.Request, forward http.Handler) bool {
		if operationOf(r) != "GET /v1/agents/" {
			return false
		}
		answer := httptest.NewRecorder()
		forward.ServeHTTP(answer, r)
		var page []struct{}
		_ = json.Unmarshal(answer.Body.Bytes(), &page)
		listed.Add(int64(len(page)))
		_, _ = answer.Body.WriteTo(w)
		return true
	})
	ws.planIsEmpty()
	if t.Logf("plan of 5 agents among 2,000: %d listed", listed.Load()); listed.Load() > 300 {
		t.Fatal("want at most 300")
	}
}
