package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"terraform-provider-letta/internal/api"
)

// The kinds of failure that callers tell apart, with errors.Is.
var (
	ErrUnauthorized = errors.New("the password was refused")
	ErrUnreachable  = errors.New("the server did not answer")
	// ErrNoRoute means that Letta answered, and has no such path.
	ErrNoRoute = errors.New("no such route")
	// ErrNotLetta means that the answer came from something else, such as a proxy.
	ErrNotLetta  = errors.New("the answer is not from Letta")
	ErrAppServer = errors.New("this is an App Server")
	// ErrRetired means that Letta Cloud has withdrawn the route.
	ErrRetired = errors.New("the route is retired")
)

// APIError is a request that failed. It holds no secret.
type APIError struct {
	// Operation is the method and the path.
	Operation string
	// Status is 0 when no answer came.
	Status int
	Detail string
	// Kind is one of the Err values, an *api.MissingError, or nil.
	Kind error

	api.Fate
}

func (e *APIError) Error() string {
	if e.Status == 0 {
		return e.Operation + ": " + e.Detail
	}
	answered := fmt.Sprintf("%s answered %d %s", e.Operation, e.Status, http.StatusText(e.Status))
	if e.Detail == "" {
		return answered
	}
	return answered + ": " + e.Detail
}

func (e *APIError) Unwrap() error { return e.Kind }

// hasStatus reports whether err is an answer with that status.
func hasStatus(err error, status int) bool {
	var failure *APIError
	return errors.As(err, &failure) && failure.Status == status
}

func (c *Client) transportError(ctx context.Context, operation string, err error) error {
	failure := &APIError{Operation: operation, Kind: ErrUnreachable, Fate: fateOfError(err)}
	cause := err
	var request *url.Error
	if errors.As(err, &request) {
		cause = request.Err
	}
	switch {
	case ctx.Err() != nil:
		failure.Kind, failure.Detail, failure.Passing = ctx.Err(), "interrupted", false
	case errors.Is(err, errAnswerTooLarge):
		failure.Kind, failure.Detail = errAnswerTooLarge, cause.Error()
	case errors.Is(err, context.DeadlineExceeded):
		failure.Detail = fmt.Sprintf("no answer from %s within %s", c.config.BaseURL.Host, c.config.Timeout)
	default:
		failure.Detail = cause.Error()
	}
	return failure
}

func (c *Client) apiError(ctx context.Context, operation string, resp *http.Response, ids, secrets []string) error {
	body := parseErrorBody(bodyOf(resp))
	text := body.text()
	failure := &APIError{Operation: operation, Status: resp.StatusCode, Detail: redact(text, secrets), Fate: fateOf(resp)}

	switch status := resp.StatusCode; {
	case status < http.StatusBadRequest:
		target, _, _ := strings.Cut(resp.Header.Get("Location"), "?")
		failure.Kind, failure.Detail = ErrNotLetta, redact("a redirect to "+target+", which is not followed", secrets)
	case body.blamesModel():
		failure.Kind = ErrModel
	case status == http.StatusUnauthorized && strings.Contains(strings.ToLower(text), "websocket"):
		failure.Kind = ErrAppServer
	case status == http.StatusUnauthorized:
		failure.Kind = ErrUnauthorized
	// Deleting a missing tool or MCP server is a 400.
	case (status == http.StatusNotFound || status == http.StatusBadRequest) && body.missing(ids) != "":
		failure.Kind = &api.MissingError{ID: body.missing(ids)}
	case status == http.StatusBadRequest && body.Error != nil && strings.Contains(strings.ToLower(text), "deprecat"):
		failure.Kind = ErrRetired
	case status == http.StatusNotFound && body.Detail != nil:
		// Any other 404 of Letta's, such as for an unknown model, is a plain error.
		if text == "Not Found" {
			failure.Kind = ErrNoRoute
		}
	case status == http.StatusNotFound && len(bodyOf(resp)) == 0 && c.isAppServer(ctx):
		failure.Kind = ErrAppServer
	case status == http.StatusNotFound:
		failure.Kind = ErrNotLetta
	}
	return failure
}

// isAppServer asks for the one path that an App Server does not answer with an empty 404.
func (c *Client) isAppServer(ctx context.Context) bool {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, c.config.BaseURL.String()+"/app-server-info", nil)
	if err != nil {
		return false
	}
	c.setHeaders(req.Header)
	resp, err := c.http.Do(req)
	if err != nil {
		return false
	}
	defer func() { _ = resp.Body.Close() }()
	answer := strings.ToLower(string(bodyOf(resp)))
	return strings.Contains(answer, "letta_code_version") || (resp.StatusCode == http.StatusUnauthorized && strings.Contains(answer, "websocket"))
}
