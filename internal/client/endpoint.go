package client

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"time"

	"terraform-provider-letta/internal/api"

	"github.com/hashicorp/terraform-plugin-log/tflog"
)

// endpoint is one operation of the API, with the types of its request and its answer.
// The contract tests hold each one against the server's spec.
type endpoint[In, Out any] struct {
	method string
	// path is below /v1 and exact: a collection ends with a slash, an item does not.
	path  string
	retry api.Policy
	query url.Values
	// anyProject leaves out the project header, for questions about the whole server.
	anyProject bool
}

// none stands for a request with no body, or an answer that is ignored.
type none struct{}

// stream is a request body that is not JSON. open is called for each attempt.
type stream struct {
	contentType string
	open        func() (io.Reader, error)
}

// secretBearer is a request body with values that no error may repeat.
type secretBearer interface {
	secrets() []string
}

var pathParameter = regexp.MustCompile(`\{\w+\}`)

func (e endpoint[In, Out]) with(query url.Values) endpoint[In, Out] {
	e.query = query
	return e
}

// call sends the request, with ids in place of the path's parameters.
func (e endpoint[In, Out]) call(ctx context.Context, c *Client, in In, ids ...string) (out Out, err error) {
	if c.config.BaseURL == nil {
		return out, api.ErrUnconfigured
	}
	err = c.retrier.Do(ctx, e.retry, func() error {
		out, err = e.attempt(ctx, c, in, ids)
		return err
	})
	return out, err
}

func (e endpoint[In, Out]) attempt(ctx context.Context, c *Client, in In, ids []string) (Out, error) {
	var out Out
	req, err := e.request(ctx, c, in, ids)
	if err != nil {
		return out, err
	}
	operation := e.method + " " + req.URL.Path

	began := time.Now()
	resp, err := c.http.Do(req)
	if err != nil {
		return out, c.transportError(ctx, operation, err)
	}
	defer func() { _ = resp.Body.Close() }()
	// Bodies, headers and queries stay out of the log: all three can hold secrets.
	tflog.Debug(ctx, "Letta answered", map[string]any{
		"operation": operation, "status": resp.StatusCode, "milliseconds": time.Since(began).Milliseconds(),
	})

	if resp.StatusCode >= http.StatusMultipleChoices {
		return out, c.apiError(ctx, operation, resp, ids, c.secretsOf(in))
	}
	if _, ignored := any(out).(none); ignored && !isWebPage(resp) {
		return out, nil
	}
	failure := &APIError{Operation: operation, Status: resp.StatusCode, Kind: ErrNotLetta, Fate: api.Fate{Unknown: true}}
	switch {
	case json.Unmarshal(bodyOf(resp), &out) != nil || string(bytes.TrimSpace(bodyOf(resp))) == "null":
		failure.Detail = "the answer is not the JSON that Letta sends"
	case api.Hollow(out):
		failure.Detail = "the answer is not the object that Letta sends"
	default:
		return out, nil
	}
	return *new(Out), failure
}

func (e endpoint[In, Out]) request(ctx context.Context, c *Client, in In, ids []string) (*http.Request, error) {
	address := c.config.BaseURL.String() + "/v1" + pathParameter.ReplaceAllStringFunc(e.path, func(string) string {
		id := ids[0]
		ids = ids[1:]
		return url.PathEscape(id)
	})
	if len(e.query) > 0 {
		address += "?" + e.query.Encode()
	}

	var body io.Reader
	contentType := "application/json"
	switch in := any(in).(type) {
	case none:
	case stream:
		opened, err := in.open()
		if err != nil {
			return nil, err
		}
		body, contentType = opened, in.contentType
	default:
		encoded, err := json.Marshal(in)
		if err != nil {
			return nil, fmt.Errorf("encoding the request: %w", err)
		}
		body = bytes.NewReader(encoded)
	}
	req, err := http.NewRequestWithContext(ctx, e.method, address, body)
	if err != nil {
		return nil, err
	}
	if sized, ok := body.(interface{ Len() int }); ok {
		req.ContentLength = int64(sized.Len())
	}
	c.setHeaders(req.Header)
	if body != nil {
		req.Header.Set("Content-Type", contentType)
	}
	if _, ignored := any(*new(Out)).(none); ignored {
		// Letta answers an attach with the whole agent, unless it takes the caller for a recent SDK.
		req.Header.Set("X-Stainless-Package-Version", "1.0.0")
	}
	if e.anyProject {
		req.Header.Del(projectHeader)
	}
	return req, nil
}

const projectHeader = "X-Project-Id"

func (c *Client) setHeaders(header http.Header) {
	header.Set("Accept", "application/json")
	maps.Copy(header, c.config.Header(c.config.Password))
	if c.config.ProjectID != "" {
		header.Set(projectHeader, c.config.ProjectID)
	}
}

func (c *Client) secretsOf(body any) []string {
	secrets := c.config.Secrets(c.config.Password)
	if bearer, ok := body.(secretBearer); ok {
		secrets = append(secrets, bearer.secrets()...)
	}
	return secrets
}
