package e2b

import (
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"

	"terraform-provider-letta/internal/devserver/loopback"
)

// cloud answers the calls of E2B's SDK.
type cloud struct {
	key    string
	runner *runner

	mu        sync.Mutex
	sandboxes []*Sandbox
	living    map[string]*Sandbox // by access token
}

func (c *cloud) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /sandboxes", c.withKey(c.create))
	mux.HandleFunc("DELETE /sandboxes/{id}", c.withKey(c.kill))
	mux.HandleFunc("POST /execute", c.inSandbox(c.execute))
	mux.HandleFunc("POST /process.Process/Start", c.inSandbox(c.recordCommand))
	return mux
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

func (c *cloud) inSandbox(next func(http.ResponseWriter, *http.Request, *Sandbox)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		c.mu.Lock()
		sandbox := c.living[r.Header.Get("X-Access-Token")]
		c.mu.Unlock()
		if sandbox == nil {
			refuse(w, http.StatusUnauthorized, "No running sandbox has this access token")
			return
		}
		next(w, r, sandbox)
	}
}

func (c *cloud) create(w http.ResponseWriter, r *http.Request) {
	var request struct {
		TemplateID string `json:"templateID"`
		Timeout    int    `json:"timeout"`
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		refuse(w, http.StatusBadRequest, err.Error())
		return
	}
	token := rand.Text()
	sandbox := &Sandbox{ID: "i" + strings.ToLower(rand.Text()[:20]), Template: request.TemplateID, Timeout: request.Timeout, Started: time.Now()}
	c.mu.Lock()
	c.sandboxes, c.living[token] = append(c.sandboxes, sandbox), sandbox
	c.mu.Unlock()
	loopback.WriteJSON(w, http.StatusCreated, map[string]string{
		"sandboxID": sandbox.ID, "clientID": "stand-in", "templateID": TemplateID, "envdVersion": "0.2.0", "envdAccessToken": token,
	})
}

func (c *cloud) kill(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for token, sandbox := range c.living {
		if sandbox.ID == r.PathValue("id") {
			sandbox.Ended = time.Now()
			delete(c.living, token)
			w.WriteHeader(http.StatusNoContent)
			return
		}
	}
	refuse(w, http.StatusNotFound, "No such sandbox is running")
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

	// As in a real sandbox, a variable that comes with the code hides the sandbox's own.
	env := map[string]string{"E2B_SANDBOX": "true", "E2B_SANDBOX_ID": sandbox.ID, "E2B_TEMPLATE_ID": TemplateID}
	maps.Copy(env, request.Env)
	events, err := c.runner.run(r.Context(), request.Language, request.Code, env)
	if err != nil {
		refuse(w, http.StatusInternalServerError, err.Error())
		return
	}
	_, _ = w.Write(events)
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
