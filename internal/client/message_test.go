package client

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestMessageContract(t *testing.T) {
	checkContract(t, postMessage, resetMessages, postConversation, postConversationMessage, deleteConversation, runAgentTool)
}

// The stand-in model makes one call a step, and answers in plain text.
func TestTurnWithParallelCallsAndParts(t *testing.T) {
	var answer turnAnswer
	err := json.Unmarshal([]byte(`{"stop_reason": {"stop_reason": "end_turn"}, "messages": [
		{"message_type": "tool_call_message", "tool_calls": [{"name": "a", "tool_call_id": "1"}, {"name": "b", "tool_call_id": "2"}]},
		{"message_type": "tool_return_message", "name": "b", "status": "error", "tool_returns": [
			{"tool_call_id": "2", "status": "error", "tool_return": "no"},
			{"tool_call_id": "1", "status": "success", "tool_return": [{"type": "text", "text": "yes"}]}]},
		{"message_type": "assistant_message", "content": [{"type": "text", "text": "All "}, {"type": "text", "text": "done."}]}]}`), &answer)
	if err != nil {
		t.Fatal(err)
	}
	want := Turn{StopReason: StopEndTurn, Reply: "All done.", Calls: []ToolCall{
		{"b", ToolResult{Status: "error", Return: "no"}}, {"a", ToolResult{Status: "success", Return: "yes"}},
	}}
	if diff := cmp.Diff(want, answer.turn()); diff != "" {
		t.Fatal(diff)
	}
}
