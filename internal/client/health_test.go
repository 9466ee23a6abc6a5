package client

import (
	"errors"
	"net/http"
	"testing"
)

func TestHealthContract(t *testing.T) {
	checkContract(t, getHealth)
}

func TestVersionOfAnotherService(t *testing.T) {
	c := fakeClient(t, Connection{}, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(`{"status": "ok"}`)) })
	if _, err := c.Version(t.Context()); !errors.Is(err, ErrNotLetta) {
		t.Fatalf("got %v, want ErrNotLetta", err)
	}
}
