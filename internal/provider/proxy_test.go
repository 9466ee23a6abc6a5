package provider

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"sync"
)

// proxy stands between the provider and the real server, to count requests and to spoil them.
type proxy struct {
	url     string
	forward http.Handler

	mu       sync.Mutex
	requests []string
	spoil    spoiler
}

// spoiler answers a request itself and returns true, or lets it pass. forward reaches the server.
type spoiler func(w http.ResponseWriter, r *http.Request, forward http.Handler) bool

// throughProxy sends the workspace's later commands through a new proxy.
func (w *workspace) throughProxy() *proxy {
	w.t.Helper()
	target, err := url.Parse(w.api.server.URL)
	if err != nil {
		w.t.Fatal(err)
	}
	forward := httputil.NewSingleHostReverseProxy(target)
	// Letta drops connections without notice, which must not look like a fault of the test's.
	forward.Transport = &http.Transport{DisableKeepAlives: true}
	forward.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	p := &proxy{forward: forward}
	server := httptest.NewServer(p)
	w.t.Cleanup(server.Close)
	p.url = server.URL
	w.env = append(w.env, "LETTA_BASE_URL="+p.url)
	return p
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	p.requests = append(p.requests, operationOf(r))
	spoil := p.spoil
	p.mu.Unlock()
	if spoil == nil || !spoil(w, r, p.forward) {
		p.forward.ServeHTTP(w, r)
	}
}

func operationOf(r *http.Request) string {
	return r.Method + " " + r.URL.Path
}

func (p *proxy) spoilWith(spoil spoiler) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.spoil = spoil
}

// fail answers with a status to each "METHOD /path" that matches the pattern.
func (p *proxy) fail(pattern string, status int) {
	matches := regexp.MustCompile(pattern)
	p.spoilWith(func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		if matches.MatchString(operationOf(r)) {
			w.WriteHeader(status)
			return true
		}
		return false
	})
}

// take returns the requests since the last call, each as "METHOD /path".
func (p *proxy) take() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	requests := p.requests
	p.requests = nil
	return requests
}

func matching(pattern string, requests []string) []string {
	matches := regexp.MustCompile(pattern)
	return slices.DeleteFunc(slices.Clone(requests), func(request string) bool { return !matches.MatchString(request) })
}

// writesIn leaves out reads, and the two POSTs that store nothing.
func writesIn(requests []string) []string {
	reads := matching(`^GET |/tools/(run|generate-schema)$`, requests)
	return slices.DeleteFunc(slices.Clone(requests), func(request string) bool { return slices.Contains(reads, request) })
}

// bodyOf reads a request's body, and leaves it to be sent on.
func bodyOf(r *http.Request) []byte {
	body, _ := io.ReadAll(r.Body)
	setBody(r, body)
	return body
}

func setBody(r *http.Request, body []byte) {
	r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
}
