package provider

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

const crewSize = 8

var crewConfig = toolConfig("tool") + fmt.Sprintf(`
resource "letta_agent" "crew" {
  count    = %d
  name     = "crew_UNIQ"
  model    = "openai/gpt-4o-mini"
  tool_ids = [letta_tool.tool.id]
  memory   = { notes_UNIQ = { initial_value = "None." } }
}
`, crewSize)

// crewIsWhole checks that the server has each object of crewConfig once, and nothing more.
func (w *workspace) crewIsWhole() {
	w.t.Helper()
	var agents, blocks []string
	for i := range crewSize {
		agent := w.resource(fmt.Sprintf("letta_agent.crew[%d]", i))
		agents, blocks = append(agents, agent.text("id")), append(blocks, agent.text(w.unique("memory.notes_UNIQ.id")))
	}
	w.api.get("/agents/?name=crew_UNIQ").holds("id", agents...)
	w.api.get("/blocks/?label=notes_UNIQ").holds("id", blocks...)
}

// loseAnswer lets the server act on a request, and tells nobody.
func loseAnswer(r *http.Request, forward http.Handler) {
	forward.ServeHTTP(httptest.NewRecorder(), r)
}

func TestAccInterruptedApplyConverges(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	ws.write(crewConfig)
	apply := ws.command("apply", "-auto-approve", "-parallelism=3")
	var printed bytes.Buffer
	apply.Stdout, apply.Stderr = &printed, &printed
	proxy := ws.throughProxy()
	apply.Env = append(apply.Env, ws.env...)

	var running sync.WaitGroup
	running.Add(1)
	var creates atomic.Int64
	proxy.spoilWith(func(_ http.ResponseWriter, r *http.Request, forward http.Handler) bool {
		if operationOf(r) != "POST /v1/agents/" || creates.Add(1) != 2 {
			return false
		}
		// This answer never comes, and the others come after Ctrl-C.
		loseAnswer(r, forward)
		running.Wait()
		_ = apply.Process.Signal(os.Interrupt)
		<-r.Context().Done()
		return true
	})
	if err := apply.Start(); err != nil {
		t.Fatal(err)
	}
	running.Done()
	if err := apply.Wait(); err == nil {
		t.Fatalf("the apply was not interrupted:\n%s", &printed)
	}
	output{ws, printed.String()}.has("Interrupt received")
	ws.apply(crewConfig)
	ws.crewIsWhole()
}

func TestAccFailedCreateLeavesNothing(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	proxy := ws.throughProxy()
	ws.settings = "max_retries = 1"
	config := protectedAgentConfig("agent", `memory = { notes_UNIQ = {} }`, `embedding = "openai/text-embedding-3-small"`, "enable_sleeptime = true")
	left := func(count int) {
		t.Helper()
		for _, list := range []string{"/agents/?name=agent_UNIQ", "/agents/?name=agent_UNIQ-sleeptime", "/blocks/?label=notes_UNIQ"} {
			if found := ws.api.get(list).texts("id"); len(found) != count {
				t.Fatalf("%s has %v, want %d", list, found, count)
			}
		}
	}
	// afterCreate lets the server make the agent, answers with a status, and then refuses what matches.
	afterCreate := func(status int, refused string) {
		proxy.spoilWith(func(w http.ResponseWriter, r *http.Request, forward http.Handler) bool {
			if operationOf(r) != "POST /v1/agents/" {
				return false
			}
			loseAnswer(r, forward)
			proxy.fail(refused, http.StatusServiceUnavailable)
			w.WriteHeader(status)
			return true
		})
	}

	afterCreate(http.StatusInternalServerError, "^$")
	ws.applyFails(config).has("answered 500")
	left(0)
	if state := ws.state(); len(state) > 0 {
		t.Fatalf("the state has %v", state)
	}

	// When it cannot be rolled back, or even found, the state keeps the way to it.
	for status, refused := range map[int]string{http.StatusInternalServerError: "^DELETE", http.StatusBadGateway: "."} {
		afterCreate(status, refused)
		ws.applyFails(config)
		proxy.spoilWith(nil)
		ws.apply(config).has("1 added, 0 changed, 1 destroyed")
		left(1)
		ws.apply(strings.Replace(config, "enable_sleeptime", "deletion_protection = false\nenable_sleeptime", 1))
		ws.destroy()
		left(0)
	}
}

func TestAccFailedRecompileIsDoneByTheNextApply(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	proxy := ws.throughProxy()
	ws.settings = "max_retries = 0"
	config := func(system, policy string) string {
		return agentConfig("agent", fmt.Sprintf("system = %q", system)) + blockConfig("policy", "policy", fmt.Sprintf("value = %q", policy))
	}
	link := attachmentConfig("block", "agent", "policy")
	ws.apply(config("Old prompt.", "Old policy."))
	conversation := ws.api.newConversation(ws.id("letta_agent.agent"))

	for _, step := range []struct{ config, want string }{
		{config("New prompt.", "Old policy."), "New prompt."},
		{config("New prompt.", "Old policy.") + link, "Old policy."},
		{config("New prompt.", "New policy.") + link, "New policy."},
		{config("New prompt.", "New policy."), "!New policy."},
	} {
		proxy.fail("/recompile$", http.StatusServiceUnavailable)
		ws.applyFails(step.config).has("could not be recompiled")
		proxy.spoilWith(nil)
		ws.repair()
		ws.api.promptHas(conversation, step.want)
	}
}
