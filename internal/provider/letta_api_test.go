package provider

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"terraform-provider-letta/internal/devserver"
)

// lettaAPI is plain HTTP to the server. It shares no code with the client, so that it can judge it.
type lettaAPI struct {
	uniqueNames
	t      testing.TB
	server *devserver.Server
}

func newLettaAPI(t testing.TB) *lettaAPI {
	t.Helper()
	return &lettaAPI{uniqueNames: newUniqueNames(), t: t, server: sharedEnvironment(t).server}
}

// try sends JSON to a path below /v1.
func (a *lettaAPI) try(method, path, body string) (document, int) {
	a.t.Helper()
	req, err := http.NewRequestWithContext(a.t.Context(), method, a.server.URL+"/v1"+a.unique(path), strings.NewReader(a.unique(body)))
	if err != nil {
		a.t.Fatal(err)
	}
	req.Header.Set("Authorization", "Bearer "+a.server.Password)
	req.Header.Set("Content-Type", "application/json")
	req.Close = true
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		a.t.Fatal(err)
	}
	defer resp.Body.Close()
	answer := document{t: a.t, uniqueNames: a.uniqueNames}
	data, _ := io.ReadAll(resp.Body)
	_ = json.Unmarshal(data, &answer.value)
	return answer, resp.StatusCode
}

func (a *lettaAPI) send(method, path, body string) document {
	a.t.Helper()
	answer, status := a.try(method, path, body)
	if status >= http.StatusMultipleChoices {
		a.t.Fatalf("%s %s: %d %v", method, path, status, answer.value)
	}
	return answer
}

func (a *lettaAPI) get(path string) document {
	a.t.Helper()
	return a.send(http.MethodGet, path, "")
}

func (a *lettaAPI) post(path, body string) document {
	a.t.Helper()
	return a.send(http.MethodPost, path, body)
}

func (a *lettaAPI) patch(path, body string) {
	a.t.Helper()
	a.send(http.MethodPatch, path, body)
}

func (a *lettaAPI) delete(path string) {
	a.t.Helper()
	a.send(http.MethodDelete, path, "")
}

func (a *lettaAPI) isGone(path string) {
	a.t.Helper()
	if _, status := a.try(http.MethodGet, path, ""); status != http.StatusNotFound {
		a.t.Fatalf("GET %s: %d, want 404", path, status)
	}
}

func (a *lettaAPI) agent(id string) document {
	a.t.Helper()
	return a.get("/agents/" + id)
}

// newAgent makes an agent from more fields, if any.
func (a *lettaAPI) newAgent(fields ...string) string {
	a.t.Helper()
	return a.post("/agents/", `{`+strings.Join(append([]string{`"model": "openai/gpt-4o-mini"`}, fields...), ", ")+`}`).text("id")
}

// newTool makes a tool with no arguments from more fields, if any.
func (a *lettaAPI) newTool(name string, fields ...string) string {
	a.t.Helper()
	source := fmt.Sprintf(`"source_code": %q`, toolSource(name, "made by hand"))
	return a.post("/tools/", `{`+strings.Join(append([]string{source}, fields...), ", ")+`}`).text("id")
}

// say sends the agent a message. The stand-in model obeys `call TOOL {"argument": "value"}`.
func (a *lettaAPI) say(agentID, text string) document {
	a.t.Helper()
	return a.post("/agents/"+agentID+"/messages", fmt.Sprintf(`{"input": %q}`, text))
}

// toolReturn has the agent call a tool, which must succeed, and gives what it returned.
func (a *lettaAPI) toolReturn(agentID, call string) string {
	a.t.Helper()
	return a.say(agentID, "call "+call).where("messages", "message_type", "tool_return_message").is("status", `"success"`).text("tool_return")
}

// learn has the agent add to one of its blocks, with its own memory tool.
func (a *lettaAPI) learn(agentID, label, text string) {
	a.t.Helper()
	a.toolReturn(agentID, fmt.Sprintf(`memory_insert {"label": %q, "new_string": %q}`, label, text))
}

func (a *lettaAPI) newConversation(agentID string) string {
	a.t.Helper()
	id := a.post("/conversations/?agent_id="+agentID, "{}").text("id")
	a.nextRequest(id)
	return id
}

// nextRequest sends a message to an agent or a conversation, and gives what the model was sent for it.
func (a *lettaAPI) nextRequest(id string) devserver.ModelRequest {
	a.t.Helper()
	word := rand.Text()
	if strings.HasPrefix(id, "agent-") {
		a.say(id, word)
	} else {
		a.post("/conversations/"+id+"/messages", fmt.Sprintf(`{"input": %q, "streaming": false}`, word))
	}
	requests, err := a.server.Model.Requests(a.t.Context(), word)
	if err != nil || len(requests) == 0 {
		a.t.Fatalf("the model got no request: %v", err)
	}
	return requests[0]
}

// promptHas checks the next system prompt of an agent or a conversation. A text after "!" must be absent.
func (a *lettaAPI) promptHas(id string, texts ...string) {
	a.t.Helper()
	expectPrompt(a.t, a.uniqueNames, id, a.nextRequest(id).System, texts)
}

func expectPrompt(t testing.TB, names uniqueNames, id, prompt string, texts []string) {
	t.Helper()
	for _, text := range texts {
		text, absent := strings.CutPrefix(names.unique(text), "!")
		if strings.Contains(prompt, text) == absent {
			t.Fatalf("the prompt of %s: want %q to be absent: %t\n%s", id, text, absent, prompt)
		}
	}
}

// toolSource is a Python tool with no arguments.
func toolSource(name, returns string) string {
	return fmt.Sprintf("def %s() -> str:\n    \"\"\"Answer at once.\"\"\"\n    return %q\n", name, returns)
}

// toolConfig declares letta_tool.LABEL, named LABEL_UNIQ.
func toolConfig(label string, arguments ...string) string {
	return fmt.Sprintf("resource \"letta_tool\" %q {\n  source_code = %q\n%s\n}\n", label, toolSource(label+"_UNIQ", "done"), strings.Join(arguments, "\n"))
}

// agentConfig declares letta_agent.LABEL, named LABEL_UNIQ and not protected.
func agentConfig(label string, arguments ...string) string {
	return protectedAgentConfig(label, append(arguments, "deletion_protection = false")...)
}

func protectedAgentConfig(label string, arguments ...string) string {
	body := strings.Join(arguments, "\n")
	if !strings.Contains("\n"+body, "\nmodel =") {
		body += "\nmodel = \"openai/gpt-4o-mini\""
	}
	return fmt.Sprintf("resource \"letta_agent\" %q {\n  name = \"%[1]s_UNIQ\"\n%s\n}\n", label, body)
}

// attachmentConfig attaches letta_NOUN.OBJECT to letta_agent.AGENT.
func attachmentConfig(noun, agent, object string) string {
	return fmt.Sprintf("resource \"letta_agent_%s_attachment\" %[3]q {\n  agent_id = letta_agent.%[2]s.id\n  %[1]s_id = letta_%[1]s.%[3]s.id\n}\n", noun, agent, object)
}
