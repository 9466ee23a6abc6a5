package agent

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit"
)

func TestUnsettingUndoesOnlyWhatWasGiven(t *testing.T) {
	theirRule, ourRule := client.ToolRule{Type: client.RuleRequiresApproval, ToolName: "a"}, client.ToolRule{Type: client.RuleExitLoop, ToolName: "b"}
	theirs := client.AgentSpec{System: "Theirs.", BuiltinTools: []string{"web_search"}, ToolIDs: []string{"a"}, Rules: []client.ToolRule{theirRule}}
	config := agentModel{
		System: types.StringValue("Ours."), BuiltinTools: kit.StringSet([]string{"run_code"}), ToolIDs: kit.StringSet([]string{"a", "b"}),
		ToolRules: rulesValue([]toolRuleModel{ruleFromAPI(theirRule), ruleFromAPI(ourRule)}),
	}
	for name, c := range map[string]struct{ had, want client.AgentSpec }{
		"added to an agent that exists":  {had: theirs, want: theirs},
		"an import, or an earlier state": {had: config.toAPI(), want: config.toAPI()},
		"a new agent":                    {},
	} {
		var record given
		record.add(config, c.had)
		// Later plans of the same configuration give nothing more.
		record.add(config, config.toAPI())
		plan := record.undo(agentModel{}, config)
		if diff := cmp.Diff(c.want, plan.toAPI(), cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
		if stock := c.had.System == ""; plan.System.IsUnknown() != stock || plan.BuiltinTools.IsUnknown() != stock {
			t.Errorf("%s: the plan has %s and %s", name, plan.System, plan.BuiltinTools)
		}
	}
}
