package provider

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"

	"terraform-provider-letta/internal/devserver"
	"terraform-provider-letta/internal/devserver/socketproxy"
)

// The shared App Server starts with the first test that needs it, and ends with this process.
var sharedAppServer = sync.OnceValues(func() (*devserver.AppServer, error) {
	return devserver.StartAppServer(context.Background(), devserver.Options{Progress: os.Stderr})
})

// appAPI is a plain WebSocket to an App Server. It shares no code with the client, so that it can judge it.
type appAPI struct {
	uniqueNames
	t      testing.TB
	server *devserver.AppServer
}

// useAppServer points the workspace at the shared App Server, beside its V1 server.
func (w *workspace) useAppServer() *appAPI {
	w.t.Helper()
	server, err := sharedAppServer()
	if err != nil {
		w.t.Fatalf("starting the App Server: %v", err)
	}
	return w.pointAtAppServer(server)
}

// usePrivateAppServer is for a test that stops the server, or connects a model provider.
func (w *workspace) usePrivateAppServer() *appAPI {
	w.t.Helper()
	server, err := devserver.StartAppServer(w.t.Context(), devserver.Options{})
	if err != nil {
		w.t.Fatalf("starting an App Server: %v", err)
	}
	w.t.Cleanup(func() { _ = server.Close() })
	return w.pointAtAppServer(server)
}

func (w *workspace) pointAtAppServer(server *devserver.AppServer) *appAPI {
	w.env = append(w.env, server.ProviderEnvironment()...)
	w.env = append(w.env, "TF_VAR_model_url="+server.Model.BaseURL("small"))
	return &appAPI{uniqueNames: w.uniqueNames, t: w.t, server: server}
}

// throughSocketProxy sends the workspace's later commands to the App Server through a new proxy.
func (w *workspace) throughSocketProxy(app *appAPI) *socketproxy.Proxy {
	w.t.Helper()
	proxy, err := socketproxy.New(app.server.URL)
	if err != nil {
		w.t.Fatal(err)
	}
	server := httptest.NewServer(proxy)
	w.t.Cleanup(server.Close)
	w.env = append(w.env, "LETTA_APP_SERVER_URL="+server.URL)
	return proxy
}

// appSocket is one connection.
type appSocket struct {
	*appAPI
	ctx  context.Context
	conn *websocket.Conn
}

func (a *appAPI) open() (socket appSocket, closeSocket func()) {
	a.t.Helper()
	ctx, cancel := context.WithTimeout(a.t.Context(), 2*time.Minute)
	options := &websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer " + a.server.Token}}}
	conn, _, err := websocket.Dial(ctx, a.server.URL+"/ws", options) //nolint:bodyclose // Dial closes it.
	if err != nil {
		cancel()
		a.t.Fatal(err)
	}
	conn.SetReadLimit(-1)
	return appSocket{a, ctx, conn}, func() {
		_ = conn.CloseNow()
		cancel()
	}
}

// exchange sends a request, whose fields are JSON without the braces, and gives the first message of a type.
func (s appSocket) exchange(requestType, fields, replyType string) document {
	s.t.Helper()
	request := fmt.Sprintf(`{"type": %q, "request_id": %q, %s}`, requestType, rand.Text(), s.unique(fields))
	err := s.conn.Write(s.ctx, websocket.MessageText, []byte(request))
	for err == nil {
		var message []byte
		reply := document{t: s.t, uniqueNames: s.uniqueNames}
		if _, message, err = s.conn.Read(s.ctx); json.Unmarshal(message, &reply.value) == nil && reply.text("type") == replyType {
			return reply
		}
	}
	s.t.Fatalf("%s: %v", request, err)
	return document{}
}

func (a *appAPI) try(requestType, fields string, values ...any) document {
	a.t.Helper()
	socket, closeSocket := a.open()
	defer closeSocket()
	return socket.exchange(requestType, fmt.Sprintf(fields, values...), requestType+"_response")
}

func (a *appAPI) send(requestType, fields string, values ...any) document {
	a.t.Helper()
	reply := a.try(requestType, fields, values...)
	if reply.at("success").value != true {
		a.t.Fatalf("%s: %v", requestType, reply.value)
	}
	return reply
}

func (a *appAPI) agent(id string) document {
	a.t.Helper()
	return a.send("agent_retrieve", `"agent_id": %q`, id).at("agent")
}

// agentsNamed gives the IDs of the agents whose name has the text.
func (a *appAPI) agentsNamed(text string) []string {
	a.t.Helper()
	return a.send("agent_list", `"query": {"query_text": %q}`, text).texts("agents.id")
}

func (a *appAPI) writeFile(agentID, path, content string) {
	a.t.Helper()
	a.send("write_memory_file", `"agent_id": %q, "path": %q, "content": %q`, agentID, path, content)
}

// fileHas checks the disk and the last commit.
func (a *appAPI) fileHas(agentID, path, content string) {
	a.t.Helper()
	want := fmt.Sprintf("%q", content)
	a.send("read_memory_file", `"agent_id": %q, "path": %q`, agentID, path).is("content", want)
	a.send("memory_file_at_ref", `"agent_id": %q, "file_path": %q, "ref": "HEAD"`, agentID, path).is("content", want)
}

func (a *appAPI) fileIsGone(agentID, path string) {
	a.t.Helper()
	a.try("read_memory_file", `"agent_id": %q, "path": %q`, agentID, path).is("content", "null")
	a.try("memory_file_at_ref", `"agent_id": %q, "file_path": %q, "ref": "HEAD"`, agentID, path).is("content", "null")
}

func (a *appAPI) schedules(agentID string) document {
	a.t.Helper()
	return a.send("cron_list", `"agent_id": %q`, agentID)
}

func (a *appAPI) secrets(agentID string) document {
	a.t.Helper()
	return a.send("secret_list", `"agent_id": %q`, agentID)
}

// appConversation is one of an agent's conversations.
type appConversation struct {
	*appAPI
	agentID, id string
}

func (a *appAPI) defaultConversation(agentID string) appConversation {
	return appConversation{a, agentID, "default"}
}

func (a *appAPI) newConversation(agentID string) appConversation {
	a.t.Helper()
	conversation := appConversation{a, agentID, a.send("conversation_create", `"body": {"agent_id": %q}`, agentID).text("conversation.id")}
	conversation.nextRequest()
	return conversation
}

// nextRequest sends a message, and gives what the model was sent for it.
func (c appConversation) nextRequest() devserver.ModelRequest {
	c.t.Helper()
	socket, closeSocket := c.open()
	defer closeSocket()
	scope, word := fmt.Sprintf(`"agent_id": %q, "conversation_id": %q`, c.agentID, c.id), rand.Text()
	socket.exchange("runtime_start", scope, "runtime_start_response").is("success", "true")
	message := fmt.Sprintf(`"runtime": {%s}, "payload": {"kind": "create_message", "messages": [{"role": "user", "content": %q}]}`, scope, word)
	turn := socket.exchange("input", message, "turn_finished")
	requests, err := c.server.Model.Requests(c.t.Context(), word)
	if err != nil || len(requests) == 0 {
		c.t.Fatalf("the model got no request: %v %v", err, turn.value)
	}
	return requests[0]
}

// promptHas checks the next system prompt. A text after "!" must be absent.
func (c appConversation) promptHas(texts ...string) {
	c.t.Helper()
	expectPrompt(c.t, c.uniqueNames, c.id, c.nextRequest().System, texts)
}
