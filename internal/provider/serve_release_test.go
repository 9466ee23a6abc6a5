package provider

import (
	"context"
	"testing"
)

func TestAContextIsEmptiedWhenItsCallEnds(t *testing.T) {
	type key struct{}
	ctx, interrupt := context.WithCancel(context.WithValue(t.Context(), key{}, "logger"))
	defer interrupt()
	keep := func(ctx context.Context, during func(context.Context)) (context.Context, error) {
		during(ctx)
		return ctx, nil
	}

	kept, _ := releasing(ctx, func(lent context.Context) {
		if lent.Value(key{}) != "logger" || lent.Err() != nil {
			t.Errorf("during the call, the value is %v and the error %v", lent.Value(key{}), lent.Err())
		}
	}, keep)
	if kept.Value(key{}) != nil || kept.Err() == nil {
		t.Errorf("after the call, the value is %v and the error %v", kept.Value(key{}), kept.Err())
	}

	_, _ = releasing(ctx, func(lent context.Context) {
		child, cancel := context.WithCancel(lent)
		defer cancel()
		if interrupt(); child.Err() == nil {
			t.Error("an interrupt does not reach the call")
		}
	}, keep)
}
