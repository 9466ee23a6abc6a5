package model

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func start(t *testing.T) *StandIn {
	t.Helper()
	s, err := Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func send(t *testing.T, method, url, key, body string) (int, string) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("Authorization", "Bearer "+key)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	answer, err := io.ReadAll(resp.Body)
	if err != nil {
		t.Fatal(err)
	}
	return resp.StatusCode, string(answer)
}

func TestABaseURLListsExactlyItsModels(t *testing.T) {
	s := start(t)
	for _, want := range [][]string{nil, {"one"}, {"team/llama:8b", "a, b"}} {
		_, answer := send(t, http.MethodGet, s.BaseURL(want...)+"/models", Key+"-2", "")
		var list struct{ Data []struct{ ID string } }
		if err := json.Unmarshal([]byte(answer), &list); err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, model := range list.Data {
			got = append(got, model.ID)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestAWrongKeyIsRefusedAndRecorded(t *testing.T) {
	s := start(t)
	for path, method := range map[string]string{"/models": "GET", "/embeddings": "POST", "/chat/completions": "POST"} {
		if status, _ := send(t, method, s.BaseURL("m")+path, "wrong", "{}"); status != http.StatusUnauthorized {
			t.Errorf("%s answered %d", path, status)
		}
	}
	requests, err := s.Requests(t.Context(), "")
	if err != nil || len(requests) != 1 || requests[0].APIKey != "wrong" {
		t.Errorf("recorded %+v, with the error %v", requests, err)
	}
}

func TestEachAPIIsRecordedInOneForm(t *testing.T) {
	s := start(t)
	for path, body := range map[string]string{
		"/chat/completions": `{"model": "m", "temperature": 0, "max_completion_tokens": 9, "parallel_tool_calls": false,
			"reasoning_effort": "low", "response_format": {"type":"json_object"},
			"tools": [{"function": {"name": "add", "description": "Adds.", "parameters": {}}}],
			"messages": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": [{"type": "text", "text": "call add"}]},
				{"role": "assistant", "content": null, "tool_calls": [{"function": {"name": "add"}}]}, {"role": "tool", "content": "42"}]}`,
		"/responses": `{"model": "m", "temperature": 0, "max_output_tokens": 9, "parallel_tool_calls": false,
			"reasoning": {"effort": "low"}, "text": {"format": {"type":"json_object"}},
			"tools": [{"name": "add", "description": "Adds.", "parameters": {}}],
			"input": [{"role": "developer", "content": "Be brief."}, {"role": "user", "content": "call add"},
				{"type": "function_call", "name": "add"}, {"type": "function_call_output", "output": "42"}]}`,
		"/messages": `{"model": "m", "temperature": 0, "max_tokens": 9, "tool_choice": {"disable_parallel_tool_use": true},
			"output_config": {"effort": "low"}, "output_format": {"type":"json_object"}, "system": [{"text": "Be brief."}],
			"tools": [{"name": "add", "description": "Adds.", "input_schema": {}}],
			"messages": [{"role": "user", "content": "call add"}, {"role": "assistant", "content": [{"type": "tool_use", "name": "add"}]},
				{"role": "user", "content": [{"type": "tool_result", "content": "42"}]}]}`,
	} {
		if _, answer := send(t, http.MethodPost, s.BaseURL("m")+path, Key, body); !strings.Contains(answer, "The tool returned: 42") {
			t.Errorf("%s answered %s", path, answer)
		}
		got, err := s.Requests(t.Context(), body)
		if err != nil {
			t.Fatal(err)
		}
		want := []Request{{
			Model:       "m",
			System:      "Be brief.",
			Messages:    []Message{{Role: "user", Text: "call add"}, {Role: "assistant", ToolCalls: []string{"add"}}, {Role: "tool", Text: "42"}},
			Tools:       []Tool{{Name: "add", Description: "Adds.", Parameters: json.RawMessage("{}")}},
			Temperature: new(0.0), MaxOutputTokens: 9, ParallelToolCalls: new(false), ReasoningEffort: "low",
			ResponseFormat: json.RawMessage(`{"type":"json_object"}`), APIKey: Key, Body: body,
		}}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", path, diff)
		}
	}
}

func TestAStreamedCompletionEndsProperly(t *testing.T) {
	_, answer := send(t, http.MethodPost, start(t).BaseURL("m")+"/chat/completions", Key, `{"stream": true}`)
	events := strings.Split(strings.TrimSpace(answer), "\n\n")
	if len(events) != 3 || !strings.Contains(events[0], `"content":"This is`) ||
		!strings.Contains(events[1], `"finish_reason":"stop"`) || events[2] != "data: [DONE]" {
		t.Errorf("the events are %q", events)
	}
}

func TestTheProxyRefusesOtherHosts(t *testing.T) {
	other := httptest.NewServer(http.NotFoundHandler())
	defer other.Close()
	for method, target := range map[string]string{http.MethodConnect: other.Listener.Addr().String(), http.MethodGet: other.URL} {
		answer := httptest.NewRecorder()
		proxy{}.ServeHTTP(answer, httptest.NewRequest(method, target, nil))
		if answer.Code != http.StatusForbidden {
			t.Errorf("%s answered %d", method, answer.Code)
		}
	}
}
