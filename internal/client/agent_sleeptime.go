package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"terraform-provider-letta/internal/api"
)

// Sleeptime gives an agent a companion that edits its memory in the background, a block that
// describes the companion, and a group that links the two agents.

const companionBlockLabel = "memory_persona"

// ErrSleeptimeNeedsEmbedding refuses what Letta would accept, and make no companion for.
var ErrSleeptimeNeedsEmbedding = errors.New("sleeptime needs an embedding model")

var patchGroup = endpoint[groupPatch, none]{method: http.MethodPatch, path: "/groups/{group_id}", retry: api.Repeatable}

type groupPatch struct {
	Manager struct {
		Type      string `json:"manager_type"`
		Frequency int64  `json:"sleeptime_agent_frequency"`
	} `json:"manager_config"`
}

// SleeptimeSpec is what an agent's companion should be. An empty model or frequency is left as it is,
// but a change that empties one restores what a new companion gets.
type SleeptimeSpec struct {
	On    bool
	Model string
	// Frequency is how many of the agent's turns pass between the companion's runs.
	Frequency int64
}

// Group is the group that an agent leads.
type Group struct {
	ID          string   `json:"id"`
	ManagerType string   `json:"manager_type"`
	AgentIDs    []string `json:"agent_ids"`
	Frequency   int64    `json:"sleeptime_agent_frequency"`
}

// GroupManagerError refuses what Letta cannot do to an agent that leads a group of the application's.
type GroupManagerError struct{ GroupID string }

func (e *GroupManagerError) Error() string {
	return "the agent is the manager of the group " + e.GroupID
}

// CheckLeadsNoGroup returns a *GroupManagerError if the agent leads a group other than its companion's.
func (a *Agent) CheckLeadsNoGroup() error {
	if a.Group == nil || a.Group.isSleeptime() {
		return nil
	}
	return &GroupManagerError{GroupID: a.Group.ID}
}

func (g *Group) isSleeptime() bool {
	return g != nil && (g.ManagerType == "sleeptime" || g.ManagerType == "voice_sleeptime")
}

// IsCompanion reports whether the agent is of a type that Letta makes to serve another.
func (a *Agent) IsCompanion() bool {
	return a.Type == "sleeptime_agent" || a.Type == "voice_sleeptime_agent"
}

// Sleeptime reports whether the agent has a companion that runs. The flag can be on without one.
func (a *Agent) Sleeptime() bool {
	return a.EnableSleeptime && len(a.companions()) > 0
}

// CompanionID is empty for an agent without sleeptime.
func (a *Agent) CompanionID() string {
	if !a.Sleeptime() {
		return ""
	}
	return a.companions()[0]
}

// WithCompanions gives the IDs of the agent and its companions, which share its blocks.
func (a *Agent) WithCompanions() []string {
	return append([]string{a.ID}, a.companions()...)
}

func (a *Agent) companions() []string {
	if !a.Group.isSleeptime() {
		return nil
	}
	return a.Group.AgentIDs
}

// isSleeptimeBlock spots the companion's block, and the summary that sleeptime keeps of each folder.
func (a *Agent) isSleeptimeBlock(block *Block) bool {
	return (a.EnableSleeptime || len(a.companions()) > 0) && (block.Label == companionBlockLabel ||
		slices.ContainsFunc(a.Folders, func(folder FolderRef) bool { return folder.Name == block.Label }))
}

// MadeBySleeptime reports whether Letta made one of the agent's blocks for sleeptime. The agent may be a companion.
func (a *Agent) MadeBySleeptime(block *Block) bool {
	return a.isSleeptimeBlock(block) || (a.IsCompanion() && block.Label == companionBlockLabel)
}

func (u *agentUpdate) startSleeptime(ctx context.Context) error {
	if !u.to.Sleeptime.On || u.from.Sleeptime.On || u.live.Sleeptime() {
		return nil
	}
	if err := u.live.CheckLeadsNoGroup(); err != nil {
		return err
	}
	if err := cmp.Or(u.patch(ctx, agentFields{EnableSleeptime: new(true)}), u.reread(ctx)); err != nil {
		return err
	}
	if !u.live.Sleeptime() {
		return errors.New("the server made no sleeptime companion")
	}
	return nil
}

func (u *agentUpdate) tuneSleeptime(ctx context.Context) error {
	from, to := u.from.Sleeptime, u.to.Sleeptime
	if !from.On {
		// The companion is new, and has none of the old one's settings.
		from = SleeptimeSpec{}
	}
	if !u.live.Sleeptime() {
		return nil
	}
	if from.Frequency != 0 {
		to.Frequency = cmp.Or(to.Frequency, defaultSleeptimeFrequency)
	}
	if from.Model != "" {
		to.Model = cmp.Or(to.Model, u.live.LLMConfig.HandleOrName())
	}
	if to.Frequency != 0 && planned(from.Frequency, to.Frequency, u.live.Group.Frequency) != nil {
		var patch groupPatch
		patch.Manager.Type, patch.Manager.Frequency = u.live.Group.ManagerType, to.Frequency
		_, err := patchGroup.call(ctx, u.client, patch, u.live.Group.ID)
		if u.client.agents.drop(u.live.ID); err != nil {
			return err
		}
	}
	if to.Model == "" || to.Model == from.Model {
		return nil
	}
	_, err := u.client.UpdateAgent(ctx, u.live.CompanionID(), AgentChange{To: AgentSpec{Model: to.Model}})
	return err
}

// stopSleeptime removes the companion. Letta keeps it when the flag is turned off.
func (u *agentUpdate) stopSleeptime(ctx context.Context) error {
	if u.to.Sleeptime.On || !u.from.Sleeptime.On || !u.live.EnableSleeptime {
		return nil
	}
	if err := u.client.deleteCompanionBlocks(ctx, u.live); err != nil {
		return err
	}
	for _, id := range u.live.companions() {
		if err := u.client.removeAgent(ctx, id); err != nil {
			return err
		}
	}
	return u.patch(ctx, agentFields{EnableSleeptime: new(false)})
}

// withoutSleeptime runs a write with the agent's flag off, which leaves its companion and its memory as they are.
// The caller holds the agent's lock.
func (j *Journal) withoutSleeptime(ctx context.Context, agent *Agent, write func() error) error {
	// Turning the flag on again would give such an agent a companion.
	if agent.Group == nil && agent.Embedding != nil {
		return fmt.Errorf("Letta would delete the block of %s that has the folder's name, because the agent has enable_sleeptime "+
			"and no companion. Turn that flag off through the API, or rename the block or the folder", agent.ID)
	}
	if err := j.Add(ctx, Work{WorkResumeSleeptime: {agent.ID}}); err != nil {
		return err
	}
	err := j.client.setSleeptimeFlag(ctx, agent.ID, false)
	if err == nil {
		err = write()
	}
	graceful, cancel := api.WithGrace(ctx)
	defer cancel()
	return cmp.Or(err, j.resumeSleeptime(graceful, agent.ID))
}

func (j *Journal) resumeSleeptime(ctx context.Context, agentID string) error {
	if err := api.IgnoreNotFound(j.client.setSleeptimeFlag(ctx, agentID, true)); err != nil {
		return fmt.Errorf("turning the sleeptime of %s on again: %w", agentID, err)
	}
	return j.Remove(ctx, Work{WorkResumeSleeptime: {agentID}})
}

func (c *Client) setSleeptimeFlag(ctx context.Context, agentID string, on bool) error {
	defer c.agents.drop(agentID)
	_, err := patchAgent.call(ctx, c, agentFields{EnableSleeptime: &on}, agentID)
	return err
}

// deleteCompanionBlocks goes before the companion does: afterwards nothing leads to its block.
func (c *Client) deleteCompanionBlocks(ctx context.Context, agent *Agent) error {
	return forEach(agent.companions(), func(id string) error {
		companion, err := c.agents.fresh(ctx, id)
		if err != nil {
			return api.IgnoreNotFound(err)
		}
		block := companion.BlockByLabel(companionBlockLabel)
		if block == nil {
			return nil
		}
		holders, err := c.blockHolders(ctx, block.ID)
		if err != nil || len(holders) > 1 {
			return api.IgnoreMissing(err, block.ID)
		}
		return c.removeBlock(ctx, block.ID)
	})
}
