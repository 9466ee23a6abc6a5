package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"terraform-provider-letta/internal/devserver/loopback"
)

// api holds the routes and the records.
type api struct {
	mu       sync.Mutex
	requests []Request
}

// dialect is one of the chat APIs.
type dialect struct {
	parse  func(body []byte) (Request, error)
	answer func(http.ResponseWriter, Request, reply)
}

func (a *api) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /requests", a.list)
	for _, base := range []string{"/v1", "/serving/{models}/v1"} {
		mux.HandleFunc("GET "+base+"/models", withKey(listModels))
		mux.HandleFunc("POST "+base+"/embeddings", withKey(embed))
		mux.HandleFunc("POST "+base+"/chat/completions", a.chat(dialect{parseCompletion, answerCompletion}))
		mux.HandleFunc("POST "+base+"/responses", a.chat(dialect{parseResponse, answerResponse}))
		mux.HandleFunc("POST "+base+"/messages", a.chat(dialect{parseAnthropic, answerAnthropic}))
		mux.HandleFunc("POST "+base+"/messages/count_tokens", withKey(countTokens))
	}
	return mux
}

func (a *api) chat(d dialect) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			refuse(w, http.StatusBadRequest, err.Error())
			return
		}
		request, err := d.parse(body)
		if err != nil {
			refuse(w, http.StatusBadRequest, "The stand-in model cannot read this request: "+err.Error())
			return
		}
		request.APIKey, request.Body = apiKey(r), string(body)
		a.mu.Lock()
		a.requests = append(a.requests, request)
		a.mu.Unlock()

		withKey(func(w http.ResponseWriter, _ *http.Request) {
			reply, err := decide(request)
			if err != nil {
				// Clients retry a 429 or a 5xx, but not a 400.
				refuse(w, http.StatusBadRequest, err.Error())
				return
			}
			d.answer(w, request, reply)
		})(w, r)
	}
}

func (a *api) list(w http.ResponseWriter, r *http.Request) {
	containing := r.URL.Query().Get("containing")
	a.mu.Lock()
	requests := a.requests
	a.mu.Unlock()
	var found []Request
	for _, request := range requests {
		if strings.Contains(request.Body, containing) {
			found = append(found, request)
		}
	}
	loopback.WriteJSON(w, http.StatusOK, found)
}

func listModels(w http.ResponseWriter, r *http.Request) {
	names := []string{"gpt-4o-mini", "gpt-4o", "gpt-4.1", "o4-mini", "gpt-5-mini", "text-embedding-3-small", "text-embedding-3-large"}
	if r.Host == anthropicHost {
		names = []string{"claude-sonnet-4-5-20250929", "claude-haiku-4-5-20251001"}
	}
	if segment := r.PathValue("models"); segment != "" {
		var err error
		if names, err = decodeModels(segment); err != nil {
			refuse(w, http.StatusNotFound, "This is not a base URL of the stand-in model")
			return
		}
	}
	list := struct {
		Object string              `json:"object"`
		Data   []map[string]string `json:"data"`
	}{"list", []map[string]string{}}
	for _, name := range names {
		// OpenAI's clients read "object", and Anthropic's "type".
		list.Data = append(list.Data, map[string]string{"id": name, "object": "model", "type": "model"})
	}
	loopback.WriteJSON(w, http.StatusOK, list)
}

func apiKey(r *http.Request) string {
	return cmp.Or(r.Header.Get("X-Api-Key"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
}

func withKey(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(apiKey(r), Key) {
			refuse(w, http.StatusUnauthorized, "Incorrect API key provided")
			return
		}
		next(w, r)
	}
}

func refuse(w http.ResponseWriter, status int, message string) {
	loopback.WriteJSON(w, status, map[string]map[string]string{"error": {"type": "invalid_request_error", "message": message}})
}

// sendEvent writes one server-sent event, with no name if name is empty.
func sendEvent(w http.ResponseWriter, name string, data any) {
	w.Header().Set("Content-Type", "text/event-stream")
	if name != "" {
		fmt.Fprintf(w, "event: %s\n", name)
	}
	fmt.Fprint(w, "data: ")
	_ = json.NewEncoder(w).Encode(data)
	fmt.Fprint(w, "\n")
}
