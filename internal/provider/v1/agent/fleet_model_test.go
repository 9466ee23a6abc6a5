package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit"
	"terraform-provider-letta/internal/rollout"
)

// notInFleets has the arguments of letta_agent that letta_fleet lacks, and why.
var notInFleets = map[string]string{
	"name":                            "it tells one member from another",
	"description":                     "it tells one member from another",
	"tags":                            "they decide who is a member",
	"timezone":                        "it is each user's own",
	"agent_type":                      "Letta cannot change it, and a fleet replaces no agent",
	"message_buffer_autoclear":        "turning it on erases each member's messages from its context",
	"enable_sleeptime":                "it creates and deletes an agent for each member, which a fleet never does",
	"sleeptime_settings":              "a fleet gives a companion nothing but the member's blocks",
	"max_files_open":                  "Letta derives it from context_window_limit, which a fleet sets",
	"per_file_view_window_char_limit": "Letta derives it from context_window_limit, which a fleet sets",
}

func TestAFleetHasEverySettingOfAnAgent(t *testing.T) {
	var agent, fleet resource.SchemaResponse
	new(agentResource).Schema(t.Context(), resource.SchemaRequest{}, &agent)
	new(fleetResource).Schema(t.Context(), resource.SchemaRequest{}, &fleet)
	var everything fleetModel
	fleetState(t, everyArgument).Get(t.Context(), &everything)
	for name, attribute := range agent.Schema.Attributes {
		_, inFleet := fleet.Schema.Attributes[name]
		switch {
		case !attribute.IsOptional() && !attribute.IsRequired():
			continue
		case inFleet == (notInFleets[name] != ""):
			t.Errorf("give letta_fleet the argument %s, or list it in notInFleets with the reason, and not both", name)
		case name == "deletion_protection" || strings.HasPrefix(name, secretsAttribute):
			continue
		}
		ofSetting := func(part string) bool { return rollout.Field(part) == name }
		if !slices.ContainsFunc(client.SettingNames(), ofSetting) {
			t.Errorf("the client has no setting %s", name)
		}
		if inFleet && (everything.memberValues()[name] == nil || !everything.changeFrom(fleetModel{}, plannedSecrets{}).Edits(name)) {
			t.Errorf("a fleet's %s does not reach its members, or is not in everyArgument", name)
		}
	}
}

const everyArgument = `"system": "Help.", "model": "a/b", "model_endpoint": "https://c", "embedding": "a/d", "context_window_limit": 9000,
	"model_settings": {"strict": false}, "compaction_settings": {"mode": "all"}, "builtin_tools": ["web_search"], "tool_ids": ["tool"],
	"block_ids": ["block"], "folder_ids": ["folder"], "tool_rules": [{"type": "exit_loop", "tool_name": "e"}],
	"metadata": {"f": "g"}, "env": {"H": "i"}, "memory": {"human": {}}`

func TestFleetsClashInAnyOrder(t *testing.T) {
	fleet := func(match, exclude string, memberIDs ...string) fleetClaim {
		claim := fleetClaim{Selection: rollout.Selection{MatchTags: strings.Fields(match), ExcludeTags: strings.Fields(exclude)}, members: map[string]string{}}
		for _, id := range memberIDs {
			claim.members[id] = id
		}
		return claim
	}
	for name, tt := range map[string]struct {
		a, b fleetClaim
		want bool
	}{
		"other tags":        {fleet("eu", "", "ann"), fleet("us", "", "bob"), false},
		"a shared member":   {fleet("eu", "", "ann"), fleet("us", "", "ann"), true},
		"the same tags":     {fleet("eu", ""), fleet("eu", ""), true},
		"a narrower fleet":  {fleet("eu", ""), fleet("eu gold", ""), true},
		"which is excluded": {fleet("eu", "gold"), fleet("eu gold", ""), false},
	} {
		for _, order := range [][2]fleetClaim{{tt.a, tt.b}, {tt.b, tt.a}} {
			var claims fleetClaims
			if first, second := claims.claimByFleet(order[0]), claims.claimByFleet(order[1]); first != nil || (second != nil) != tt.want {
				t.Errorf("%s: got %v and %v", name, first, second)
			}
		}
	}
	for tags, want := range map[string]bool{"eu gold": true, "eu staff": false, "": false} {
		var fleetFirst, agentFirst fleetClaims
		agent := agentModel{Tags: kit.StringSet(strings.Fields(tags))}
		fleetFirst.claimByFleet(fleet("eu", "staff"))
		agentFirst.claimByAgent(agent)
		if (fleetFirst.claimByAgent(agent) != nil) != want || (agentFirst.claimByFleet(fleet("eu", "staff")) != nil) != want {
			t.Errorf("an agent tagged %q: want a clash: %t", tags, want)
		}
	}
}

func TestARolloutsErrorIsShortAndHarmless(t *testing.T) {
	outcome := &rollout.Error{Changed: 7, Stopped: context.DeadlineExceeded}
	for i := range 3000 {
		outcome.Failures = append(outcome.Failures, rollout.Failure{ID: fmt.Sprint("agent-", i), Name: "\x1b[2J\n::error::name", Err: errors.New("refused")})
	}
	failure := rolloutFailure("customer", outcome)
	text := failure.Summary() + "\n" + failure.Detail()
	for _, want := range []string{"ran out of time", "It changed 7 members, and failed on 3000", "(agent-4): refused", "and 2995 more", "raise timeouts"} {
		if !strings.Contains(text, want) {
			t.Errorf("the error lacks %q:\n%s", want, text)
		}
	}
	if len(text) > 1000 || strings.Contains(text, "\x1b") || strings.Contains(text, "\n::") {
		t.Errorf("got %q", text)
	}
}
