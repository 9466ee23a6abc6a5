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
	thoughts sync.Map // word -> *thought
}

// dialect is one of the chat APIs.
type dialect struct {
	parse  func(body []byte) (Request, error)
	answer func(http.ResponseWriter, Request, reply)
}

func (a *api) routes() http.Handler {
	const served, keyless, azure = "/serving/{models}", "/keyless/{models}/host", "/azure/{models}/openai"
	completions, responses := a.chat(dialect{parseCompletion, answerCompletion}), a.chat(dialect{parseResponse, answerResponse})
	mux := http.NewServeMux()
	mux.HandleFunc("GET /requests", a.list)
	mux.HandleFunc("GET /thoughts/{word}/begun", a.awaitThought)
	mux.HandleFunc("GET /thoughts/{word}/end", a.endThought)
	for _, base := range []string{"/v1", served + "/v1", keyless + "/v1", azure + "/v1"} {
		mux.HandleFunc("GET "+base+"/models", listModels)
		mux.HandleFunc("POST "+base+"/embeddings", withKey(embed))
		mux.HandleFunc("POST "+base+"/chat/completions", completions)
		mux.HandleFunc("POST "+base+"/responses", responses)
		mux.HandleFunc("POST "+base+"/messages", a.chat(dialect{parseAnthropic, answerAnthropic}))
		mux.HandleFunc("POST "+base+"/messages/count_tokens", withKey(countTokens))
	}
	mux.HandleFunc("GET "+keyless+"/api/tags", listOllamaModels)
	mux.HandleFunc("POST "+keyless+"/api/show", showOllamaModel)
	mux.HandleFunc("GET "+keyless+"/api/v0/models", listLMStudioModels)
	mux.HandleFunc("GET "+azure+"/models", withKey(withAPIVersion(listAzureModels)))
	mux.HandleFunc("GET "+azure+"/deployments", withAPIVersion(listModels))
	mux.HandleFunc("POST "+azure+"/deployments/{deployment}/chat/completions", withAPIVersion(completions))
	mux.HandleFunc("POST "+azure+"/responses", withAPIVersion(responses))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The mux would redirect to the clean path. The real servers do not know the other.
		if strings.Contains(r.URL.Path, "//") {
			http.NotFound(w, r)
			return
		}
		mux.ServeHTTP(w, r)
	})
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
		request.APIKey, request.APIVersion, request.Body = apiKey(r), r.URL.Query().Get("api-version"), string(body)
		a.mu.Lock()
		a.requests = append(a.requests, request)
		a.mu.Unlock()

		withKey(func(w http.ResponseWriter, _ *http.Request) {
			a.think(r.Context(), request)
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

func apiKey(r *http.Request) string {
	return cmp.Or(r.Header.Get("X-Api-Key"), r.Header.Get("Api-Key"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
}

func admitted(r *http.Request) bool {
	return strings.HasPrefix(apiKey(r), Key) || strings.HasPrefix(r.URL.Path, "/keyless/")
}

func withKey(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !admitted(r) {
			refuse(w, http.StatusUnauthorized, "Incorrect API key provided")
			return
		}
		next(w, r)
	}
}

func withAPIVersion(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("api-version") == "" {
			refuse(w, http.StatusNotFound, "Resource not found")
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
