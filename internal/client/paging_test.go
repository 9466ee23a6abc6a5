package client

import (
	"context"
	"errors"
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

func TestPagingFailsWhenTheCursorIsIgnored(t *testing.T) {
	s := newShelf(pageSize)
	fromTheTop := pages[versioned](func(ctx context.Context, _ string) ([]versioned, error) { return s.list(ctx, "") })
	if got, err := fromTheTop.collect(t.Context()); !errors.Is(err, ErrListRepeats) {
		t.Errorf("got %d objects, %v", len(got), err)
	}
}

func TestPagingSurvivesSeveralDeletedCursors(t *testing.T) {
	s := newShelf(6*pageSize + 1)
	want := slices.Clone(s.ids)
	var got []string
	for object := range pages[versioned](s.list).all(t.Context()) {
		// From the third page on, the last object of each is deleted while that page is worked on.
		if got = append(got, object.id); len(got) > 2*pageSize && slices.Index(s.ids, object.id)%pageSize == pageSize-1 {
			s.ids = slices.DeleteFunc(s.ids, func(id string) bool { return id == object.id })
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %d of %d objects", len(got), len(want))
	}
}

func TestAPageThatIsTooLargeIsSplit(t *testing.T) {
	s := newShelf(pageSize + 70)
	for fits, want := range map[int]error{pageSize: nil, 60: nil, 10: errAnswerTooLarge} {
		fetch := func(ctx context.Context, after string, limit int) ([]versioned, error) {
			page, _ := s.list(ctx, after)
			if page = page[:min(limit, len(page))]; len(page) > fits {
				return nil, (&Client{}).transportError(ctx, "GET /v1/agents/", errAnswerTooLarge)
			}
			return page, nil
		}
		split := pages[versioned](func(ctx context.Context, after string) ([]versioned, error) {
			return inHalves(ctx, fetch, after, pageSize)
		})
		if got, err := split.collect(t.Context()); !errors.Is(err, want) || (want == nil && !slices.Equal(idsOf(got), s.ids)) {
			t.Errorf("when %d fit: got %d, %v", fits, len(got), err)
		}
	}
}
