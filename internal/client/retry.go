package client

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

// retryPolicy says whether an operation may be sent again when its fate is unknown.
type retryPolicy int

const (
	// once is for creates and messages: they are sent again only if they surely never arrived.
	once retryPolicy = iota
	// repeatable operations end in the same state however often they are sent.
	repeatable
)

const (
	firstWait     = 250 * time.Millisecond
	longestWait   = 8 * time.Second
	maxRetryAfter = 2 * time.Minute
)

// fate is what a failed attempt tells about the request.
type fate int

const (
	final     fate = iota // it worked, or would fail the same way again
	notActed              // the server did nothing, and may accept it later
	uncertain             // the server may have acted
)

func (c *Client) send(req *retryablehttp.Request, policy retryPolicy) (*http.Response, error) {
	retrier := retryablehttp.Client{
		HTTPClient:   c.http,
		RetryMax:     c.config.MaxRetries,
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
		Backoff: func(_, _ time.Duration, attempt int, resp *http.Response) time.Duration {
			return backoff(attempt, resp)
		},
		CheckRetry: func(ctx context.Context, resp *http.Response, err error) (bool, error) {
			if ctx.Err() != nil || (neverConnected(err) && c.down.Load()) {
				return false, nil
			}
			outcome := fateOf(resp, err)
			return outcome == notActed || (outcome == uncertain && policy == repeatable), nil
		},
	}
	resp, err := retrier.Do(req)
	c.down.Store(neverConnected(err))
	return resp, err
}

func fateOf(resp *http.Response, err error) fate {
	if err != nil {
		return fateOfError(err)
	}
	switch resp.StatusCode {
	case http.StatusTooManyRequests:
		if parseErrorBody(bodyOf(resp)).blamesModel() {
			return uncertain
		}
		return notActed
	case http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		// That 502 is Letta's own verdict on an MCP server, not a gateway's on Letta.
		if !bytes.Contains(bodyOf(resp), []byte(`"mcp_connection_error"`)) {
			return uncertain
		}
	case http.StatusConflict:
		// Only a lock conflict passes. It may strike between two steps of a create.
		if resp.Header.Get("Retry-After") != "" || strings.HasPrefix(parseErrorBody(bodyOf(resp)).text(), "CONFLICT") {
			return uncertain
		}
	}
	// That includes 500, which Letta answers to bad input.
	return final
}

func fateOfError(err error) fate {
	switch {
	case errors.Is(err, errAnswerTooLarge), Misaddressed(err):
		return final
	case neverConnected(err):
		return notActed
	default:
		return uncertain
	}
}

func neverConnected(err error) bool {
	var op *net.OpError
	return errors.As(err, &op) && (op.Op == "dial" || op.Op == "proxyconnect")
}

// backoff doubles with each attempt. The jitter keeps parallel requests from returning together.
func backoff(attempt int, resp *http.Response) time.Duration {
	wait := min(firstWait<<min(attempt, 8), longestWait)
	jitter := rand.N(wait / 2)
	if asked, ok := retryAfter(resp); ok {
		return min(asked, maxRetryAfter) + jitter
	}
	return wait - jitter
}

func retryAfter(resp *http.Response) (time.Duration, bool) {
	if resp == nil {
		return 0, false
	}
	header := resp.Header.Get("Retry-After")
	if wait, err := time.ParseDuration(header + "s"); err == nil {
		return max(wait, 0), true
	}
	date, err := http.ParseTime(header)
	return max(time.Until(date), 0), err == nil
}

// Pause waits before the next attempt, or until the context ends.
func Pause(ctx context.Context, attempt int) {
	_ = sleep(ctx, backoff(attempt, nil))
}

func sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(wait):
		return nil
	}
}
