package acctest

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/coder/websocket"

	"terraform-provider-letta/internal/api"
	"terraform-provider-letta/internal/appserver"
	"terraform-provider-letta/internal/devserver"
	"terraform-provider-letta/internal/devserver/devtest"
	"terraform-provider-letta/internal/devserver/socketproxy"
)

// AppAPI is a plain WebSocket to an App Server. It shares no code with the client, so that it can judge it.
type AppAPI struct {
	UniqueNames
	T      testing.TB
	Server *devserver.AppServer
}

// UseAppServer points the workspace at the shared App Server, which denies the host's tools.
func (w *Workspace) UseAppServer() *AppAPI {
	w.T.Helper()
	return w.PointAtAppServer(devtest.AppServer(w.T)).DenyHostTools()
}

// DenyHostTools does what another configuration's letta_app_permissions would. It alone uses the provider's client.
func (a *AppAPI) DenyHostTools() *AppAPI {
	a.T.Helper()
	address, err := appserver.ParseURL(a.Server.URL)
	// The tests of several packages may do this at once.
	for range 5 {
		c := appserver.New(appserver.Config{URL: address, Token: a.Server.Token, Connection: api.Connection{Timeout: 2 * time.Minute}})
		if denied, _ := c.DeniesHostTools(a.T.Context()); denied {
			return a
		}
		err = c.UpdatePermissions(a.T.Context(), api.Change[appserver.PermissionsSpec]{To: appserver.PermissionsSpec{DenyHostTools: true}})
	}
	a.T.Fatalf("the host's tools are not denied: %v", err)
	return nil
}

// UsePrivateAppServer is for a test that stops the server, connects a model provider or sets permissions.
func (w *Workspace) UsePrivateAppServer() *AppAPI {
	w.T.Helper()
	return w.PointAtAppServer(devtest.PrivateAppServer(w.T, devserver.Options{}))
}

func (w *Workspace) PointAtAppServer(server *devserver.AppServer) *AppAPI {
	w.Env = append(w.Env, server.ProviderEnvironment()...)
	w.Env = append(w.Env, "TF_VAR_model_url="+server.Model.BaseURL("small"))
	return &AppAPI{UniqueNames: w.UniqueNames, T: w.T, Server: server}
}

// ThroughSocketProxy sends the workspace's later commands to the App Server through a new proxy.
func (w *Workspace) ThroughSocketProxy(app *AppAPI) *socketproxy.Proxy {
	w.T.Helper()
	proxy, err := socketproxy.New(app.Server.URL)
	if err != nil {
		w.T.Fatal(err)
	}
	server := httptest.NewServer(proxy)
	w.T.Cleanup(server.Close)
	w.Env = append(w.Env, "LETTA_APP_SERVER_URL="+server.URL)
	return proxy
}

// AppSocket is one connection.
type AppSocket struct {
	*AppAPI
	ctx  context.Context
	conn *websocket.Conn
}

func (a *AppAPI) Open() (socket AppSocket, closeSocket func()) {
	a.T.Helper()
	ctx, cancel := context.WithTimeout(a.T.Context(), 2*time.Minute)
	options := &websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer " + a.Server.Token}}}
	conn, _, err := websocket.Dial(ctx, a.Server.URL+"/ws", options) //nolint:bodyclose // Dial closes it.
	if err != nil {
		cancel()
		a.T.Fatal(err)
	}
	conn.SetReadLimit(-1)
	return AppSocket{a, ctx, conn}, func() {
		_ = conn.CloseNow()
		cancel()
	}
}

// Exchange sends a request, whose fields are JSON without the braces, and gives the first message of a type.
func (s AppSocket) Exchange(requestType, fields, replyType string) Document {
	s.T.Helper()
	request := fmt.Sprintf(`{"type": %q, "request_id": %q, %s}`, requestType, rand.Text(), s.Unique(fields))
	if err := s.conn.Write(s.ctx, websocket.MessageText, []byte(request)); err != nil {
		s.T.Fatalf("%s: %v", request, err)
	}
	return s.Next(replyType)
}

// Next gives the next message of a type.
func (s AppSocket) Next(replyType string) Document {
	s.T.Helper()
	var err error
	for err == nil {
		var message []byte
		reply := Document{T: s.T, UniqueNames: s.UniqueNames}
		if _, message, err = s.conn.Read(s.ctx); json.Unmarshal(message, &reply.Value) == nil && reply.Text("type") == replyType {
			return reply
		}
	}
	s.T.Fatalf("waiting for %s: %v", replyType, err)
	return Document{}
}

func (a *AppAPI) Try(requestType, fields string, values ...any) Document {
	a.T.Helper()
	socket, closeSocket := a.Open()
	defer closeSocket()
	return socket.Exchange(requestType, fmt.Sprintf(fields, values...), requestType+"_response")
}

func (a *AppAPI) Send(requestType, fields string, values ...any) Document {
	a.T.Helper()
	reply := a.Try(requestType, fields, values...)
	if reply.At("success").Value != true {
		a.T.Fatalf("%s: %v", requestType, reply.Value)
	}
	return reply
}

func (a *AppAPI) Agent(id string) Document {
	a.T.Helper()
	return a.Send("agent_retrieve", `"agent_id": %q`, id).At("agent")
}

// AgentsNamed gives the IDs of the agents whose name has the text.
func (a *AppAPI) AgentsNamed(text string) []string {
	a.T.Helper()
	return a.Send("agent_list", `"query": {"query_text": %q}`, text).Texts("agents.id")
}

func (a *AppAPI) WriteFile(agentID, path, content string) {
	a.T.Helper()
	a.Send("write_memory_file", `"agent_id": %q, "path": %q, "content": %q`, agentID, path, content)
}

// FileHas checks the disk and the last commit.
func (a *AppAPI) FileHas(agentID, path, content string) {
	a.T.Helper()
	want := fmt.Sprintf("%q", content)
	a.Send("read_memory_file", `"agent_id": %q, "path": %q`, agentID, path).Is("content", want)
	a.Send("memory_file_at_ref", `"agent_id": %q, "file_path": %q, "ref": "HEAD"`, agentID, path).Is("content", want)
}

func (a *AppAPI) FileIsGone(agentID, path string) {
	a.T.Helper()
	a.Try("read_memory_file", `"agent_id": %q, "path": %q`, agentID, path).Is("content", "null")
	a.Try("memory_file_at_ref", `"agent_id": %q, "file_path": %q, "ref": "HEAD"`, agentID, path).Is("content", "null")
}

func (a *AppAPI) Schedules(agentID string) Document {
	a.T.Helper()
	return a.Send("cron_list", `"agent_id": %q`, agentID)
}

func (a *AppAPI) Secrets(agentID string) Document {
	a.T.Helper()
	return a.Send("secret_list", `"agent_id": %q`, agentID)
}

// AppConversation is one of an agent's conversations.
type AppConversation struct {
	*AppAPI
	agentID, ID string
	// ClientTool names a tool that the client registers for each turn, as an application can.
	ClientTool string
}

func (a *AppAPI) DefaultConversation(agentID string) AppConversation {
	return AppConversation{AppAPI: a, agentID: agentID, ID: "default"}
}

// EmptyConversation has had no turn.
func (a *AppAPI) EmptyConversation(agentID string) AppConversation {
	a.T.Helper()
	return AppConversation{AppAPI: a, agentID: agentID, ID: a.Send("conversation_create", `"body": {"agent_id": %q}`, agentID).Text("conversation.id")}
}

// NewConversation has had one turn, and so has a compiled prompt.
func (a *AppAPI) NewConversation(agentID string) AppConversation {
	a.T.Helper()
	conversation := a.EmptyConversation(agentID)
	conversation.NextRequest()
	return conversation
}

// Say sends a message, and gives all that the model was sent in that turn.
func (c AppConversation) Say(text string) []devserver.ModelRequest {
	c.T.Helper()
	socket, closeSocket := c.Open()
	defer closeSocket()
	scope, word := fmt.Sprintf(`"agent_id": %q, "conversation_id": %q`, c.agentID, c.ID), rand.Text()
	start := scope
	if c.ClientTool != "" {
		start += fmt.Sprintf(`, "external_tools": [{"tools": [{"name": %q, "description": "d", "parameters": {"type": "object"}}]}]`, c.ClientTool)
	}
	socket.Exchange("runtime_start", start, "runtime_start_response").Is("success", "true")
	content, _ := json.Marshal(word + " " + text)
	message := fmt.Sprintf(`"runtime": {%s}, "payload": {"kind": "create_message", "messages": [{"role": "user", "content": %s, "client_message_id": %q}]}`, scope, content, word)
	turn := socket.Exchange("input", message, "turn_finished")
	requests, err := c.Server.Model.Requests(c.T.Context(), word)
	if err != nil || len(requests) == 0 {
		c.T.Fatalf("the model got no request: %v %v", err, turn.Value)
	}
	return requests
}

// NextRequest sends a message, and gives what the model was sent for it.
func (c AppConversation) NextRequest() devserver.ModelRequest {
	c.T.Helper()
	return c.Say("Hello.")[0]
}

// Call has the model call a tool in a new conversation, and gives the result that the model was sent.
func (a *AppAPI) Call(agentID, tool, arguments string) string {
	a.T.Helper()
	return ToolResult(a.T, a.EmptyConversation(agentID).Say("call "+tool+" "+arguments))
}

// ToolResult gives the last result of a tool in the last of a turn's requests.
func ToolResult(t testing.TB, requests []devserver.ModelRequest) string {
	t.Helper()
	for _, message := range slices.Backward(requests[len(requests)-1].Messages) {
		if message.Role == "tool" {
			return message.Text
		}
	}
	t.Fatalf("no tool was called: %+v", requests[len(requests)-1].Messages)
	return ""
}

// PromptHas checks the next system prompt. A text after "!" must be absent.
func (c AppConversation) PromptHas(texts ...string) {
	c.T.Helper()
	expectPrompt(c.T, c.UniqueNames, c.ID, c.NextRequest().System, texts)
}

// RequestHas checks the whole of the next request. Letta Code 0.34 tells an open conversation of a changed skill in a message.
func (c AppConversation) RequestHas(texts ...string) {
	c.T.Helper()
	expectPrompt(c.T, c.UniqueNames, c.ID, c.NextRequest().Body, texts)
}
