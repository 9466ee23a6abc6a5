package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"terraform-provider-letta/internal/api"
)

// Letta asks for approval by a rule that holds the tool's name. It adds the rule on attach, and
// never looks at it again: not when the tool is renamed, unflagged, detached or deleted.

var setApproval = endpoint[approvalRequest, none]{method: http.MethodPatch, path: "/agents/{agent_id}/tools/approval/{tool_name}", retry: api.Repeatable}

type approvalRequest struct {
	RequiresApproval bool `json:"requires_approval"`
}

// impliedApprovals names the agent's tools that ask for approval by default.
func (a *Agent) impliedApprovals() []string {
	return a.toolNames(func(tool AttachedTool) bool { return tool.DefaultRequiresApproval })
}

// MissingApprovals names the tools that should stop for approval, and would not.
func (a *Agent) MissingApprovals() []string {
	return api.Without(a.impliedApprovals(), approvalsIn(a.ToolRules))
}

// declaresApproval reports whether the agent's rule for a tool is its own, whatever the tool's flag.
func (a *Agent) declaresApproval(tool string) bool {
	var listed []string
	_ = json.Unmarshal(a.Metadata[declaredApprovalsKey], &listed)
	return slices.ContainsFunc(a.ToolRules, func(rule ToolRule) bool {
		return rule.Type == RuleRequiresApproval && rule.ToolName == tool && (rule.Note == declaredNote || slices.Contains(listed, tool))
	})
}

// gates is what an agent's approval rules need, beside one for each tool that asks for it.
type gates struct {
	raise []string
	// lower names tools that implied a rule. It goes, unless the agent declares it or a tool still asks for it.
	lower []string
}

func (g gates) dueOn(agent *Agent) (raise, lower []string) {
	held := approvalsIn(agent.ToolRules)
	wanted := slices.Concat(agent.impliedApprovals(), api.Without(g.raise, agent.impliedApprovals()))
	return api.Without(wanted, held), slices.DeleteFunc(api.Without(g.lower, wanted), func(tool string) bool {
		return !slices.Contains(held, tool) || agent.declaresApproval(tool)
	})
}

// settleGates writes and reads again until the rules hold. Letta changes one rule by rewriting the
// list, so writers in other processes undo each other. Whichever writes last then sees, and
// restores, the rules of all the flagged tools. The caller holds the agent's lock.
func (c *Client) settleGates(ctx context.Context, live *Agent, wanted gates) (*Agent, error) {
	for round := 0; ; round++ {
		raise, lower := wanted.dueOn(live)
		if len(raise)+len(lower) == 0 {
			return live, nil
		}
		if round == maxRepairs {
			return live, fmt.Errorf("another writer keeps undoing the approval rules of %s", strings.Join(slices.Concat(raise, lower), ", "))
		}
		for i, tool := range slices.Concat(raise, lower) {
			_, err := setApproval.call(ctx, c, approvalRequest{RequiresApproval: i < len(raise)}, live.ID, tool)
			if c.agents.drop(live.ID); err != nil {
				return live, err
			}
		}
		if err := pauseForRivals(ctx, round); err != nil {
			return live, err
		}
		next, err := c.agents.fresh(ctx, live.ID)
		if err != nil {
			return live, err
		}
		live = next
	}
}

func (c *Client) setGates(ctx context.Context, agentID string, wanted func(*Agent) gates) error {
	return api.IgnoreMissing(c.writeAgent(ctx, agentID, func(live *Agent) error {
		_, err := c.settleGates(ctx, live, wanted(live))
		return err
	}), agentID)
}

// movingApprovals runs a write that turns one tool into the next. New rules go in before it and old
// ones out after it, so that the tool is never unguarded.
func (c *Client) movingApprovals(ctx context.Context, tool, next AttachedTool, write func() error) error {
	if tool.Name == next.Name && tool.DefaultRequiresApproval == next.DefaultRequiresApproval {
		return write()
	}
	needsGate := func(approvals []string) bool {
		return next.DefaultRequiresApproval || (tool.Name != next.Name && slices.Contains(approvals, tool.Name))
	}
	raiseGates := func() (all []string, err error) {
		holders, err := c.toolHoldersNow(ctx, tool.ID)
		var open []string
		for _, holder := range holders {
			if all = append(all, holder.ID); needsGate(holder.approvals) && !slices.Contains(holder.approvals, next.Name) {
				open = append(open, holder.ID)
			}
		}
		return all, errors.Join(err, forEach(open, func(id string) error {
			return c.setGates(ctx, id, func(live *Agent) gates {
				if live.holdsTool(tool.ID) && (next.DefaultRequiresApproval || !tool.DefaultRequiresApproval || live.declaresApproval(tool.Name)) {
					return gates{raise: []string{next.Name}}
				}
				return gates{}
			})
		}))
	}

	before, err := raiseGates()
	if err != nil {
		return err
	}
	if err := write(); err != nil {
		return err
	}
	// An agent that was given the tool since the scan got the rule that the tool had then.
	after, err := raiseGates()
	if err != nil || !tool.DefaultRequiresApproval {
		return err
	}
	return forEach(append(before, api.Without(after, before)...), func(id string) error {
		return c.setGates(ctx, id, func(*Agent) gates { return gates{lower: []string{tool.Name}} })
	})
}
