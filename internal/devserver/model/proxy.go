package model

import (
	"io"
	"net"
	"net/http"
)

const (
	openAIHost    = "api.openai.com"
	anthropicHost = "api.anthropic.com"
)

// proxy leads tunnels for the real APIs to the stand-in's own TLS port. It reaches nothing else.
type proxy struct {
	secure string
	next   http.Handler
}

func (p proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Method == http.MethodConnect && (r.Host == openAIHost+":443" || r.Host == anthropicHost+":443"):
		p.tunnel(w)
	case r.Method == http.MethodConnect || r.URL.IsAbs():
		http.Error(w, "The development server does not reach "+r.Host, http.StatusForbidden)
	default:
		p.next.ServeHTTP(w, r)
	}
}

func (p proxy) tunnel(w http.ResponseWriter) {
	server, err := net.Dial("tcp", p.secure)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer server.Close()
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	if _, err := io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n"); err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(server, buffered)
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
}
