package rollout

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestWhoIsAMember(t *testing.T) {
	selection := Selection{MatchTags: []string{"customer", "eu"}, ExcludeTags: []string{"staff", "paused"}}
	for tags, want := range map[string]bool{"eu gold customer": true, "customer": false, "Customer eu": false, "customer eu paused": false} {
		if got := selection.Matches(strings.Fields(tags)); got != want || (Selection{}).Matches(strings.Fields(tags)) {
			t.Errorf("%s: got %t", tags, got)
		}
	}
}

func TestPercentilesAreStableAndEven(t *testing.T) {
	const prefix = "agent-00000000-0000-4000-8000-"
	if early, late := percentile(prefix+"000000000063"), percentile(prefix+"000000000141"); early != 7 || late != 61 {
		t.Fatalf("the percentiles have moved to %d and %d", early, late)
	}
	var counts [Everyone]int
	for i := range 100_000 {
		counts[percentile(fmt.Sprintf("%s%012d", prefix, i))]++
	}
	if least, most := slices.Min(counts[:]), slices.Max(counts[:]); least < 850 || most > 1150 {
		t.Fatalf("a percent of 100,000 has from %d to %d members", least, most)
	}
}

func TestTheKeyIsThatOfReleasedNotes(t *testing.T) {
	if got, want := (Selection{MatchTags: []string{"eu", "customer"}, ExcludeTags: []string{}, Percent: 5}).Key(), digest(`["customer","eu"]null`); got != want || len(got) != 16 {
		t.Fatalf("got %s, want %s", got, want)
	}
}

func TestDriftDoesNotGrowWithTheFleet(t *testing.T) {
	drift := Drift{}
	for i := range 10_000 {
		drift.add(fmt.Sprint(i), []Part{"system"})
	}
	if len(drift["system"]) != maxDriftIDs+1 || !drift.has("9999", "system") || drift.has("9999", "model") {
		t.Fatalf("got %v", drift)
	}
}

func TestWhenARolloutMayGiveTools(t *testing.T) {
	wider, staff := customers(100, "tool.a"), customers(0, "tool.a")
	wider.ExcludeTags, staff.CanaryTags = nil, []string{"staff"}
	for name, tt := range map[string]struct {
		from, to Spec
		drift    Drift
		want     bool
	}{
		"a new fleet":     {to: customers(100, "tool.a"), want: true},
		"reaching nobody": {to: customers(0, "tool.a")},
		"reaching staff":  {to: staff, want: true},
		"no change":       {from: customers(100, "tool.a"), to: customers(100, "tool.a"), drift: Drift{"system": {"ann"}}},
		"drift":           {from: customers(100, "tool.a"), to: customers(100, "tool.a"), drift: Drift{"tool.a": {"ann"}}, want: true},
		"more members":    {from: customers(100, "tool.a"), to: wider, want: true},
		"a wider rollout": {from: customers(10, "tool.a"), to: customers(20, "tool.a"), want: true},
		"a detach":        {from: customers(10, "tool.a"), to: customers(100)},
	} {
		change := changing(tt.from, tt.to)
		if change.Drift = tt.drift; change.MayGive("tool") != tt.want {
			t.Errorf("%s: want %t", name, tt.want)
		}
	}
}
