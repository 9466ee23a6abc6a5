package model

import (
	"context"
	"net/http"
	"regexp"
	"sync"

	"terraform-provider-letta/internal/devserver/loopback"
)

var thinkOrder = regexp.MustCompile(`\b[Tt]hink about (\w+)`)

// thought holds back the answers to "think about WORD".
type thought struct {
	begun, ended chan struct{}
	begin, end   func()
}

func (a *api) thought(word string) *thought {
	t := &thought{begun: make(chan struct{}), ended: make(chan struct{})}
	t.begin, t.end = sync.OnceFunc(func() { close(t.begun) }), sync.OnceFunc(func() { close(t.ended) })
	stored, _ := a.thoughts.LoadOrStore(word, t)
	t, _ = stored.(*thought)
	return t
}

// think returns when the request may be answered.
func (a *api) think(ctx context.Context, r Request) {
	order, _ := lastOrder(r.Messages)
	if match := thinkOrder.FindStringSubmatch(order); match != nil {
		t := a.thought(match[1])
		t.begin()
		await(ctx, t.ended)
	}
}

func (a *api) awaitThought(w http.ResponseWriter, r *http.Request) {
	await(r.Context(), a.thought(r.PathValue("word")).begun)
	loopback.WriteJSON(w, http.StatusOK, true)
}

func (a *api) endThought(w http.ResponseWriter, r *http.Request) {
	a.thought(r.PathValue("word")).end()
	loopback.WriteJSON(w, http.StatusOK, true)
}

func await(ctx context.Context, signal <-chan struct{}) {
	select {
	case <-signal:
	case <-ctx.Done():
	}
}

// AwaitThought returns once the model has been told to "think about WORD".
func (s *StandIn) AwaitThought(ctx context.Context, word string) error {
	_, err := loopback.GetJSON[bool](ctx, s.URL+"/thoughts/"+word+"/begun")
	return err
}

// EndThought lets the model answer what it was told to think about, now and later.
func (s *StandIn) EndThought(ctx context.Context, word string) error {
	_, err := loopback.GetJSON[bool](ctx, s.URL+"/thoughts/"+word+"/end")
	return err
}
