package tool_test

import (
	"strings"
	"testing"

	"terraform-provider-letta/internal/acctest"
)

func TestAccWritingToolsGuide(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	ws.CopyExample("writing-tools")
	ws.Remove("versions.tf")
	// The example's names are fixed, so a failure must not leave them taken.
	defer ws.Run("destroy", "-auto-approve")
	ws.Apply(acctest.AgentConfig("agent", `tool_ids = [
		letta_tool.list_tickets.id, letta_tool.place_order.id, letta_tool.quote["test"].id, letta_tool.book_room.id, letta_tool.ask_location.id,
	]`)).Has("7 added").Lacks("with letta_tool.")

	agent := ws.ID("letta_agent.agent")
	for call, want := range map[string]string{
		`list_tickets {"state": "open"}`: "No open tickets among the last 20.",
		`place_order {"items": [{"product": "A"}, {"product": "B", "count": 2}], "delivery": "express"}`: "Ordered 3 items, by express delivery.",
		`quote_test {"version": "1.10"}`:  "Version 1.10 costs $12.50.",
		`book_room {"day": "2026-05-01"}`: "Booked for 1 on 2026-05-01.",
	} {
		if got := ws.API.ToolReturn(agent, call); got != want {
			t.Errorf("%s returned %q, want %q", call, got, want)
		}
	}
	ws.API.ApprovalRules(agent, "ask_location")

	// The guide says that no wrapper mends this.
	failure := ws.API.Say(agent, `call quote_test {"version": "1", "seats": null}`).Where("messages", "message_type", "tool_return_message").Text("tool_return")
	if !strings.Contains(failure, "int() argument") {
		t.Errorf("null for an integer gave %q", failure)
	}
}
