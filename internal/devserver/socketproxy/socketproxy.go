// Package socketproxy stands between a client and a real App Server, to count requests and to spoil them.
package socketproxy

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"

	"github.com/coder/websocket"
)

// Fault is what happens to a request.
type Fault int

const (
	// None passes the request on.
	None Fault = iota
	// Ignore neither passes it on nor replies, as the server does with one that it cannot read.
	Ignore
	// Cut drops the connection instead of passing it on.
	Cut
	// LoseReply lets the server act, and drops the connection instead of the reply.
	LoseReply
	// Refuse replies with an error, and does not pass it on.
	Refuse
	// Hollow replies with a success that holds nulls, and does not pass it on.
	Hollow
)

const (
	// Connection stands among the requests for each WebSocket that was opened.
	Connection = "(connection)"
	// These three tell the commands of execute_command apart. The server answers a mod's command in an event, so Refuse and Hollow do not suit it.
	Commit    = "commit"
	Reload    = "reload"
	ModStatus = "mod_status"
)

// Proxy is an http.Handler.
type Proxy struct {
	target *url.URL

	mu       sync.Mutex
	requests []string
	decide   func(requestType string) Fault
}

type envelope struct {
	Type      string `json:"type"`
	RequestID string `json:"request_id"`
	CommandID string `json:"command_id"`
	Args      string `json:"args"`
	Delta     struct {
		Type  string `json:"message_type"`
		Input string `json:"input"`
	} `json:"delta"`
}

func (e envelope) name() string {
	switch {
	case e.CommandID == "":
		return e.Type
	case e.CommandID == Reload:
		return Reload
	case strings.Contains(e.Args, `"job":true`):
		return Commit
	}
	return ModStatus
}

// answers reports whether a message is the reply to a request, or the end of its command.
func (e envelope) answers(requestID string) bool {
	return e.RequestID == requestID || (e.Delta.Type == "slash_command_end" && strings.Contains(e.Delta.Input, requestID))
}

func (e envelope) reply(fields string) []byte {
	return fmt.Appendf(nil, `{"type": "%s_response", "request_id": %q, %s}`, e.Type, e.RequestID, fields)
}

// New returns a proxy for the server at an http address.
func New(address string) (*Proxy, error) {
	target, err := url.Parse(address)
	return &Proxy{target: target}, err
}

// Spoil sets the fate of later requests. decide is called for one at a time, and may be nil.
func (p *Proxy) Spoil(decide func(requestType string) Fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.decide = decide
}

// Always spoils every request of a type.
func (p *Proxy) Always(spoiled string, fault Fault) {
	p.Spoil(func(requestType string) Fault {
		if requestType == spoiled {
			return fault
		}
		return None
	})
}

// Take returns the types of the requests since the last call.
func (p *Proxy) Take() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	requests := p.requests
	p.requests = nil
	return requests
}

func (p *Proxy) record(requestType string) Fault {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.requests = append(p.requests, requestType)
	if p.decide == nil || requestType == Connection {
		return None
	}
	return p.decide(requestType)
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Upgrade") == "" {
		httputil.NewSingleHostReverseProxy(p.target).ServeHTTP(w, r)
		return
	}
	options := &websocket.DialOptions{HTTPHeader: http.Header{"Authorization": r.Header["Authorization"]}}
	server, _, err := websocket.Dial(r.Context(), p.target.String()+r.URL.Path, options) //nolint:bodyclose // Dial closes it.
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	defer func() { _ = server.CloseNow() }()
	client, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = client.CloseNow() }()
	p.record(Connection)
	server.SetReadLimit(-1)
	client.SetReadLimit(-1)

	ctx, cut := context.WithCancel(context.Background())
	defer cut()
	var lost sync.Map
	go func() {
		defer cut()
		relay(ctx, server, client, func(head envelope) Fault {
			for requestID := range lost.Range {
				if head.answers(fmt.Sprint(requestID)) {
					return Cut
				}
			}
			return None
		})
	}()
	relay(ctx, client, server, func(head envelope) Fault {
		fault := p.record(head.name())
		if fault == LoseReply {
			lost.Store(head.RequestID, true)
		}
		return fault
	})
}

func relay(ctx context.Context, from, to *websocket.Conn, decide func(envelope) Fault) {
	for {
		kind, message, err := from.Read(ctx)
		if err != nil {
			return
		}
		var head envelope
		_ = json.Unmarshal(message, &head)
		switch decide(head) {
		case Cut:
			return
		case Ignore:
		case Refuse:
			err = from.Write(ctx, kind, head.reply(`"success": false, "error": "The proxy refused this"`))
		case Hollow:
			err = from.Write(ctx, kind, head.reply(`"success": true, "agent": null, "task": {}, "content": null, "reflection_settings": null, `+
				`"agents": [null], "tasks": [{}], "secrets": null, "providers": [null], "conversations": [null], "files": null`))
		default:
			err = to.Write(ctx, kind, message)
		}
		if err != nil {
			return
		}
	}
}
