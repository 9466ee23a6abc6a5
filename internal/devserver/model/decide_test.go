package model

import (
	"encoding/json"
	"testing"
)

func TestDecide(t *testing.T) {
	user := func(text string) Message { return Message{Role: "user", Text: text} }
	calls := func(tool string) Message { return Message{Role: "assistant", ToolCalls: []string{tool}} }
	result := Message{Role: "tool", Text: "42"}
	heartbeat := user(`{"type": "heartbeat", "reason": "continuing"}`)
	tools := []Tool{{Name: "first"}, {Name: "add"}}
	oldSchema := json.RawMessage(`{"properties": {"thinking": {}, "request_heartbeat": {}}}`)
	oldTools := []Tool{{Name: "add", Parameters: oldSchema}, {Name: "send_message"}}

	for name, tt := range map[string]struct {
		request Request
		want    reply
	}{
		"small talk": {Request{Messages: []Message{user("Hello")}, Tools: tools}, reply{text: "This is the stand-in model."}},
		"a call":     {Request{Messages: []Message{user("Please call add.")}, Tools: tools}, reply{tool: "add", arguments: "{}"}},
		"arguments": {
			Request{Messages: []Message{user(`call add {"a": [1, {"b": "}"}]} now`)}, Tools: tools},
			reply{tool: "add", arguments: `{"a":[1,{"b":"}"}]}`},
		},
		"a tool that is not offered": {Request{Messages: []Message{user("call add")}}, reply{text: "I have no tool named add."}},
		"a result": {
			Request{Messages: []Message{user("call add"), calls("add"), result}, Tools: tools},
			reply{text: "The tool returned: 42"},
		},
		"the same order again": {
			Request{Messages: []Message{user("call add"), calls("add"), result, user("call add")}, Tools: tools},
			reply{tool: "add", arguments: "{}"},
		},
		"for ever": {
			Request{Messages: []Message{user("keep calling add"), calls("add"), result}, Tools: tools},
			reply{tool: "add", arguments: "{}"},
		},
		"a rule forces another tool": {
			Request{Messages: []Message{user("call add")}, Tools: tools[:1], ToolRequired: true},
			reply{tool: "first", arguments: "{}"},
		},
		"after the forced tool": {
			Request{Messages: []Message{user("call add"), calls("first"), result}, Tools: tools},
			reply{tool: "add", arguments: "{}"},
		},
		"an old agent calls": {
			Request{Messages: []Message{user(`{"type": "user_message", "message": "call add {\"a\": 1}"}`)}, Tools: oldTools},
			reply{tool: "add", arguments: `{"a":1,"request_heartbeat":true,"thinking":"Doing as I was told."}`},
		},
		"an old agent speaks": {
			Request{Messages: []Message{user("call add"), calls("add"), result, heartbeat}, Tools: oldTools},
			reply{tool: "send_message", arguments: `{"message":"The tool returned: 42"}`},
		},
		"an earlier failure": {Request{Messages: []Message{user("fail the model"), user("Hi")}}, reply{text: "This is the stand-in model."}},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := decide(tt.request)
			got.callID = ""
			if err != nil || got != tt.want {
				t.Errorf("got %+v and %v, want %+v", got, err, tt.want)
			}
		})
	}

	for _, order := range []string{"Now fail the model.", `call add {"a": `} {
		if _, err := decide(Request{Messages: []Message{user(order)}, Tools: tools}); err == nil {
			t.Errorf("%q did not fail", order)
		}
	}
}
