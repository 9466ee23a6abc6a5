package client

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"
)

// graceAfterInterrupt is how long a create may go on after Ctrl-C, so that its ID is recorded.
const graceAfterInterrupt = 10 * time.Second

// UnconfirmedPrefix starts the ID of an object that is known only by the key of its create.
const UnconfirmedPrefix = "unconfirmed:"

// ErrUnconfirmed is what reading an UnconfirmedError's ID gives.
var ErrUnconfirmed = errors.New("it is not known whether the object was created")

// UnconfirmedError is a create whose answer was lost, when the server could not be asked about it
// either. Deleting by its ID removes the object if it was made.
type UnconfirmedError struct {
	ID  string
	Err error
}

func (e *UnconfirmedError) Error() string { return e.Err.Error() }
func (e *UnconfirmedError) Unwrap() error { return e.Err }

// finder looks for the object that one create made, by a key that no other object has.
// It returns ErrNotFound when there is none.
type finder[T Identified] func(ctx context.Context, key string) (T, error)

// create sends a create until it has happened exactly once. Letta has no idempotency key, so after
// a lost answer it looks for the object before it sends again.
func create[T Identified](ctx context.Context, c *Client, key string, find finder[T], send func(context.Context) (T, error)) (T, error) {
	graceful, cancel := withGrace(ctx)
	defer cancel()
	for attempt := 0; ; attempt++ {
		if err := ctx.Err(); err != nil {
			return *new(T), err
		}
		began := time.Now()
		object, sendErr := send(graceful)
		if !mayHaveActed(sendErr) {
			return object, sendErr
		}
		// A server that was slow to answer may still be at work, so it gets as long again.
		err := sleep(ctx, max(backoff(attempt, nil), min(time.Since(began), longestWait)))
		if err == nil {
			object, err = find(ctx, key)
		}
		switch {
		case err == nil:
			return object, nil
		case !errors.Is(err, ErrNotFound):
			return object, &UnconfirmedError{ID: UnconfirmedPrefix + key, Err: sendErr}
		case attempt >= c.config.MaxRetries:
			return object, sendErr
		}
	}
}

func mayHaveActed(err error) bool {
	var api *APIError
	return errors.As(err, &api) && api.fate == uncertain
}

// confirmID turns an UnconfirmedError's ID into the object's own, or ErrNotFound. Other IDs pass.
func confirmID[T Identified](ctx context.Context, id string, find finder[T]) (string, error) {
	key, unconfirmed := strings.CutPrefix(id, UnconfirmedPrefix)
	if !unconfirmed {
		return id, nil
	}
	object, err := find(ctx, key)
	if err != nil {
		return "", err
	}
	return object.ObjectID(), nil
}

// fetchByID reads one object, and checks that the answer is that object.
func fetchByID[T Identified](ctx context.Context, c *Client, get endpoint[none, T], id string) (T, error) {
	if strings.HasPrefix(id, UnconfirmedPrefix) {
		return *new(T), ErrUnconfirmed
	}
	object, err := get.call(ctx, c, none{}, id)
	if err == nil && object.ObjectID() != id {
		err = &APIError{Operation: get.method + " /v1" + get.path, Kind: ErrNotLetta, Detail: "the answer is not the object " + id}
	}
	return object, err
}

// withGrace gives a context that outlives the cancellation of ctx by graceAfterInterrupt.
func withGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	graceful, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(graceAfterInterrupt, cancel) })
	return graceful, func() {
		stop()
		cancel()
	}
}

// newMarker returns a value to put in a new object's metadata, for a finder to know it by.
func newMarker() string {
	return strings.ToLower(rand.Text())
}

// createKey joins the name that a finder filters by and the proof that the object is ours.
func createKey(name, proof string) string {
	return proof + ":" + name
}

func splitCreateKey(key string) (name, proof string) {
	proof, name, _ = strings.Cut(key, ":")
	return name, proof
}
