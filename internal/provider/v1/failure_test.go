package v1_test

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"terraform-provider-letta/internal/acctest"
)

const crewSize = 8

var crewConfig = acctest.ToolConfig("tool") + fmt.Sprintf(`
resource "letta_agent" "crew" {
  count    = %d
  name     = "crew_UNIQ"
  model    = "openai/gpt-4o-mini"
  tool_ids = [letta_tool.tool.id]
  memory   = { notes_UNIQ = { initial_value = "None." } }
}
`, crewSize)

// crewIsWhole checks that the server has each object of crewConfig once, and nothing more.
func crewIsWhole(w *acctest.Workspace) {
	w.T.Helper()
	var agents, blocks []string
	for i := range crewSize {
		agent := w.Resource(fmt.Sprintf("letta_agent.crew[%d]", i))
		agents, blocks = append(agents, agent.Text("id")), append(blocks, agent.Text(w.Unique("memory.notes_UNIQ.id")))
	}
	w.API.Get("/agents/?name=crew_UNIQ").Holds("id", agents...)
	w.API.Get("/blocks/?label=notes_UNIQ").Holds("id", blocks...)
}

func TestAccInterruptedApplyConverges(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	ws.Write(crewConfig)
	apply := ws.Command("apply", "-auto-approve", "-parallelism=3")
	var printed bytes.Buffer
	apply.Stdout, apply.Stderr = &printed, &printed
	proxy := ws.ThroughProxy()
	apply.Env = append(apply.Env, ws.Env...)

	var running sync.WaitGroup
	running.Add(1)
	var creates atomic.Int64
	proxy.SpoilWith(func(_ http.ResponseWriter, r *http.Request, forward http.Handler) bool {
		if acctest.OperationOf(r) != "POST /v1/agents/" || creates.Add(1) != 2 {
			return false
		}
		// This answer never comes, and the others come after Ctrl-C.
		acctest.LoseAnswer(r, forward)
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
	acctest.Output{Workspace: ws, Text: printed.String()}.Has("Interrupt received")
	ws.Apply(crewConfig)
	crewIsWhole(ws)
}

func TestAccFailedCreateLeavesNothing(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	proxy := ws.ThroughProxy()
	ws.Settings = "max_retries = 1"
	config := acctest.ProtectedAgentConfig("agent", `memory = { notes_UNIQ = {} }`, `embedding = "openai/text-embedding-3-small"`, "enable_sleeptime = true")
	left := func(count int) {
		t.Helper()
		for _, list := range []string{"/agents/?name=agent_UNIQ", "/agents/?name=agent_UNIQ-sleeptime", "/blocks/?label=notes_UNIQ"} {
			if found := ws.API.Get(list).Texts("id"); len(found) != count {
				t.Fatalf("%s has %v, want %d", list, found, count)
			}
		}
	}
	// afterCreate lets the server make the agent, answers with a status, and then refuses what matches, if anything.
	afterCreate := func(status int, refused string) {
		proxy.SpoilWith(func(w http.ResponseWriter, r *http.Request, forward http.Handler) bool {
			if acctest.OperationOf(r) != "POST /v1/agents/" {
				return false
			}
			acctest.LoseAnswer(r, forward)
			if proxy.SpoilWith(nil); refused != "" {
				proxy.Fail(refused, http.StatusServiceUnavailable)
			}
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			if status == http.StatusInternalServerError {
				// Letta's own failure, after it has stored the agent.
				fmt.Fprint(w, `{"detail": "An unknown error occurred"}`)
			}
			return true
		})
	}

	afterCreate(http.StatusInternalServerError, "")
	ws.ApplyFails(config).Has("answered 500")
	left(0)
	if state := ws.State(); len(state) > 0 {
		t.Fatalf("the state has %v", state)
	}

	// When it cannot be rolled back, or even found, the state keeps the way to it.
	for status, refused := range map[int]string{http.StatusInternalServerError: "^DELETE", http.StatusBadGateway: "."} {
		afterCreate(status, refused)
		ws.ApplyFails(config)
		proxy.SpoilWith(nil)
		ws.Apply(config).Has("1 added, 0 changed, 1 destroyed")
		left(1)
		ws.Apply(strings.Replace(config, "enable_sleeptime", "deletion_protection = false\nenable_sleeptime", 1))
		ws.Destroy()
		left(0)
	}
}

func TestAccFailedRecompileIsDoneByTheNextApply(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	proxy := ws.ThroughProxy()
	ws.Settings = "max_retries = 0"
	config := func(system, policy string) string {
		return acctest.AgentConfig("agent", fmt.Sprintf("system = %q", system)) + acctest.BlockConfig("policy", "policy", fmt.Sprintf("value = %q", policy))
	}
	link := acctest.AttachmentConfig("block", "agent", "policy")
	ws.Apply(config("Old prompt.", "Old policy."))
	conversation := ws.API.NewConversation(ws.ID("letta_agent.agent"))

	for _, step := range []struct{ config, want string }{
		{config("New prompt.", "Old policy."), "New prompt."},
		{config("New prompt.", "Old policy.") + link, "Old policy."},
		{config("New prompt.", "New policy.") + link, "New policy."},
		{config("New prompt.", "New policy."), "!New policy."},
	} {
		proxy.Fail("/recompile$", http.StatusServiceUnavailable)
		ws.ApplyFails(step.config).Has("could not be recompiled")
		proxy.SpoilWith(nil)
		ws.Repair()
		ws.API.PromptHas(conversation, step.want)
	}
}

func TestAccKilledApplyLeavesNoStalePrompt(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	proxy := ws.ThroughProxy()
	ws.Apply(acctest.AgentConfig("agent", `system = "Old prompt."`))
	agent := ws.ID("letta_agent.agent")
	conversation := ws.API.NewConversation(agent)

	ws.Write(acctest.AgentConfig("agent", `system = "New prompt."`))
	ws.KillAt(proxy, "/recompile$", "apply", "-auto-approve")
	ws.API.Agent(agent).Is("system", `"New prompt."`)
	ws.API.PromptHas(conversation, "Old prompt.")
	ws.Repair().Has("recompile_pending = true -> false")
	ws.API.PromptHas(agent, "New prompt.")
	ws.API.PromptHas(conversation, "New prompt.")
	for _, note := range ws.API.Get("/blocks/?label=terraform_recompile&show_hidden_blocks=true&limit=1000").Texts("value") {
		if strings.Contains(note, agent) {
			t.Fatal("the note of the recompile is left on the server")
		}
	}

	// Versions 0.1.0 and 0.2.0 kept a recompile that had failed in private state.
	ws.API.Patch("/agents/"+agent, `{"system": "Last prompt."}`)
	ws.SetPrivate("letta_agent.agent", "stale_agents", acctest.JSONList(agent))
	ws.Apply(acctest.AgentConfig("agent", `system = "Last prompt."`)).Has("recompile_pending = true -> false")
	ws.API.PromptHas(conversation, "Last prompt.")
}

func TestAccBlockOfAFailedUpdateIsNotOrphaned(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	proxy := ws.ThroughProxy()
	ws.Apply(acctest.AgentConfig("agent"))
	config := acctest.AgentConfig("agent", `memory = { notes_UNIQ = { initial_value = "None." } }`)
	const list = "/blocks/?label=notes_UNIQ"

	proxy.Fail("/blocks/attach/", http.StatusForbidden)
	ws.ApplyFails(config)
	ws.API.Get(list).Holds("id")

	// A block that cannot be taken back is the one that the next apply attaches.
	proxy.Fail("/blocks/attach/|^DELETE ", http.StatusForbidden)
	ws.ApplyFails(config)
	left := ws.API.Get(list).Text("0.id")
	proxy.SpoilWith(nil)
	ws.Repair()
	ws.API.Get(list).Holds("id", left)
	ws.API.Agent(ws.ID("letta_agent.agent")).Holds("blocks.id", left)
}

func TestAccOlderServerIsReadAndNotWritten(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	config := acctest.AgentConfig("agent", `system = "Old prompt."`)
	ws.Write(config)
	ws.Expect(0, "apply", "-auto-approve")
	proxy := ws.ThroughProxy()
	proxy.SpoilWith(func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		if r.URL.Path != "/v1/health/" {
			return false
		}
		fmt.Fprint(w, `{"version": "0.16.4", "status": "ok"}`)
		return true
	})
	ws.PlanIsEmpty()
	if reads := acctest.Matching("/health/", proxy.Take()); len(reads) != 1 {
		t.Fatalf("a plan read the version %d times", len(reads))
	}
	ws.Sibling().Export(0, "-out", ".", "-name", ws.Unique("agent_UNIQ")).Has("1 letta_agent")
	ws.Expect(1, "destroy", "-auto-approve").Has("This version of Letta is too old")
	ws.PlanFails(strings.Replace(config, "Old", "New", 1)+acctest.BlockConfig("block", "notes")).
		Has("Cannot apply this letta_agent: the server is Letta 0.16.4", "Cannot apply this letta_block", "Upgrade the server to Letta 0.16.8")
	if writes := acctest.WritesIn(proxy.Take()); len(writes) > 0 {
		t.Fatalf("the old server was sent %v", writes)
	}
}
