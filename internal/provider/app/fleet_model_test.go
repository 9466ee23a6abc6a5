package app

import (
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"terraform-provider-letta/internal/appserver"
	"terraform-provider-letta/internal/rollout"
)

func TestEachSettingOfAFleetIsAPart(t *testing.T) {
	want := []string{"context_window_limit", "model"}
	for key := range settingsAttribute().Attributes {
		want = append(want, "model_settings."+key)
	}
	for key := range compactionAttribute().Attributes {
		want = append(want, "compaction_settings."+key)
	}
	parts := settingsOf(&appserver.AgentSpec{Compaction: &appserver.Compaction{}})
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(maps.Keys(parts))); diff != "" {
		t.Errorf("-the schema +settingsOf:\n%s", diff)
	}
	spec := appserver.AgentSpec{
		System: new(`"Quoted" <b>`), Model: "a/b", Settings: appserver.ModelSettings{Temperature: new(0.0), ContextWindow: new(int64(9000))},
		Compaction: &appserver.Compaction{Prompt: new("null")},
	}
	if diff := cmp.Diff(spec, specOfParts(settingParts(spec))); diff != "" {
		t.Errorf("-the spec +from its parts:\n%s", diff)
	}
}

func TestANewModelKeepsTheFleetsLimit(t *testing.T) {
	var server fleetServer
	server.Change.To.Parts = map[rollout.Part]rollout.Want{"model": {Value: `"a/new"`}, "context_window_limit": {Value: "9000"}}
	step := rollout.Step{Give: map[rollout.Part]string{"model": `"a/new"`}}
	for has, want := range map[string]*int64{"9000": new(int64(9000)), "7000": nil} {
		change := server.changeFor(rollout.Member{Has: map[rollout.Part]string{"context_window_limit": has}}, step)
		if change.Model != "a/new" || !cmp.Equal(change.Settings.ContextWindow, want) {
			t.Errorf("a member with a limit of %s gets %+v", has, change.AgentSpec)
		}
	}
}
