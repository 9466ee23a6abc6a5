package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit"
	"terraform-provider-letta/internal/provider/v1/base"
	"terraform-provider-letta/internal/rollout"
)

// failuresShown is how many failed members an error describes.
const failuresShown = 5

func memberCount(count int) string {
	if count == 1 {
		return "1 member"
	}
	return fmt.Sprintf("%d members", count)
}

// reachWarning is silent while no member changes, and none is behind.
func reachWarning(fleet string, survey *rollout.Survey, edited bool) diag.Diagnostic {
	const promote = "To promote the change, raise rollout_percent. To roll it back, restore the earlier values."
	switch {
	case edited && len(survey.Members)+len(survey.Changing) == 0:
		return diag.NewWarningDiagnostic(fmt.Sprintf("The fleet %q has no members", fleet),
			"No agent has all of its match_tags and none of its exclude_tags. If you expect some, check the spelling: tags are case-sensitive.")
	case len(survey.Changing) == 0 && survey.Behind == 0:
		return nil
	case len(survey.Changing) == 0:
		return diag.NewWarningDiagnostic(fmt.Sprintf("The fleet %q is in a canary", fleet),
			fmt.Sprintf("Behind, outside the canary: %d of its %s. %s", survey.Behind, memberCount(len(survey.Members)), promote))
	}
	var behind string
	if survey.Behind > 0 {
		behind = fmt.Sprintf("Behind, outside the canary: %s.", memberCount(survey.Behind))
	}
	return diag.NewWarningDiagnostic(
		fmt.Sprintf("The fleet %q changes %d of its %s", fleet, len(survey.Changing), memberCount(len(survey.Members))),
		kit.Paragraphs(reachOf(survey), behind))
}

// unknownReach is an error for a fleet that exists: an edit of its tools could be applied before the canary is known.
func unknownReach(isNew bool) diag.Diagnostic {
	const summary = "The fleet's reach is not known"
	const detail = "Its tags, its placeholders or its rollout_percent are decided during the apply, so this plan cannot say which agents it changes."
	if isNew {
		return diag.NewWarningDiagnostic(summary, detail)
	}
	return diag.NewErrorDiagnostic(summary, detail+" Apply what they depend on first, with -target.")
}

func leftAloneWarning(fleet string, survey *rollout.Survey) diag.Diagnostic {
	if len(survey.LeftAlone) == 0 {
		return nil
	}
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(survey.LeftAlone)) {
		lines = append(lines, fmt.Sprintf("No %q in the metadata of: %s.", key, kit.SomeOf(survey.LeftAlone[key])))
	}
	return diag.NewWarningDiagnostic(fmt.Sprintf("The fleet %q leaves members alone that lack a placeholder", fleet),
		kit.Paragraphs(strings.Join(lines, "\n"), "They get nothing but approval rules. The first apply after the application has set the key brings them up to date."))
}

func keepingWarning(fleet string, survey *rollout.Survey) diag.Diagnostic {
	if len(survey.Keeping) == 0 {
		return nil
	}
	var lines []string
	for _, part := range slices.Sorted(maps.Keys(survey.Keeping)) {
		lines = append(lines, fmt.Sprintf("  %s: %s", describePart(part), memberCount(survey.Keeping[part])))
	}
	return diag.NewWarningDiagnostic(fmt.Sprintf("Members keep what they had before the fleet %q", fleet),
		kit.Paragraphs("A fleet takes back only what it gave.", strings.Join(lines, "\n")))
}

func erasureError(fleet string, erasure *rollout.ErasureError) diag.Diagnostic {
	if erasure == nil {
		return nil
	}
	var lines []string
	for _, part := range slices.Sorted(maps.Keys(erasure.Owners)) {
		lines = append(lines, fmt.Sprintf("  %s: %s", describePart(part), kit.SomeOf(erasure.Owners[part])))
	}
	return diag.NewErrorDiagnostic(fmt.Sprintf("The fleet %q would erase what members own", fleet), kit.Paragraphs(
		"It sets these for the first time, and members have values of their own, which they may have learned:", strings.Join(lines, "\n"),
		"To keep them, leave the argument unset, or give those members a tag that is in exclude_tags. If texts differ only in something "+
			"like the user's name, use placeholders. To overwrite them, set deletion_protection = false for this apply."))
}

// strandingError fails the plan, since the mistake is more likely the configuration's than one member's.
func strandingError(fleet string, refused []rollout.Failure) diag.Diagnostic {
	refused = slices.DeleteFunc(slices.Clone(refused), func(failure rollout.Failure) bool { return !errors.As(failure.Err, new(*client.StrandedRuleError)) })
	if len(refused) == 0 {
		return nil
	}
	return diag.NewErrorDiagnostic(fmt.Sprintf("In the fleet %q, %s would have a rule without its tool", fleet, memberCount(len(refused))), describeFailures(refused))
}

func withdrawalWarning(fleet string, survey *rollout.Survey) diag.Diagnostic {
	if len(survey.Changing) == 0 {
		return nil
	}
	return diag.NewWarningDiagnostic(
		fmt.Sprintf("Destroying the fleet %q takes what it gave from %s", fleet, memberCount(len(survey.Changing))),
		kit.Paragraphs(reachOf(survey), "The agents stay, with their prompts and their memory, and keep whatever another resource of this apply gives them. "+
			"To take nothing, use a `removed` block with destroy = false."))
}

// reachOf counts the members by the fields that change, and names a few.
func reachOf(survey *rollout.Survey) string {
	if len(survey.Changing) == 0 {
		return ""
	}
	wording := map[string]string{
		rollout.PartApproval: "a missing approval rule", rollout.PartRecompile: "a prompt that may be stale", client.SettingEnv: "env or secrets_wo",
	}
	var lines []string
	for _, field := range slices.Sorted(maps.Keys(survey.Fields)) {
		lines = append(lines, fmt.Sprintf("  %s: %s", cmp.Or(wording[field], field), memberCount(survey.Fields[field])))
	}
	return kit.Paragraphs(strings.Join(lines, "\n"), "Agents: "+kit.SomeOf(survey.Names())+".")
}

func refusalWarning(fleet string, refused []rollout.Failure) diag.Diagnostic {
	if len(refused) == 0 {
		return nil
	}
	return diag.NewWarningDiagnostic(fmt.Sprintf("In the fleet %q, %s cannot take the change", fleet, memberCount(len(refused))),
		kit.Paragraphs("Apply changes the others, and then fails.", describeFailures(refused)))
}

// describeFailures gives the first few, and the way out.
func describeFailures(failures []rollout.Failure) string {
	if len(failures) == 0 {
		return ""
	}
	screen := kit.NewScreen(nil)
	var lines []string
	for _, failure := range failures[:min(failuresShown, len(failures))] {
		lines = append(lines, fmt.Sprintf("- %s (%s): %s", screen.Line(failure.Name), failure.ID, screen.Line(failure.Err.Error())))
	}
	if more := len(failures) - failuresShown; more > 0 {
		lines = append(lines, fmt.Sprintf("- and %d more", more))
	}
	_, nextStep := base.Explain(failures[0].Err)
	return kit.Paragraphs(strings.Join(lines, "\n"), nextStep, "To leave a member out, give it a tag that is in exclude_tags.")
}

func rolloutFailure(fleet string, outcome *rollout.Error) diag.Diagnostic {
	summary := fmt.Sprintf("The rollout to the fleet %q failed on %s", fleet, memberCount(len(outcome.Failures)))
	var stop string
	switch stopped := outcome.Stopped; {
	case errors.Is(stopped, context.Canceled):
		summary = fmt.Sprintf("The rollout to the fleet %q was interrupted", fleet)
	case errors.Is(stopped, context.DeadlineExceeded):
		summary, stop = fmt.Sprintf("The rollout to the fleet %q ran out of time", fleet), "To finish in one apply, raise timeouts."
	case stopped != nil:
		_, nextStep := base.Explain(stopped)
		summary, stop = fmt.Sprintf("The rollout to the fleet %q stopped early", fleet), kit.Paragraphs(kit.Sentence(stopped.Error()), nextStep)
	}
	return diag.NewErrorDiagnostic(summary, kit.Paragraphs(
		fmt.Sprintf("It changed %s, and failed on %d. The next apply does only the rest.", memberCount(outcome.Changed), len(outcome.Failures)),
		describeFailures(outcome.Failures), stop))
}

// describePart words a part for a message.
func describePart(part rollout.Part) string {
	switch name, key := client.SplitPart(part); {
	case name == client.SettingRules:
		return "a rule of tool_rules"
	case strings.HasPrefix(name, client.SettingMemory+"/"):
		return fmt.Sprintf("memory[%q].%s", key, strings.TrimPrefix(name, client.SettingMemory+"/"))
	case name == client.SettingEnv:
		return "the variable " + key
	case key != "":
		return fmt.Sprintf("%s[%q]", name, key)
	}
	return part
}
