package e2b

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"terraform-provider-letta/internal/devserver/loopback"
)

const (
	interpreterPort = 49999
	// defaultTimeout is a sandbox's lifetime in seconds, where its create gives none.
	defaultTimeout = 15
)

// cloud answers the calls of E2B's SDK.
type cloud struct {
	key    string
	runner *runner

	mu        sync.Mutex
	plan      Plan
	sandboxes []*Sandbox
}

func (c *cloud) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /sandboxes", c.withKey(c.create))
	mux.HandleFunc("POST /v2/sandboxes", c.withKey(c.create))
	mux.HandleFunc("DELETE /sandboxes/{id}", c.withKey(c.kill))
	mux.HandleFunc("POST /execute", c.inSandbox(c.execute))
	mux.HandleFunc("POST /process.Process/Start", c.inSandbox(c.recordCommand))
	return mux
}

// byHeaders is E2B's proxy at an address that all sandboxes share, where only headers say which one is meant.
func byHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/execute" && (r.Header.Get("E2b-Sandbox-Id") == "" || r.Header.Get("E2b-Sandbox-Port") != strconv.Itoa(interpreterPort)) {
			refuse(w, http.StatusBadRequest, "E2b-Sandbox-Id and E2b-Sandbox-Port do not name a sandbox's interpreter")
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (c *cloud) withKey(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-API-Key") != c.key {
			refuse(w, http.StatusUnauthorized, "Invalid API key")
			return
		}
		next(w, r)
	}
}

// find gives the running sandbox that matches, or nil. The caller holds the lock.
func (c *cloud) find(matches func(*Sandbox) bool) *Sandbox {
	for _, sandbox := range slices.Backward(c.sandboxes) {
		if sandbox.isRunning() && matches(sandbox) {
			return sandbox
		}
	}
	return nil
}

// inSandbox lets anyone who knows a public sandbox's ID in, as E2B does. An SDK that names the sandbox
// only in the host, which is the same for all here, is known by its access token.
func (c *cloud) inSandbox(next func(http.ResponseWriter, *http.Request, *Sandbox)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		id := r.Header.Get("E2b-Sandbox-Id")
		c.mu.Lock()
		sandbox := c.find(func(s *Sandbox) bool {
			return s.ID == id || id == "" && s.accessToken == r.Header.Get("X-Access-Token")
		})
		c.mu.Unlock()
		switch {
		case sandbox == nil:
			refuse(w, http.StatusBadGateway, "The sandbox was not found")
		case r.URL.Path != "/execute" && r.Header.Get("X-Access-Token") != sandbox.accessToken:
			refuse(w, http.StatusUnauthorized, "The access token is missing or wrong")
		case r.URL.Path == "/execute" && sandbox.Private && r.Header.Get("E2B-Traffic-Access-Token") != sandbox.trafficToken:
			refuse(w, http.StatusForbidden, "The traffic access token is missing or wrong")
		default:
			next(w, r, sandbox)
		}
	}
}

func (c *cloud) kill(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	sandbox := c.find(func(s *Sandbox) bool { return s.ID == r.PathValue("id") })
	if sandbox == nil {
		refuse(w, http.StatusNotFound, "No such sandbox is running")
		return
	}
	sandbox.Ended = time.Now()
	w.WriteHeader(http.StatusNoContent)
}

func (c *cloud) execute(w http.ResponseWriter, r *http.Request, sandbox *Sandbox) {
	var request struct {
		Code     string            `json:"code"`
		Language string            `json:"language"`
		Env      map[string]string `json:"env_vars"`
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		refuse(w, http.StatusBadRequest, err.Error())
		return
	}
	c.mu.Lock()
	sandbox.Code, sandbox.Env = request.Code, request.Env
	c.mu.Unlock()

	templateID := resolveTemplate(sandbox.Template)
	if templateID == bareTemplateID {
		loopback.WriteJSON(w, http.StatusBadGateway, map[string]any{
			"sandboxId": sandbox.ID, "message": "The sandbox is running but port is not open", "port": interpreterPort, "code": http.StatusBadGateway,
		})
		return
	}
	ctx, cancel := context.WithDeadline(r.Context(), sandbox.deadline())
	defer cancel()
	env := map[string]string{"E2B_SANDBOX": "true", "E2B_SANDBOX_ID": sandbox.ID, "E2B_TEMPLATE_ID": templateID}
	events, commands, err := c.runner.run(ctx, request.Language, pasteVariables(request.Language, request.Env)+request.Code, env)
	c.mu.Lock()
	sandbox.Commands = append(sandbox.Commands, commands...)
	c.mu.Unlock()
	switch {
	case ctx.Err() != nil:
		refuse(w, http.StatusBadGateway, "The sandbox was not found")
	case err != nil:
		refuse(w, http.StatusInternalServerError, err.Error())
	default:
		_, _ = w.Write(events)
	}
}

// pasteVariables sets variables as E2B does: by code that has each value between single quotes, unescaped.
func pasteVariables(language string, env map[string]string) string {
	format := "import os; os.environ['%s'] = '%s'\n"
	if language == "ts" {
		format = "process.env['%s'] = '%s';\n"
	}
	var code strings.Builder
	for _, key := range slices.Sorted(maps.Keys(env)) {
		fmt.Fprintf(&code, format, key, env[key])
	}
	return code.String()
}

func (c *cloud) list(w http.ResponseWriter, _ *http.Request) {
	c.mu.Lock()
	records := make([]Sandbox, len(c.sandboxes))
	for i, sandbox := range c.sandboxes {
		records[i] = *sandbox
	}
	c.mu.Unlock()
	loopback.WriteJSON(w, http.StatusOK, records)
}

func refuse(w http.ResponseWriter, status int, message string) {
	loopback.WriteJSON(w, status, struct {
		Code    int    `json:"code"`
		Message string `json:"message"`
	}{status, message})
}
