package base

import (
	"testing"

	"terraform-provider-letta/internal/client"
)

func TestWhichArchivesMayHoldLearning(t *testing.T) {
	census := Census{archivists: map[string]bool{"writer": true, "reader": false}}
	for _, test := range []struct {
		name    string
		holders []string
		want    bool
	}{
		{"handbook", []string{"reader"}, false},
		{"handbook", []string{"reader", "writer"}, true},
		{"of a deleted agent", nil, true},
		{"reader's Archive", []string{"reader"}, true},
	} {
		if got := census.MayHoldLearning(&client.Archive{Name: test.name}, test.holders); got != test.want {
			t.Errorf("%s, held by %v: got %t", test.name, test.holders, got)
		}
	}
}
