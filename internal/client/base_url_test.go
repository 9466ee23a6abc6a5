package client

import (
	"strings"
	"testing"
)

func TestParseBaseURL(t *testing.T) {
	for address, want := range map[string]string{
		"http://localhost:8283":            "http://localhost:8283",
		" http://localhost:8283/\n":        "http://localhost:8283",
		"http://localhost:8283/v1":         "http://localhost:8283",
		"https://example.com/letta/v1/":    "https://example.com/letta",
		"https://example.com/v1/team-av1/": "https://example.com/v1/team-av1",
	} {
		if got, err := ParseBaseURL(address); err != nil || got.String() != want {
			t.Errorf("%q: got %v, %v; want %s", address, got, err, want)
		}
	}
	for _, address := range []string{"", "localhost:8283", "ftp://example.com", "http://me:hunter2@example.com", "http://example.com?key=hunter2", "http://me:hunter2@:x"} {
		if _, err := ParseBaseURL(address); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v", address, err)
		}
	}
}
