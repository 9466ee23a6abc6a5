// Package loopback serves and reads HTTP on 127.0.0.1, for the stand-ins.
package loopback

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"time"
)

// Listen listens on a free port.
func Listen() (net.Listener, error) {
	return net.Listen("tcp", "127.0.0.1:0")
}

// Serve answers on each listener until the returned server is closed.
func Serve(handler http.Handler, listeners ...net.Listener) *http.Server {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	// With keep-alive, Letta's next connection to its database sometimes hangs for a minute.
	server.SetKeepAlivesEnabled(false)
	for _, listener := range listeners {
		go func() { _ = server.Serve(listener) }()
	}
	return server
}

// WriteJSON sends body as the answer. A client that has gone away is not an error.
func WriteJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

// GetJSON decodes the answer to a GET of url.
func GetJSON[T any](ctx context.Context, url string) (T, error) {
	var body T
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return body, err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return body, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return body, fmt.Errorf("GET %s: %s", url, resp.Status)
	}
	return body, json.NewDecoder(resp.Body).Decode(&body)
}
