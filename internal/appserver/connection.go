package appserver

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"sync"

	"github.com/coder/websocket"
)

// maxMessageBytes is well above a compiled prompt, the largest reply.
const maxMessageBytes = 64 << 20

// envelope is what every request and reply has.
type envelope struct {
	Type      string `json:"type"`
	RequestID string `json:"request_id"`
}

// connection matches the replies on one WebSocket to the requests that wait for them.
type connection struct {
	socket *websocket.Conn
	// closed is closed after failure is set.
	closed  chan struct{}
	failure error

	mu      sync.Mutex
	waiting map[string]chan []byte // by request ID
	// watchers are given every message, in order.
	watchers map[string]func(message []byte)
	retired  bool
}

func newConnection(socket *websocket.Conn) *connection {
	socket.SetReadLimit(maxMessageBytes)
	conn := &connection{socket: socket, closed: make(chan struct{}), waiting: map[string]chan []byte{}, watchers: map[string]func([]byte){}}
	go conn.read()
	return conn
}

// read also answers the server's pings. Events that nobody waits for are dropped.
func (conn *connection) read() {
	for {
		_, message, err := conn.socket.Read(context.Background())
		if err != nil {
			conn.failure = err
			close(conn.closed)
			conn.retire()
			return
		}
		var head envelope
		_ = json.Unmarshal(message, &head)
		conn.mu.Lock()
		select {
		case conn.waiting[head.RequestID] <- message:
		default:
		}
		for _, watcher := range conn.watchers {
			watcher(message)
		}
		conn.mu.Unlock()
	}
}

// exchange sends a request, and waits for its reply until ctx ends.
func (conn *connection) exchange(ctx context.Context, requestID string, request []byte) ([]byte, error) {
	replies := make(chan []byte, 1)
	conn.update(func() { conn.waiting[requestID] = replies })
	defer conn.update(func() { delete(conn.waiting, requestID) })

	if err := conn.write(ctx, request); err != nil {
		return nil, err
	}
	select {
	case reply := <-replies:
		return reply, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-conn.closed:
		if len(replies) > 0 {
			return <-replies, nil
		}
		return nil, conn.failure
	}
}

func (conn *connection) write(ctx context.Context, request []byte) error {
	return conn.socket.Write(ctx, websocket.MessageText, request)
}

// watch calls watcher with each message until stop returns. It must not block.
func (conn *connection) watch(watcher func(message []byte)) (stop func()) {
	key := rand.Text()
	conn.update(func() { conn.watchers[key] = watcher })
	return func() { conn.update(func() { delete(conn.watchers, key) }) }
}

// retire closes the connection as soon as no request waits on it, and nobody follows a turn on it.
func (conn *connection) retire() {
	conn.update(func() { conn.retired = true })
}

func (conn *connection) usable() bool {
	conn.mu.Lock()
	defer conn.mu.Unlock()
	return !conn.retired
}

func (conn *connection) update(change func()) {
	conn.mu.Lock()
	change()
	finished := conn.retired && len(conn.waiting)+len(conn.watchers) == 0
	conn.mu.Unlock()
	if finished {
		_ = conn.socket.CloseNow()
	}
}
