package appserver

import (
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"terraform-provider-letta/internal/devserver/devtest"
	"terraform-provider-letta/internal/devserver/install"
	"terraform-provider-letta/internal/devserver/socketproxy"
)

func TestParseURL(t *testing.T) {
	for address, want := range map[string]string{
		"http://host:4500":      "http://host:4500/ws",
		"ws://host:4500/ws\n":   "http://host:4500/ws",
		"wss://host/team/ws/":   "https://host/team/ws",
		"https://[::1]/":        "https://[::1]/ws",
		"host:4500":             "must start with",
		"ftp://host":            "must start with",
		"ws://":                 "must start with",
		"ws://me:hunter2@host":  "must not hold",
		"ws://host?key=hunter2": "must end with its path",
	} {
		base, err := ParseURL(address)
		got := fmt.Sprint(err)
		if err == nil {
			got = New(Config{URL: base}).address("/ws")
		}
		if !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%q gave %q, want %q", address, got, want)
		}
	}
}

func TestTheTestedVersionIsTheOneThatRuns(t *testing.T) {
	t.Parallel()
	want := Info{Backend: "local", Version: devtest.AppServer(t).Version, ProtocolVersion: 1}
	if got := must(directClient(t).Info(t.Context()))(t); got != want || install.LettaCodeVersion != TestedVersion || install.OldestLettaCodeVersion != OldestVersion {
		t.Fatalf("the server is %+v, want %+v", got, want)
	}
}

// The real server cannot be made to give these answers.
func TestOtherServersAreRefused(t *testing.T) {
	t.Parallel()
	info := func(backend, version string, protocol int) string {
		return fmt.Sprintf(`{"backend": %q, "letta_code_version": %q, "protocol_version": %d}`, backend, version, protocol)
	}
	for _, tt := range []struct {
		status int
		body   string
		kind   error
		detail string
	}{
		{http.StatusOK, info("api", TestedVersion, 1), ErrUnsupported, `backend is "api"`},
		{http.StatusOK, info("local", "0.32.9", 1), ErrUnsupported, "0.32.9"},
		{http.StatusOK, info("local", "next", 1), ErrUnsupported, "next"},
		{http.StatusOK, info("local", "1.0.0", 2), ErrUnsupported, "version 2 of the protocol"},
		// A later version is accepted, but this server has no WebSocket.
		{http.StatusOK, info("local", "0.100.0", 1), ErrNotAppServer, "open a WebSocket"},
		{http.StatusOK, "<h1>Sign in</h1>", ErrNotAppServer, "200 OK"},
		{http.StatusFound, "", ErrNotAppServer, "302 Found"},
		{http.StatusNotFound, "Agent x not found", ErrNotAppServer, "404"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(tt.status)
			fmt.Fprint(w, tt.body)
		}))
		_, err := clientFor(t, server.URL, "token").Agent(t.Context(), "x")
		if server.Close(); !errors.Is(err, tt.kind) || !strings.Contains(err.Error(), tt.detail) {
			t.Errorf("%d %s gave %v, want %v with %q", tt.status, tt.body, err, tt.kind, tt.detail)
		}
	}
}

func TestBehindABusyTLSProxy(t *testing.T) {
	t.Parallel()
	server := devtest.AppServer(t)
	inner := must(socketproxy.New(server.URL))(t)
	var requests atomic.Int32
	gateway := httptest.NewUnstartedServer(http.StripPrefix("/team", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch n := requests.Add(1); {
		case r.Header.Get("X-Gate") != "open":
			w.WriteHeader(http.StatusForbidden)
		case n == 1:
			w.WriteHeader(http.StatusTooManyRequests)
		case n == 3:
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			inner.ServeHTTP(w, r)
		}
	})))
	gateway.Config.ErrorLog, gateway.EnableHTTP2 = log.New(io.Discard, "", 0), true
	gateway.StartTLS()
	defer gateway.Close()

	c := clientFor(t, strings.Replace(gateway.URL, "https", "wss", 1)+"/team/ws", server.Token)
	if _, err := c.Models(t.Context()); !errors.Is(err, ErrUnreachable) || !strings.Contains(err.Error(), "certificate") {
		t.Fatalf("an unknown authority gave %v", err)
	}
	config := c.config
	config.RootCAs, config.Headers = x509.NewCertPool(), map[string]string{"X-Gate": "open"}
	config.RootCAs.AddCert(gateway.Certificate())
	must(New(config).Model(t.Context(), testModel))(t)
	if n := requests.Load(); n != 5 {
		t.Fatalf("the gateway got %d requests, want 5", n)
	}
}
