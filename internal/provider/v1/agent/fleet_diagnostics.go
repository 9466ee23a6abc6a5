package agent

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit/fleets"
	"terraform-provider-letta/internal/provider/v1/base"
	"terraform-provider-letta/internal/rollout"
)

var fleetWords = fleets.Words{
	Report: base.Report, Gives: "the tools, blocks, folders, rules and variables",
	SecretsField: client.SettingEnv, Fields: map[string]string{client.SettingEnv: "env or secrets_wo"},
	ErasureAdvice: "If texts differ only in something like the user's name, use placeholders. ",
	Part: func(part rollout.Part) string {
		switch name, key := client.SplitPart(part); name {
		case client.SettingRules:
			return "a rule of tool_rules"
		case client.SettingEnv:
			return "the variable " + key
		}
		return ""
	},
}

// strandingError fails the plan, since the mistake is more likely the configuration's than one member's.
func strandingError(fleet string, refused []rollout.Failure) diag.Diagnostic {
	refused = slices.DeleteFunc(slices.Clone(refused), func(failure rollout.Failure) bool { return !errors.As(failure.Err, new(*client.StrandedRuleError)) })
	if len(refused) == 0 {
		return nil
	}
	return diag.NewErrorDiagnostic(fmt.Sprintf("In the fleet %q, %s would have a rule without its tool", fleet, fleets.MemberCount(len(refused))), fleetWords.DescribeFailures(refused))
}
