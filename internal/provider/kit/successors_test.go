package kit

import (
	"sync"
	"sync/atomic"
	"testing"
)

func TestASuccessorOutlivesADestroyInEitherOrder(t *testing.T) {
	for round := range 2000 {
		var successors Successors
		var exists, otherExists atomic.Bool
		exists.Store(true)
		otherExists.Store(true)
		var both sync.WaitGroup
		both.Go(func() {
			successors.Claim("link", nil)
			exists.Store(true)
		})
		for key, object := range map[string]*atomic.Bool{"link": &exists, "other": &otherExists} {
			both.Go(func() {
				_ = successors.RemoveUnclaimed(key, func() error {
					object.Store(false)
					return nil
				})
			})
		}
		if both.Wait(); !exists.Load() || otherExists.Load() {
			t.Fatalf("round %d: the claimed object exists: %t; the other: %t", round, exists.Load(), otherExists.Load())
		}
	}
}
