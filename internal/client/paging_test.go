package client

import (
	"context"
	"slices"
	"testing"
)

func TestPagingYieldsEachObjectOnce(t *testing.T) {
	for _, size := range []int{0, 1, pageSize, 3*pageSize + 1} {
		s := newShelf(size)
		if got, err := pages[versioned](s.list).collect(t.Context()); err != nil || !slices.Equal(idsOf(got), s.ids) {
			t.Errorf("%d objects: got %d, %v", size, len(got), err)
		}
	}
}

func TestPagingSurvivesADeletedCursor(t *testing.T) {
	s := newShelf(3*pageSize + 1)
	want := slices.Clone(s.ids)
	s.whileAnswering = func() {
		if s.pages.Load() == 2 {
			s.ids = slices.Delete(s.ids, 2*pageSize-1, 2*pageSize)
		}
	}
	if got, err := pages[versioned](s.list).collect(t.Context()); err != nil || !slices.Equal(idsOf(got), want) {
		t.Errorf("got %d of %d objects, %v", len(got), len(want), err)
	}
}

func TestPagingEndsWhenTheCursorIsIgnored(t *testing.T) {
	s := newShelf(pageSize)
	fromTheTop := pages[versioned](func(ctx context.Context, _ string) ([]versioned, error) { return s.list(ctx, "") })
	if got, err := fromTheTop.collect(t.Context()); err != nil || len(got) != pageSize {
		t.Errorf("got %d objects, %v", len(got), err)
	}
}
