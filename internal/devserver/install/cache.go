// Package install puts pinned programs into a cache outside the checkout.
package install

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

const cacheName = "terraform-provider-letta"

// Cache is a folder of installations, which several processes can fill at once.
type Cache struct {
	Dir      string
	Progress io.Writer
}

// Open returns the cache in $LETTA_DEV_CACHE, or else in the user's cache folder.
func Open(progress io.Writer) (Cache, error) {
	dir := os.Getenv("LETTA_DEV_CACHE")
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return Cache{}, fmt.Errorf("find a cache folder: %w. Set LETTA_DEV_CACHE to one", err)
		}
		dir = filepath.Join(base, cacheName)
	}
	dir, err := filepath.Abs(dir)
	return Cache{Dir: dir, Progress: progress}, err
}

// Ensure returns the folder called name, which fill makes unless an earlier call has finished it.
// It is filled in place, because installed programs record their own path.
func (c Cache) Ensure(ctx context.Context, name string, fill func(dir string) error) (string, error) {
	dir := filepath.Join(c.Dir, name)
	marker := filepath.Join(dir, ".complete")
	if exists(marker) {
		return dir, nil
	}
	lock, err := c.lock(ctx, name)
	if err != nil {
		return "", fmt.Errorf("install %s: %w", name, err)
	}
	defer lock.Close()
	if exists(marker) {
		return dir, nil
	}

	fmt.Fprintf(c.Progress, "Installing %s in %s\n", name, c.Dir)
	defer c.showWaiting(name)()
	if err := os.RemoveAll(dir); err != nil {
		return "", fmt.Errorf("remove an interrupted installation: %w", err)
	}
	if err := fill(dir); err != nil {
		return "", fmt.Errorf("install %s: %w", name, err)
	}
	return dir, os.WriteFile(marker, nil, 0o644)
}

// lock holds name until the file is closed or the process ends.
func (c Cache) lock(ctx context.Context, name string) (*os.File, error) {
	if err := os.MkdirAll(c.Dir, 0o755); err != nil {
		return nil, fmt.Errorf("%w. Set LETTA_DEV_CACHE to a folder that you can write to", err)
	}
	file, err := os.OpenFile(filepath.Join(c.Dir, name+".lock"), os.O_CREATE|os.O_RDWR, 0o644)
	if err != nil {
		return nil, err
	}
	for first := true; ; first = false {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return file, nil
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, errors.Join(err, file.Close())
		}
		if first {
			fmt.Fprintf(c.Progress, "Waiting for another process that is installing %s\n", name)
		}
		select {
		case <-ctx.Done():
			return nil, errors.Join(ctx.Err(), file.Close())
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// showWaiting reports the time that has passed, until the returned function is called.
func (c Cache) showWaiting(name string) (stop func()) {
	started, done := time.Now(), make(chan struct{})
	go func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(15 * time.Second):
				fmt.Fprintf(c.Progress, "  still installing %s (%s)\n", name, time.Since(started).Round(time.Second))
			}
		}
	}()
	return func() { done <- struct{}{} }
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
