package client

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"
)

// keyedLocks is a mutex for each key, whose wait ends when the context does.
type keyedLocks struct {
	slots sync.Map // key -> chan struct{}
}

func (l *keyedLocks) lock(ctx context.Context, key string) (unlock func(), err error) {
	stored, _ := l.slots.LoadOrStore(key, make(chan struct{}, 1))
	slot, _ := stored.(chan struct{})
	select {
	case slot <- struct{}{}:
		return func() { <-slot }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// locked runs write as the only holder of the key.
func (c *Client) locked(ctx context.Context, key string, write func() error) error {
	unlock, err := c.locks.lock(ctx, key)
	if err != nil {
		return err
	}
	defer unlock()
	return write()
}

// forEach visits a few IDs at a time, all of them whatever fails, and returns the first error.
func forEach(ids []string, visit func(id string) error) error {
	var group errgroup.Group
	group.SetLimit(4)
	for _, id := range ids {
		group.Go(func() error { return visit(id) })
	}
	return group.Wait()
}
