// Package model stands in for the APIs of OpenAI, Anthropic, Azure and self-hosted servers. It records
// chat requests, and obeys the last user message:
//
//	call TOOL {"optional": "arguments"}   calls the tool, then answers with a text that quotes its result
//	keep calling TOOL                     calls the tool at every step
//	fail the model                        answers with HTTP 400
//	think about WORD                      holds its answer back until EndThought, and then obeys the rest
//	fill the context                      reports so many tokens that Letta compacts
//
// Anything else gets a short text. Like a real model, it calls only tools that it was offered.
package model

import (
	"context"
	"encoding/hex"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"terraform-provider-letta/internal/devserver/loopback"
)

// Key, and any key that starts with it, is accepted. Others get HTTP 401.
const Key = "sk-stand-in"

// StandIn is a running stand-in. A copy that was decoded from JSON works too, in any process.
type StandIn struct {
	// URL is an HTTP proxy that answers for the real APIs itself, and refuses every other host.
	URL string
	// Certificate is the PEM that a client of the proxy must trust.
	Certificate string

	server *http.Server
}

// Start starts the stand-in on free loopback ports.
func Start() (*StandIn, error) {
	plain, err := loopback.Listen()
	if err != nil {
		return nil, err
	}
	secure, certificate, err := loopback.ListenTLS(openAIHost, anthropicHost)
	if err != nil {
		return nil, errors.Join(err, plain.Close())
	}
	handler := proxy{secure: secure.Addr().String(), next: (&api{}).routes()}
	return &StandIn{URL: "http://" + plain.Addr().String(), Certificate: certificate, server: loopback.Serve(handler, plain, secure)}, nil
}

// BaseURL returns a plain-HTTP, OpenAI-compatible base URL that lists exactly these models.
func (s *StandIn) BaseURL(models ...string) string {
	return s.URL + "/serving/" + encodeModels(models) + "/v1"
}

// KeylessURL returns the root of a self-hosted server that takes any key or none, and lists these
// models as Ollama, LM Studio and vLLM do.
func (s *StandIn) KeylessURL(models ...string) string {
	return s.URL + "/keyless/" + encodeModels(models) + "/host"
}

// AzureURL returns the root of an Azure OpenAI resource that has these deployments.
func (s *StandIn) AzureURL(deployments ...string) string {
	return s.URL + "/azure/" + encodeModels(deployments)
}

// Requests returns the chat requests whose raw body contains the text, oldest first.
// Those that were refused for their key are among them.
func (s *StandIn) Requests(ctx context.Context, containing string) ([]Request, error) {
	return loopback.GetJSON[[]Request](ctx, s.URL+"/requests?containing="+url.QueryEscape(containing))
}

// Close stops the stand-in. It does nothing to a decoded copy.
func (s *StandIn) Close() error {
	if s.server == nil {
		return nil
	}
	return s.server.Close()
}

// encodeModels makes one path segment that no client will rewrite, whatever the names hold.
func encodeModels(models []string) string {
	return "m" + hex.EncodeToString([]byte(strings.Join(models, "\n")))
}

func decodeModels(segment string) []string {
	names, _ := hex.DecodeString(strings.TrimPrefix(segment, "m"))
	return strings.FieldsFunc(string(names), func(r rune) bool { return r == '\n' })
}
