package client

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"terraform-provider-letta/internal/api"
)

// A rule holds a tool's name, and Letta never compares that with the agent's tools. With run_first and
// no such tool, the model is offered no tool at all.

// StrandedRuleError refuses to leave an agent with a rule that needs a tool which it does not have.
type StrandedRuleError struct {
	Agent, Tool string
	Rule        ToolRule
}

func (e *StrandedRuleError) Error() string {
	return fmt.Sprintf("the agent %q would have a %s rule that needs the tool %q, and not that tool", e.Agent, e.Rule.Type, e.Tool)
}

// neededTools gives the tools that a rule sends the model to. The rule is harmless without any other tool that it names.
func (r ToolRule) neededTools(held []string) []string {
	switch r.Type {
	case RuleRunFirst, RuleRequiredBeforeExit:
		return []string{r.ToolName}
	case RuleParentLastTool:
		if len(api.Without(r.Children, held)) < len(r.Children) {
			return []string{r.ToolName}
		}
	case RuleConstrainChildren, RuleConditional:
		if slices.Contains(held, r.ToolName) {
			return r.ToolNames()
		}
	}
	return nil
}

// strandedBy finds a rule that needs a tool which is not held, among those for which counts is true.
func (a *Agent) strandedBy(rules []ToolRule, held []string, counts func(rule ToolRule, tool string) bool) error {
	for _, rule := range rules {
		for _, tool := range api.Without(rule.neededTools(held), held) {
			if counts(rule, tool) {
				return &StrandedRuleError{Agent: a.Name, Tool: tool, Rule: rule}
			}
		}
	}
	return nil
}

func (a *Agent) allToolNames() []string {
	return a.toolNames(func(AttachedTool) bool { return true })
}

// CheckRulesKeepTools refuses a change that takes a tool which one of the agent's rules needs.
func (c *Client) CheckRulesKeepTools(ctx context.Context, change AgentChange, live *Agent) error {
	if len(live.Tools) == 0 {
		return nil
	}
	return c.checkRules(ctx, change, live, func(_ ToolRule, tool string) bool { return slices.Contains(live.allToolNames(), tool) })
}

// CheckRulesHaveTools also refuses a new rule that needs a tool which the agent will not have.
func (c *Client) CheckRulesHaveTools(ctx context.Context, change AgentChange, live *Agent) error {
	return c.checkRules(ctx, change, live, func(rule ToolRule, tool string) bool {
		return slices.Contains(live.allToolNames(), tool) || !slices.ContainsFunc(live.ToolRules, rule.Equal)
	})
}

func (c *Client) checkRules(ctx context.Context, change AgentChange, live *Agent, counts func(ToolRule, string) bool) error {
	u := agentUpdate{client: c, from: change.From, to: change.To, first: live, live: live}
	removed, added := u.ruleChanges()
	rules := slices.Concat(WithoutRules(live.ToolRules, removed), added)
	if len(rules) == len(approvalsIn(rules)) {
		return nil
	}
	leaving, _, err := u.toolChanges(ctx)
	if err != nil {
		return err
	}
	held := slices.Concat(live.toolNames(func(tool AttachedTool) bool { return !slices.Contains(idsOf(leaving), tool.ID) }), change.To.BuiltinTools)
	if len(change.To.FolderIDs) > 0 {
		held = append(held, FileToolNames()...)
	}
	for _, id := range api.Without(change.To.ToolIDs, live.ToolIDs()) {
		tool, err := c.Tool(ctx, id)
		if err != nil {
			return err
		}
		held = append(held, tool.Name)
	}
	return live.strandedBy(rules, held, counts)
}

// CheckToolUnneeded refuses to take a tool from an agent that has a rule which needs it. It passes over the
// rules and the agents that this provider has made, since Terraform updates those after it has destroyed the tool.
func (a *Agent) CheckToolUnneeded(toolID string) error {
	held := a.toolNames(func(tool AttachedTool) bool { return tool.ID != toolID })
	return a.strandedBy(a.ToolRules, held, func(rule ToolRule, tool string) bool {
		return rule.Note != declaredNote && a.Metadata[markerKey] == nil && slices.Contains(a.allToolNames(), tool)
	})
}

// CheckToolUnneeded is Agent.CheckToolUnneeded for the holders of a tool, but for those that skip names. It is for a plan.
func (c *Client) CheckToolUnneeded(ctx context.Context, toolID string, skip func(agentID string) bool) error {
	scanned, err := c.toolHolders.get(ctx, c.scanToolHolders)
	for _, holder := range scanned[toolID] {
		if err == nil && holder.ruled != nil && !skip(holder.ID) {
			err = holder.ruled.CheckToolUnneeded(toolID)
		}
	}
	return err
}

// renamed gives the rule with another name for one of its tools.
func (r ToolRule) renamed(from, to string) ToolRule {
	rename := func(name string) string {
		if name == from {
			return to
		}
		return name
	}
	r.ToolName, r.DefaultChild = rename(r.ToolName), rename(r.DefaultChild)
	r.Children, r.ChildArgNodes, r.ChildOutputMapping = slices.Clone(r.Children), slices.Clone(r.ChildArgNodes), maps.Clone(r.ChildOutputMapping)
	for i, child := range r.Children {
		r.Children[i] = rename(child)
	}
	for i, node := range r.ChildArgNodes {
		r.ChildArgNodes[i].Name = rename(node.Name)
	}
	for result, child := range r.ChildOutputMapping {
		r.ChildOutputMapping[result] = rename(child)
	}
	return r
}

// rulesNaming leaves out the approval rules, which movingApprovals sees to.
func (a *Agent) rulesNaming(tool string) []ToolRule {
	return slices.DeleteFunc(slices.Clone(a.ToolRules), func(rule ToolRule) bool {
		return rule.Type == RuleRequiresApproval || !slices.Contains(rule.ToolNames(), tool)
	})
}

// movingRules runs a write that renames a tool, and has the rules of all its holders follow. The rules go
// first, so that an apply that is killed still has the rename to do, and finishes both.
func (c *Client) movingRules(ctx context.Context, toolID, from, to string, write func() error) error {
	journal := c.Journal(toolID)
	move := func(ctx context.Context, from, to string) error {
		holders, err := c.toolHoldersNow(ctx, toolID)
		var ids []string
		for _, holder := range holders {
			if holder.ruled != nil && len(holder.ruled.rulesNaming(from)) > 0 {
				ids = append(ids, holder.ID)
			}
		}
		if err == nil {
			err = journal.Add(ctx, Work{WorkRecompile: ids})
		}
		if err != nil {
			return err
		}
		return forEach(ids, func(id string) error { return api.IgnoreNotFound(c.renameInRules(ctx, journal, id, from, to)) })
	}
	err := move(ctx, from, to)
	if err == nil {
		if err = write(); err == nil {
			// An agent may have signed up with the old name meanwhile.
			return errors.Join(move(ctx, from, to), journal.Finish(ctx))
		}
	}
	graceful, cancel := api.WithGrace(ctx)
	defer cancel()
	if live, failed := c.tools.fresh(graceful, toolID); failed == nil && live.Name == from {
		err = errors.Join(err, move(graceful, to, from))
	}
	return errors.Join(err, journal.Finish(graceful))
}

func (c *Client) renameInRules(ctx context.Context, journal *Journal, agentID, from, to string) error {
	return c.writeAgent(ctx, agentID, func(live *Agent) error {
		u := agentUpdate{client: c, first: live, live: live, journal: journal}
		return u.patchUntil(ctx, func() (fields agentFields) {
			if len(u.live.rulesNaming(from)) == 0 {
				return fields
			}
			for _, rule := range u.live.ToolRules {
				if rule.Type != RuleRequiresApproval {
					rule = rule.renamed(from, to)
				}
				fields.ToolRules = append(fields.ToolRules, rule)
			}
			return fields
		})
	})
}
