package client

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"net/url"
	"strconv"

	"terraform-provider-letta/internal/api"
)

const pageSize = 200

// ErrListRepeats means that a list could not be read to its end.
var ErrListRepeats = errors.New("the server's list keeps starting over")

// pages fetches the page of a list that follows an ID, or the first page for "".
type pages[T api.Identified] func(ctx context.Context, after string) ([]T, error)

func pagesOf[T api.Identified](c *Client, list endpoint[none, []T], query url.Values, ids ...string) pages[T] {
	fetch := func(ctx context.Context, after string, limit int) ([]T, error) {
		paged := url.Values{"limit": {strconv.Itoa(limit)}}
		maps.Copy(paged, list.query)
		maps.Copy(paged, query)
		if after != "" {
			paged.Set("after", after)
		}
		return list.with(paged).call(ctx, c, none{}, ids...)
	}
	return func(ctx context.Context, after string) ([]T, error) { return inHalves(ctx, fetch, after, pageSize) }
}

// inHalves splits a page whose answer is too large. An agent's JSON holds the text of its open files.
func inHalves[T api.Identified](ctx context.Context, fetch func(context.Context, string, int) ([]T, error), after string, limit int) ([]T, error) {
	page, err := fetch(ctx, after, limit)
	if !errors.Is(err, errAnswerTooLarge) || limit%2 != 0 {
		return page, err
	}
	first, err := inHalves(ctx, fetch, after, limit/2)
	if err != nil || len(first) < limit/2 {
		return first, err
	}
	second, err := inHalves(ctx, fetch, first[len(first)-1].ObjectID(), limit/2)
	return append(first, second...), err
}

// all yields each object once. An error is the last thing yielded.
func (fetch pages[T]) all(ctx context.Context) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		// Letta restarts a list when the cursor's object has been deleted, so rows can come twice.
		seen := map[string]bool{}
		restarts := 0
		for after := ""; ; {
			page, err := fetch(ctx, after)
			if err != nil {
				yield(*new(T), err)
				return
			}
			known := len(seen)
			for _, object := range page {
				if !seen[object.ObjectID()] && !yield(object, nil) {
					return
				}
				seen[object.ObjectID()] = true
			}
			if restarts++; len(seen) > known {
				restarts = 0
			}
			if len(page) < pageSize {
				return
			}
			// Going over what was seen takes a bounded number of pages. More means that paging is ignored.
			if restarts > len(seen)/pageSize+1 {
				yield(*new(T), fmt.Errorf("%w, after %d objects", ErrListRepeats, len(seen)))
				return
			}
			after = page[len(page)-1].ObjectID()
		}
	}
}

func (fetch pages[T]) collect(ctx context.Context) ([]T, error) {
	var objects []T
	for object, err := range fetch.all(ctx) {
		if err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
	return objects, nil
}

// find returns the first object that matches, or ErrNotFound.
func (fetch pages[T]) find(ctx context.Context, matches func(T) bool) (T, error) {
	for object, err := range fetch.all(ctx) {
		if err != nil || matches(object) {
			return object, err
		}
	}
	return *new(T), api.ErrNotFound
}
