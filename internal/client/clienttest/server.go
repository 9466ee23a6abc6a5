// Package clienttest is a V1 server in memory, for testing the client's decisions at moments that the real server
// cannot be held at. It has agents, blocks, links, prompts and turns, with the quirks of Letta that concern those.
// It shares no code with the client. What Letta really does is for the acceptance tests to show.
package clienttest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"sync"
	"testing"
)

// Server is safe for concurrent use.
type Server struct {
	URL string

	t   testing.TB
	mux *http.ServeMux

	mu       sync.Mutex
	serial   int
	agents   map[string]*Agent
	blocks   map[string]*Block
	folders  map[string]Folder
	tools    map[string]Tool
	turns    []*Turn
	prompts  map[string]string // by the ID of an agent or a conversation
	requests []string
	hooks    []*hook
}

// hook acts before the nth request that matches, or refuses that request and all later ones.
type hook struct {
	pattern *regexp.Regexp
	nth     int
	seen    int
	act     func()
}

// New starts an empty server, which ends with the test. The test fails if a hook never had its request.
func New(t testing.TB) *Server {
	s := &Server{
		t: t, mux: http.NewServeMux(), prompts: map[string]string{},
		agents: map[string]*Agent{}, blocks: map[string]*Block{}, folders: map[string]Folder{}, tools: map[string]Tool{},
	}
	s.routeAgents()
	s.routeLinks()
	s.routeBlocks()
	s.routeTurns()
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(func() {
		server.Close()
		s.Heal()
	})
	s.URL = server.URL
	return s
}

// Before acts once, just before the nth request from now whose "METHOD /path" matches the pattern.
func (s *Server) Before(nth int, pattern string, act func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hooks = append(s.hooks, &hook{pattern: regexp.MustCompile(pattern), nth: nth, act: act})
}

// Refuse answers 503 to the nth request from now that matches the pattern, and to each later one, until Heal.
func (s *Server) Refuse(nth int, pattern string) {
	s.Before(nth, pattern, nil)
}

// Heal removes all hooks. The test fails if one never had its request.
func (s *Server) Heal() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, h := range s.hooks {
		if h.seen < h.nth {
			s.t.Errorf("the server got %d requests that match %s, and a hook waited for number %d", h.seen, h.pattern, h.nth)
		}
	}
	s.hooks = nil
}

// Take returns the requests since the last call, each as "METHOD /path".
func (s *Server) Take() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	acts, refused := s.receive(r.Method + " " + r.URL.Path)
	for _, act := range acts {
		act()
	}
	if _, pattern := s.mux.Handler(r); pattern == "" {
		s.t.Errorf("the in-memory server has no route for %s %s", r.Method, r.URL.Path)
	}
	if refused {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	s.mux.ServeHTTP(w, r)
}

func (s *Server) receive(operation string) (acts []func(), refused bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, operation)
	for _, h := range s.hooks {
		if !h.pattern.MatchString(operation) {
			continue
		}
		if h.seen++; h.act == nil {
			refused = refused || h.seen >= h.nth
		} else if h.seen == h.nth {
			acts = append(acts, h.act)
		}
	}
	return acts, refused
}

// refusal is an answer with Letta's own form of error.
type refusal struct {
	status int
	Detail string `json:"detail"`
}

func notFound(id string) refusal { return refusal{http.StatusNotFound, id + " not found"} }

// route runs a handler under the lock, and sends what it returns as JSON.
func (s *Server) route(pattern string, handle func(r *http.Request) any) {
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		answer := handle(r)
		if refused, ok := answer.(refusal); ok {
			w.WriteHeader(refused.status)
		}
		_ = json.NewEncoder(w).Encode(answer)
	})
}

// decode lays a request's body over the target. As in Letta, a field that is left out is kept.
func (s *Server) decode(r *http.Request, target any) {
	if err := json.NewDecoder(r.Body).Decode(target); err != nil {
		s.t.Errorf("the body of %s %s: %v", r.Method, r.URL.Path, err)
	}
}

func (s *Server) newID(prefix string) string {
	s.serial++
	return fmt.Sprintf("%s-%06d", prefix, s.serial)
}

func without(ids []string, id string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(other string) bool { return other == id })
}
