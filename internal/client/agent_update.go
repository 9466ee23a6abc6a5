package client

import (
	"context"
	"slices"
)

// agentUpdate makes one change to one agent with as few writes as it can, under the agent's lock.
type agentUpdate struct {
	client   *Client
	from, to AgentSpec
	// model is nil when the change leaves the model and its settings alone.
	model *modelTarget
	// first is the agent before any write, and live the latest read.
	first, live *Agent
	// journal collects the agents to confirm and recompile once, at the end.
	journal *Journal
}

// UpdateAgent lays a change over the agent as it is now, and returns the agent. After an error, that
// is the last one read, if any, and the same change carries on from there.
func (c *Client) UpdateAgent(ctx context.Context, id string, change AgentChange) (*Agent, error) {
	u := agentUpdate{client: c, from: change.From, to: change.To, journal: c.Journal(id)}
	for _, entry := range u.to.Memory.Blocks {
		if err := u.journal.reconfirmText(ctx, entry.ID, entry.BlockSpec); err != nil {
			return nil, err
		}
	}
	err := c.writeAgent(ctx, id, func(live *Agent) error {
		u.first, u.live = live, live
		return u.checkAndRun(ctx)
	})
	return u.live, u.journal.finishAfter(ctx, err)
}

func (u *agentUpdate) checkAndRun(ctx context.Context) (err error) {
	if u.model, err = u.client.modelTargetOf(ctx, u.from, u.to, u.live); err != nil {
		return err
	}
	if err := u.client.checkAgentChange(ctx, u.from, u.to, u.live); err != nil {
		return err
	}
	return u.run(ctx)
}

func (u *agentUpdate) beforePromptChange(ctx context.Context) error {
	return u.journal.Add(ctx, Work{WorkRecompile: u.live.WithCompanions()})
}

func (u *agentUpdate) run(ctx context.Context) error {
	// Sleeptime ends first and starts last, because the companion copies the agent as it is then.
	steps := []func(context.Context) error{
		u.stopSleeptime, u.changeFieldsAndTools, u.changeBlocks, u.changeFolders, u.startSleeptime, u.tuneSleeptime,
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (u *agentUpdate) reread(ctx context.Context) error {
	live, err := u.client.agents.fresh(ctx, u.live.ID)
	if err == nil {
		u.live = live
	}
	return err
}

// relink detaches and then attaches. In that order, one block can take the label of another.
func (u *agentUpdate) relink(ctx context.Context, relation *Relation, detach, attach []string) error {
	ids := slices.Concat(detach, attach)
	for i, id := range ids {
		write := relation.attach
		if i < len(detach) {
			write = relation.detach
		}
		if relation.InPrompt {
			if err := u.beforePromptChange(ctx); err != nil {
				return err
			}
		}
		err := write(ctx, u.client, u.journal, u.live, id)
		u.client.agents.drop(u.live.ID)
		// Reading after each link would make n links cost n reads of a growing agent.
		if err == nil && (i == len(ids)-1 || (i == len(detach)-1 && relation.InPrompt)) {
			err = u.reread(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// changeFieldsAndTools puts a gate up before its tool comes, and takes it down after its tool has gone.
func (u *agentUpdate) changeFieldsAndTools(ctx context.Context) error {
	leaving, attach, err := u.toolChanges(ctx)
	if err != nil {
		return err
	}
	var guarded, implied []string
	for _, tool := range leaving {
		if guarded = append(guarded, tool.Name); tool.DefaultRequiresApproval {
			implied = append(implied, tool.Name)
		}
	}
	removed, added := u.ruleChanges()
	removedEarly := slices.DeleteFunc(slices.Clone(removed), func(rule ToolRule) bool {
		return rule.Type == RuleRequiresApproval && slices.Contains(guarded, rule.ToolName)
	})
	if err := u.patchUntil(ctx, func() agentFields { return u.fieldChanges().withRules(u.live, removedEarly, added) }); err != nil {
		return err
	}
	if err := u.relink(ctx, Tools, idsOf(leaving), attach); err != nil {
		return err
	}
	if err := u.patchUntil(ctx, func() agentFields { return agentFields{}.withRules(u.live, removed, added) }); err != nil {
		return err
	}
	u.live, err = u.client.settleGates(ctx, u.live, gates{lower: implied})
	return err
}

func (u *agentUpdate) ruleChanges() (removed, added []ToolRule) {
	from := u.from.Rules
	switch {
	case u.to.Rules == nil:
		return nil, nil
	case from == nil:
		return WithoutRules(u.first.ToolRules, u.to.Rules), u.to.Rules
	}
	return WithoutRules(from, u.to.Rules), WithoutRules(u.to.Rules, from)
}

func (u *agentUpdate) toolChanges(ctx context.Context) (leaving []AttachedTool, attach []string, err error) {
	detach, attach := members(u.from.ToolIDs, u.to.ToolIDs, u.live.ToolIDs())
	for _, id := range attach {
		tool, err := u.client.Tool(ctx, id)
		if err != nil {
			return nil, nil, err
		}
		if tool.Type.Builtin() {
			return nil, nil, &BuiltinToolError{ID: tool.ID, Name: tool.Name}
		}
	}
	unwanted, wanted := members(u.from.BuiltinTools, u.to.BuiltinTools, u.live.BuiltinTools())
	for _, name := range wanted {
		id, err := u.client.builtinToolID(ctx, name)
		if err != nil {
			return nil, nil, err
		}
		attach = append(attach, id)
	}
	return slices.DeleteFunc(slices.Clone(u.live.Tools), func(tool AttachedTool) bool {
		return !slices.Contains(detach, tool.ID) && !slices.Contains(unwanted, tool.Name)
	}), attach, nil
}

func (u *agentUpdate) changeFolders(ctx context.Context) error {
	detach, attach := members(u.from.FolderIDs, u.to.FolderIDs, u.live.FolderIDs())
	return u.relink(ctx, Folders, detach, attach)
}
