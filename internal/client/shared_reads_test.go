package client

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

type versioned struct {
	id      string
	version int64
}

func (v versioned) ObjectID() string { return v.id }

// shelf is a server's objects, all of which change with each write.
type shelf struct {
	ids            []string
	version        atomic.Int64
	singles, pages atomic.Int64
	// whileAnswering runs after an answer is decided, and before it arrives.
	whileAnswering func()
}

func newShelf(size int) *shelf {
	s := &shelf{whileAnswering: func() {}}
	for i := range size {
		s.ids = append(s.ids, fmt.Sprint("object-", i))
	}
	return s
}

func (s *shelf) fetch(_ context.Context, id string) (versioned, error) {
	s.singles.Add(1)
	defer s.whileAnswering()
	return versioned{id, s.version.Load()}, nil
}

func (s *shelf) list(_ context.Context, after string) (page []versioned, _ error) {
	s.pages.Add(1)
	defer s.whileAnswering()
	rest := s.ids[slices.Index(s.ids, after)+1:]
	for _, id := range rest[:min(len(rest), pageSize)] {
		page = append(page, versioned{id, s.version.Load()})
	}
	return page, nil
}

func TestReadBegunBeforeAWriteIsNeverServedAfterIt(t *testing.T) {
	for _, source := range []string{"single read", "list page"} {
		for _, write := range []string{"drop", "dropAll"} {
			s := newShelf(10)
			reads := newSharedReads(s.fetch, s.list)
			if source == "list page" {
				for _, id := range s.ids[:askedBeforeFirstPage-1] {
					_, _ = reads.get(t.Context(), id)
				}
			}
			s.whileAnswering = sync.OnceFunc(func() {
				s.version.Add(1)
				if reads.drop("object-9"); write == "dropAll" {
					reads.dropAll()
				}
			})
			_, _ = reads.get(t.Context(), "object-9")
			if got, _ := reads.get(t.Context(), "object-9"); got.version != 1 || (s.pages.Load() == 1) != (source == "list page") {
				t.Errorf("%s during %s: got version %d, after %d pages", source, write, got.version, s.pages.Load())
			}
		}
	}
}

func TestParallelReadsSeeEveryFinishedWrite(t *testing.T) {
	s := newShelf(30)
	reads := newSharedReads(s.fetch, s.list)
	var kept memo[int64]
	var workers sync.WaitGroup
	for worker := range 8 {
		workers.Go(func() {
			for i := range 300 {
				id := s.ids[(worker+i)%len(s.ids)]
				written := s.version.Add(1)
				reads.drop(id)
				kept.drop()
				object, _ := reads.get(t.Context(), id)
				value, _ := kept.get(t.Context(), func(context.Context) (int64, error) { return s.version.Load(), nil })
				if object.version < written || value < written {
					t.Errorf("read %d and %d after writing %d", object.version, value, written)
				}
			}
		})
	}
	workers.Wait()
}

func TestListsAreReadOnlyWhenThatPays(t *testing.T) {
	for _, test := range []struct {
		onServer, from, to int
		singles, pages     int64
	}{
		{3000, 0, 3, 3, 0},
		{3000, 0, 100, 3, 1},
		{3000, 2995, 3000, 5, 1},
		{1000, 0, 1000, 3, 5},
		{10, 0, 10, 3, 1},
	} {
		s := newShelf(test.onServer)
		reads := newSharedReads(s.fetch, s.list)
		for _, id := range slices.Repeat(s.ids[test.from:test.to], 2) {
			_, _ = reads.get(t.Context(), id)
		}
		if s.singles.Load() != test.singles || s.pages.Load() != test.pages {
			t.Errorf("%+v: got %d single reads and %d pages", test, s.singles.Load(), s.pages.Load())
		}
	}
}

func TestReadsThatStartTogetherShareAPage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newShelf(100)
		reads := newSharedReads(s.fetch, s.list)
		var readers sync.WaitGroup
		for _, id := range s.ids[:10] {
			readers.Go(func() { _, _ = reads.get(t.Context(), id) })
			time.Sleep(time.Millisecond)
		}
		if readers.Wait(); s.singles.Load() != 0 || s.pages.Load() != 1 {
			t.Errorf("got %d single reads and %d pages", s.singles.Load(), s.pages.Load())
		}
	})
}

func TestSingleReadsStandInForAList(t *testing.T) {
	for name, err := range map[string]error{"that hides objects": nil, "that fails": errors.New("no list")} {
		s := newShelf(20)
		reads := newSharedReads(s.fetch, func(context.Context, string) ([]versioned, error) { s.pages.Add(1); return nil, err })
		for _, id := range s.ids {
			if got, err := reads.get(t.Context(), id); err != nil || got.id != id {
				t.Fatalf("a list %s: got %v, %v", name, got, err)
			}
		}
		if s.pages.Load() != 1 {
			t.Errorf("a list %s was asked for %d times", name, s.pages.Load())
		}
	}
}
