package client

import (
	"encoding/json"
	"slices"

	"terraform-provider-letta/internal/api"
)

// The types of tool rule.
const (
	RuleRunFirst           = "run_first"
	RuleExitLoop           = "exit_loop"
	RuleContinueLoop       = "continue_loop"
	RuleRequiredBeforeExit = "required_before_exit"
	RuleRequiresApproval   = "requires_approval"
	RuleMaxCountPerStep    = "max_count_per_step"
	RuleConstrainChildren  = "constrain_child_tools"
	RuleParentLastTool     = "parent_last_tool"
	RuleConditional        = "conditional"
)

// ToolRule constrains when an agent calls a tool. Letta refuses the fields of another type.
type ToolRule struct {
	Type                 string            `json:"type"`
	ToolName             string            `json:"tool_name"`
	Args                 OptionalJSON      `json:"args,omitempty"`
	Children             []string          `json:"children,omitzero"`
	ChildArgNodes        []ChildArgs       `json:"child_arg_nodes,omitempty"`
	DefaultChild         string            `json:"default_child,omitempty"`
	ChildOutputMapping   map[string]string `json:"child_output_mapping,omitempty"`
	RequireOutputMapping bool              `json:"require_output_mapping,omitempty"`
	MaxCountLimit        *int64            `json:"max_count_limit,omitempty"`
	// Note is a field that Letta stores and does not use.
	Note string `json:"prompt_template,omitempty"`
}

// declaredNote marks a rule that this provider has written. An approval rule with it outlives the tool's flag.
// In the rule itself, the mark cannot be lost without the rule being rewritten.
const declaredNote = "Declared in Terraform."

// ChildArgs fixes arguments for one of a rule's children.
type ChildArgs struct {
	Name string       `json:"name"`
	Args OptionalJSON `json:"args,omitempty"`
}

// OptionalJSON is a document that is empty where Letta has null.
type OptionalJSON []byte

// MarshalJSON implements json.Marshaler.
func (j OptionalJSON) MarshalJSON() ([]byte, error) {
	return json.RawMessage(j).MarshalJSON()
}

// UnmarshalJSON implements json.Unmarshaler.
func (j *OptionalJSON) UnmarshalJSON(data []byte) error {
	if *j = nil; string(data) != "null" {
		*j = slices.Clone(data)
	}
	return nil
}

// Equal compares two rules by value.
func (r ToolRule) Equal(other ToolRule) bool {
	r.Note = other.Note
	return r.Type == other.Type && r.ToolName == other.ToolName && api.SameJSON(jsonOf(r), jsonOf(other))
}

// ToolNames gives every tool that the rule names.
func (r ToolRule) ToolNames() []string {
	names := append([]string{r.ToolName, r.DefaultChild}, r.Children...)
	for _, name := range r.ChildOutputMapping {
		names = append(names, name)
	}
	slices.Sort(names)
	return api.Without(slices.Compact(names), []string{""})
}

// samePromptRules reports whether two lists of rules read the same in a prompt, which shows no approval rule.
func samePromptRules(a, b []ToolRule) bool {
	differing := slices.Concat(WithoutRules(a, b), WithoutRules(b, a))
	return len(differing) == len(approvalsIn(differing))
}

// OwnRules gives the agent's rules without those that its tools' approval flags only imply. A rule
// that is wanted, and that the agent declares, stays.
func (a *Agent) OwnRules(wanted []ToolRule) []ToolRule {
	implied := api.Without(a.impliedApprovals(), slices.DeleteFunc(approvalsIn(wanted), func(tool string) bool { return !a.declaresApproval(tool) }))
	return slices.DeleteFunc(slices.Clone(a.ToolRules), func(rule ToolRule) bool {
		return rule.Type == RuleRequiresApproval && slices.Contains(implied, rule.ToolName)
	})
}

// WithoutRules returns the rules that are not among the excluded.
func WithoutRules(rules, excluded []ToolRule) []ToolRule {
	return slices.DeleteFunc(slices.Clone(rules), func(rule ToolRule) bool { return slices.ContainsFunc(excluded, rule.Equal) })
}

func declared(rules []ToolRule) []ToolRule {
	rules = slices.Clone(rules)
	for i := range rules {
		rules[i].Note = declaredNote
	}
	return rules
}

// changedRules lays a change over the agent's rules, for a PATCH, which replaces them all. It is nil
// when that would change nothing.
func (a *Agent) changedRules(removed, added []ToolRule) []ToolRule {
	added = slices.DeleteFunc(declared(added), func(rule ToolRule) bool {
		return slices.ContainsFunc(a.ToolRules, func(live ToolRule) bool { return live.Equal(rule) && live.Note == rule.Note })
	})
	removed = slices.DeleteFunc(slices.Clone(removed), func(rule ToolRule) bool {
		onlyImplied := rule.Type == RuleRequiresApproval && slices.Contains(a.impliedApprovals(), rule.ToolName) && !a.declaresApproval(rule.ToolName)
		return onlyImplied || !slices.ContainsFunc(a.ToolRules, rule.Equal)
	})
	if len(added)+len(removed) == 0 {
		return nil
	}
	rules := append(orEmpty(WithoutRules(a.ToolRules, slices.Concat(removed, added))), added...)
	for i, rule := range rules {
		// The list in the metadata goes with this PATCH.
		if rule.Type == RuleRequiresApproval && a.declaresApproval(rule.ToolName) {
			rules[i].Note = declaredNote
		}
	}
	for _, tool := range api.Without(a.impliedApprovals(), approvalsIn(rules)) {
		rules = append(rules, ToolRule{Type: RuleRequiresApproval, ToolName: tool})
	}
	return rules
}

func approvalsIn(rules []ToolRule) []string {
	var names []string
	for _, rule := range rules {
		if rule.Type == RuleRequiresApproval {
			names = append(names, rule.ToolName)
		}
	}
	return names
}
