package acctest

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// Proxy stands between the provider and the real server, to count requests and to spoil them.
type Proxy struct {
	URL     string
	t       testing.TB
	forward http.Handler

	mu       sync.Mutex
	requests []string
	spoil    Spoiler
}

// Spoiler answers a request itself and returns true, or lets it pass. forward reaches the server.
type Spoiler func(w http.ResponseWriter, r *http.Request, forward http.Handler) bool

// ThroughProxy sends the workspace's later commands through a new proxy.
func (w *Workspace) ThroughProxy() *Proxy {
	w.T.Helper()
	target, err := url.Parse(w.API.Server.URL)
	if err != nil {
		w.T.Fatal(err)
	}
	forward := httputil.NewSingleHostReverseProxy(target)
	// Letta drops connections without notice, which must not look like a fault of the test's.
	forward.Transport = &http.Transport{DisableKeepAlives: true}
	forward.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	p := &Proxy{t: w.T, forward: forward}
	server := httptest.NewServer(p)
	w.T.Cleanup(server.Close)
	p.URL = server.URL
	w.Env = append(w.Env, "LETTA_BASE_URL="+p.URL)
	return p
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	p.requests = append(p.requests, OperationOf(r))
	spoil := p.spoil
	p.mu.Unlock()
	if spoil == nil || !spoil(w, r, p.forward) {
		p.forward.ServeHTTP(w, r)
	}
}

// OperationOf gives "METHOD /path".
func OperationOf(r *http.Request) string {
	return r.Method + " " + r.URL.Path
}

// SpoilWith replaces the spoiler. With nil, every request passes.
func (p *Proxy) SpoilWith(spoil Spoiler) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.spoil = spoil
}

// Fail answers with a status to each "METHOD /path" that matches the pattern. The test fails if none comes.
func (p *Proxy) Fail(pattern string, status int) {
	matches := p.expect(pattern)
	p.SpoilWith(func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		if matches(r) {
			w.WriteHeader(status)
			return true
		}
		return false
	})
}

// BeforeFirst acts once, just before the server gets the first "METHOD /path" that matches the pattern.
// The test fails if none comes.
func (p *Proxy) BeforeFirst(pattern string, act func()) {
	matches, once := p.expect(pattern), sync.OnceFunc(act)
	p.SpoilWith(func(_ http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		if matches(r) {
			once()
		}
		return false
	})
}

// expect gives a matcher that must match before the test ends. A fault that never fires would let its test pass unearned.
func (p *Proxy) expect(pattern string) func(*http.Request) bool {
	compiled := regexp.MustCompile(pattern)
	var fired atomic.Bool
	p.t.Cleanup(func() {
		if !fired.Load() && !p.t.Failed() {
			p.t.Errorf("the fault at %s never fired", pattern)
		}
	})
	return func(r *http.Request) bool {
		matches := compiled.MatchString(OperationOf(r))
		if matches {
			fired.Store(true)
		}
		return matches
	}
}

// Take returns the requests since the last call, each as "METHOD /path".
func (p *Proxy) Take() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	requests := p.requests
	p.requests = nil
	return requests
}

func Matching(pattern string, requests []string) []string {
	matches := regexp.MustCompile(pattern)
	return slices.DeleteFunc(slices.Clone(requests), func(request string) bool { return !matches.MatchString(request) })
}

// WritesIn leaves out reads, and the POSTs that store nothing.
func WritesIn(requests []string) []string {
	reads := Matching(`^GET |/tools/(run|generate-schema)$|/passages/search$`, requests)
	return slices.DeleteFunc(slices.Clone(requests), func(request string) bool { return slices.Contains(reads, request) })
}

// BodyOf reads a request's body, and leaves it to be sent on.
func BodyOf(r *http.Request) []byte {
	body, _ := io.ReadAll(r.Body)
	SetBody(r, body)
	return body
}

func SetBody(r *http.Request, body []byte) {
	r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
}

// LoseAnswer lets the server act on a request, and tells nobody.
func LoseAnswer(r *http.Request, forward http.Handler) {
	forward.ServeHTTP(httptest.NewRecorder(), r)
}

// AtMost checks the requests since the last call, and returns them.
func (p *Proxy) AtMost(t *testing.T, limit int, what string) []string {
	t.Helper()
	requests := p.Take()
	if t.Logf("%s: %d requests", what, len(requests)); len(requests) > limit {
		t.Fatalf("%s took %d requests, want at most %d:\n%s", what, len(requests), limit, strings.Join(requests, "\n"))
	}
	return requests
}
