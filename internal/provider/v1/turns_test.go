package v1_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"terraform-provider-letta/internal/acctest"
)

func TestAccATurnInFlightUndoesNoEdit(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	proxy := ws.ThroughProxy()
	config := func(policy, system, memory string) string {
		const shared = "block_ids = [letta_block.policy.id]"
		return acctest.BlockConfig("policy", "policy", acctest.Set("value", policy)) + acctest.AgentConfig("other", shared) +
			acctest.AgentConfig("busy", shared, acctest.Set("system", system), fmt.Sprintf("memory = { %s }", memory))
	}
	ws.Apply(config("Old policy.", "Old prompt.", "notes = {}"))
	busy := ws.ID("letta_agent.busy")
	conversation, elsewhere := ws.API.NewConversation(busy), ws.API.NewConversation(ws.ID("letta_agent.other"))

	// The model answers once the provider has found the turn in flight, or else after the apply.
	during := func(id, order, config string) {
		t.Helper()
		turn := ws.API.BeginTurn(id, order)
		proxy.SpoilWith(func(w http.ResponseWriter, r *http.Request, forward http.Handler) bool {
			if forward.ServeHTTP(w, r); strings.Contains(r.URL.Path, turn.RunID) {
				turn.End()
			}
			return true
		})
		ws.Write(config)
		ws.Expect(0, "apply", "-auto-approve")
		turn.End()
	}
	const insert = `call memory_insert {"label": "notes", "new_string": %q}`

	during(busy, fmt.Sprintf(insert, "First fact."), config("New policy.", "Old prompt.", "notes = {}"))
	ws.API.PromptHas(elsewhere, "New policy.")
	ws.API.PromptHas(conversation, "New policy.", "First fact.")

	// Letta never closes the run of this turn, and compacts after its last step.
	during(conversation, "fill the context", config("New policy.", "New prompt.", "notes = {}"))
	ws.API.PromptHas(conversation, "New prompt.")

	during(busy, fmt.Sprintf(insert, "Second fact."), config("New policy.", "New prompt.", `diary = { moved_from = "notes" }`))
	ws.API.PromptHas(busy, "<diary>", "First fact.", "Second fact.")
	ws.PlanIsEmpty()
}
