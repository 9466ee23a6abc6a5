package agent

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-letta/internal/client"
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
		if inFleet && (everything.MemberValues()[name] == nil || !slices.ContainsFunc(slices.Collect(maps.Keys(everything.Spec().Parts)), ofSetting)) {
			t.Errorf("a fleet's %s does not reach its members, or is not in everyArgument", name)
		}
	}
}

const everyArgument = `"system": "Help.", "model": "a/b", "model_endpoint": "https://c", "embedding": "a/d", "context_window_limit": 9000,
	"model_settings": {"strict": false}, "compaction_settings": {"mode": "all"}, "builtin_tools": ["web_search"], "tool_ids": ["tool"],
	"block_ids": ["block"], "folder_ids": ["folder"], "tool_rules": [{"type": "exit_loop", "tool_name": "e"}],
	"metadata": {"f": "g"}, "env": {"H": "i"}, "memory": {"human": {}}`
