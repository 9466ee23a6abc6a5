package provider

import (
	"fmt"
	"strings"
	"testing"
)

const inScratch = "scratch_conversation = true"

func sending(label, agentID, message string, arguments ...string) string {
	return triggered("send_message", label, append(arguments, set("agent_id", agentID), set("message", message))...)
}

// remembers reports whether the model is sent the text with the agent's next message.
func (a *lettaAPI) remembers(agentID, text string) bool {
	a.t.Helper()
	return strings.Contains(a.nextRequest(agentID).Body, a.unique(text))
}

func TestAccSendMessage(t *testing.T) {
	ws := newRecentWorkspace(t)
	tools := fmt.Sprintf(`"tool_ids": [%q], "secrets": {"TOKEN": "hush-UNIQ"}`, ws.api.newProbeTool("probe_UNIQ"))
	agent := ws.api.newAgent(tools, `"name": "new", "memory_blocks": [{"label": "notes_UNIQ", "value": "Likes tea."}]`)
	old := ws.api.newAgent(tools, `"name": "old", "agent_type": "memgpt_v2_agent"`)
	terse := ws.api.newAgent(tools, `"tool_rules": [{"type": "exit_loop", "tool_name": "probe_UNIQ"}]`)
	probe := set("expected_tool", "probe_UNIQ")

	ws.apply(sending("history", agent, "kept-UNIQ: call probe_UNIQ", probe, set("expected_text", "token is"))+
		sending("scratch", agent, `call memory_insert {"label": "notes_UNIQ", "new_string": "dropped-UNIQ"}`, inScratch,
			set("expected_tool", "memory_insert"), set("expected_text", "Likes tea."))+
		sending("old", old, `call probe_UNIQ {"mode": "unruly"}`, probe, set("expected_text", "start"))+
		sending("ends_by_rule", terse, "call probe_UNIQ", probe)+
		sending("other_failure", agent, `call probe_UNIQ {"mode": "raise"}`, inScratch)).
		has(`Sending a message to the agent "new", in a scratch conversation`, `The tool "probe_UNIQ" returned: token is ***`,
			"The agent replied: The tool returned:", `Agent "new" called "probe_UNIQ", which failed`).lacks("hush-UNIQ").isHarmless()
	if !ws.api.remembers(agent, "kept-UNIQ") || ws.api.remembers(agent, "dropped-UNIQ") {
		t.Fatal("only the message outside the scratch conversation should reach the model again")
	}
	ws.api.get("/conversations/?agent_id="+agent).is("", "[]")
	ws.api.get("/blocks/?label=notes_UNIQ").is("value", `["Likes tea."]`)
}

func TestAccSendMessageFailures(t *testing.T) {
	ws := newRecentWorkspace(t)
	tools := fmt.Sprintf(`"tool_ids": [%q, %q]`, ws.api.newProbeTool("probe_UNIQ"), ws.api.newTool("refund_UNIQ", `"default_requires_approval": true`))
	agent := ws.api.newAgent(tools, `"name": "new", "memory_blocks": [{"label": "human", "value": "Likes tea."}]`)
	old := ws.api.newAgent(`"name": "old", "agent_type": "memgpt_v2_agent"`)
	probe := set("expected_tool", "probe_UNIQ")

	ws.applyFails(sending("not_called", agent, "hello", inScratch, probe)+
		sending("tool_fails", agent, `call probe_UNIQ {"mode": "raise"}`, inScratch, probe)+
		sending("not_held", agent, "hello", set("expected_tool", "probes_UNIQ"))+
		sending("wrong_reply", agent, "hello", inScratch, set("expected_text", "shipped"))+
		sending("loops", agent, `keep calling conversation_search {"query": "tea"}`, inScratch, "max_steps = 2")+
		sending("model_fails", agent, "fail the model", inScratch)+
		sending("scratch_approval", agent, "call refund_UNIQ", inScratch)+
		sending("approval", agent, "asked-UNIQ: call refund_UNIQ")+
		sending("old_model_fails", old, "fail the model")+
		sending("old_scratch", old, "refused-UNIQ", inScratch)).
		has(`Agent "new" did not call "probe_UNIQ"`, "It called no tool. It replied: > This is the stand-in model.",
			`Agent "new" called "probe_UNIQ", which failed`, "ValueError: refused without a token",
			`Agent "new" has no tool "probes_UNIQ"`, "The nearest that it holds are: probe_UNIQ",
			`Its reply lacks "shipped"`, "ran out of steps", "limit of 2. It called conversation_search.",
			`The model of agent "new" failed`, "the stand-in model was told to fail",
			"It wants to call refund_UNIQ, which has not run. The request went with the scratch conversation.",
			"Until this is decided, the agent takes no other message.", `Agent "old" failed`, "history of this memgpt_v2_agent")
	ws.api.get("/conversations/?agent_id="+agent).is("", "[]")
	if ws.api.remembers(old, "refused-UNIQ") {
		t.Fatal("a refused message was sent")
	}

	ws.applyFails(sending("blocked", agent, "hello")+
		triggered("reset_messages", "gone", set("agent_id", "agent-00000000-0000-4000-8000-000000000000"))).
		has(`Agent "new" is waiting for an approval`, `Cannot reset the messages of agent "agent-00000000`, "Check the ID.")

	ws.apply(triggered("reset_messages", "unblock", set("agent_id", agent)) +
		triggered("reset_messages", "greet", set("agent_id", old), "add_default_initial_messages = true")).has("The history is cleared")
	if request := ws.api.nextRequest(agent); len(request.Messages) != 1 || !strings.Contains(request.System, "Likes tea.") {
		t.Fatalf("after a reset, want the memory and one message, got %+v", request)
	}
	if request := ws.api.nextRequest(old); len(request.Messages) == 1 {
		t.Fatal("the opening messages were not added")
	}
}
