package install

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

func TestParallelInstallersFillOnce(t *testing.T) {
	cache := Cache{Dir: t.TempDir(), Progress: io.Discard}
	var fills atomic.Int32
	var installers errgroup.Group
	for range 4 {
		installers.Go(func() error {
			dir, err := cache.Ensure(t.Context(), "tool-1", func(dir string) error {
				fills.Add(1)
				time.Sleep(50 * time.Millisecond)
				return os.MkdirAll(filepath.Join(dir, "bin"), 0o755)
			})
			if err == nil {
				_, err = os.Stat(filepath.Join(dir, "bin"))
			}
			return err
		})
	}
	if err := installers.Wait(); err != nil || fills.Load() != 1 {
		t.Errorf("filled %d times, with the error %v", fills.Load(), err)
	}
}

func TestAnInterruptedInstallationStartsAfresh(t *testing.T) {
	cache := Cache{Dir: t.TempDir(), Progress: io.Discard}
	_, err := cache.Ensure(t.Context(), "tool-1", func(dir string) error {
		return errors.Join(os.MkdirAll(filepath.Join(dir, "half"), 0o755), context.Canceled)
	})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("the first attempt returned %v", err)
	}
	dir, err := cache.Ensure(t.Context(), "tool-1", func(dir string) error { return os.MkdirAll(filepath.Join(dir, "whole"), 0o755) })
	if err != nil || exists(filepath.Join(dir, "half")) || !exists(filepath.Join(dir, "whole")) {
		t.Errorf("the second attempt did not replace the first (error: %v)", err)
	}
}

func TestWaitingForAnotherInstallerCanBeCancelled(t *testing.T) {
	var progress strings.Builder
	cache := Cache{Dir: t.TempDir(), Progress: &progress}
	lock, err := cache.lock(t.Context(), "tool-1")
	if err != nil {
		t.Fatal(err)
	}
	defer lock.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = cache.Ensure(ctx, "tool-1", func(string) error { return errors.New("filled despite the lock") })
	if !errors.Is(err, context.Canceled) || !strings.Contains(progress.String(), "Waiting") {
		t.Errorf("Ensure returned %v and printed %q", err, &progress)
	}
}

func TestAnUnknownProgramListsTheKnownOnes(t *testing.T) {
	_, err := Cache{Dir: t.TempDir(), Progress: io.Discard}.Program(t.Context(), "opentofu")
	if err == nil || !strings.Contains(err.Error(), "terraform-1.11, tofu") {
		t.Errorf("Program returned %v", err)
	}
}
