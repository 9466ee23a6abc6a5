package appserver

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"

	"terraform-provider-letta/internal/client"
)

const markerPrefix = "terraform-create:"

// creation makes an object exactly once. The server has no idempotency key, so the object is made
// with a marker to find it by after a lost reply, and is then given its real settings.
type creation struct {
	send func(marker string) (id string, err error)
	// find returns client.ErrNotFound when nothing has the marker.
	find   func(marker string) (id string, err error)
	finish func(id string) error
	remove func(id string) error
}

// run returns a *client.UnconfirmedError if it may have left an object. Deleting by its ID removes that.
func (steps creation) run(ctx context.Context, c *Client) error {
	id, err := steps.begin(ctx, c)
	if err != nil {
		return err
	}
	if err = steps.finish(id); err != nil && steps.remove(id) != nil {
		return &client.UnconfirmedError{ID: id, Err: err}
	}
	return err
}

func (steps creation) begin(ctx context.Context, c *Client) (string, error) {
	marker := markerPrefix + strings.ToLower(rand.Text())
	for attempt := 0; ; attempt++ {
		id, sendErr := steps.send(marker)
		if !mayHaveActed(sendErr) {
			return id, sendErr
		}
		client.Pause(ctx, attempt)
		id, err := steps.find(marker)
		switch {
		case err == nil:
			return id, nil
		// A server that has kept silent may still act.
		case !errors.Is(err, client.ErrNotFound) || errors.Is(sendErr, ErrNoReply):
			return "", &client.UnconfirmedError{ID: client.UnconfirmedPrefix + marker, Err: sendErr}
		case attempt >= c.config.MaxRetries:
			return "", sendErr
		}
	}
}

// confirmID turns an UnconfirmedError's ID into the object's own, or client.ErrNotFound. Other IDs pass.
func confirmID(id string, find func(marker string) (string, error)) (string, error) {
	if marker, unconfirmed := strings.CutPrefix(id, client.UnconfirmedPrefix); unconfirmed {
		return find(marker)
	}
	return id, nil
}

// unconfirmedIfSent is for the create of an object that the caller names. It takes any failure but a
// refusal to have left the object, because an earlier attempt may have got through.
func unconfirmedIfSent(id string, err error) error {
	if err == nil || refusalOf(err) != "" {
		return err
	}
	return &client.UnconfirmedError{ID: id, Err: err}
}
