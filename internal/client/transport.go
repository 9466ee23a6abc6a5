package client

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

// maxAnswerBytes is well above a full page of large agents.
const maxAnswerBytes = 64 << 20

var errAnswerTooLarge = fmt.Errorf("the answer is larger than %d MB", maxAnswerBytes>>20)

// wholeAnswers reads each answer to its end, so that a cut body fails the attempt and the retry
// policy can look at the text of an error.
type wholeAnswers struct {
	next    *http.Transport
	timeout time.Duration
}

type bufferedBody struct {
	*bytes.Buffer
}

func (bufferedBody) Close() error { return nil }

func (t wholeAnswers) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithTimeout(req.Context(), t.timeout)
	defer cancel()
	resp, err := t.next.RoundTrip(req.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxAnswerBytes+1))
	_ = resp.Body.Close()
	if err != nil {
		return nil, fmt.Errorf("reading the answer: %w", err)
	}
	if len(body) > maxAnswerBytes {
		return nil, errAnswerTooLarge
	}
	if resp.StatusCode == http.StatusInternalServerError {
		// After a 500, Letta drops the connection without saying so.
		t.next.CloseIdleConnections()
	}
	resp.Body = bufferedBody{bytes.NewBuffer(body)}
	return resp, nil
}

// bodyOf returns the body of an answer that came through wholeAnswers, without using it up.
func bodyOf(resp *http.Response) []byte {
	body, _ := resp.Body.(bufferedBody)
	return body.Bytes()
}

// isWebPage spots a sign-in page or a site's catch-all, which answer anything with 200.
func isWebPage(resp *http.Response) bool {
	return strings.HasPrefix(resp.Header.Get("Content-Type"), "text/html")
}
