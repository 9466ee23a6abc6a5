package agent

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit"
	"terraform-provider-letta/internal/provider/v1/base"
	"terraform-provider-letta/internal/rollout"
)

// fleets is what a run's fleets share with each other and with its agents.
type fleets struct {
	fleetClaims
	run rollout.Run
}

type fleetsNote struct{}

func fleetsOf(d *base.Data) *fleets {
	noted, _ := d.Declared.Notes.LoadOrStore(fleetsNote{}, &fleets{})
	shared, _ := noted.(*fleets)
	return shared
}

// fleetClaims finds an agent that two of a run's resources would set. Whichever is planned second finds out.
type fleetClaims struct {
	mu     sync.Mutex
	fleets []fleetClaim
	// agents has the ID, name, type and tags that each letta_agent will have.
	agents []*client.Agent
}

type fleetClaim struct {
	rollout.Selection
	// members has their names, by ID. changing has the IDs of those that the apply would write to.
	members  map[string]string
	changing map[string]bool
}

// claimOf takes a nil survey for a run that neither refreshes nor edits the fleet.
func claimOf(selection rollout.Selection, survey *rollout.Survey) fleetClaim {
	claim := fleetClaim{Selection: selection, changing: map[string]bool{}}
	if survey != nil {
		claim.members = survey.Members
		for _, agent := range survey.Changing {
			_, claim.changing[agent.ID] = survey.Members[agent.ID]
		}
	}
	return claim
}

func (c *fleetClaims) claimByAgent(plan agentModel) diag.Diagnostic {
	agent := &client.Agent{ID: plan.ID.ValueString(), Name: plan.Name.ValueString(), Type: plan.AgentType.ValueString()}
	// A tag that is not known yet may be one that a fleet excludes.
	if kit.Known(plan.Tags) {
		agent.Tags = kit.StringsOf(plan.Tags)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.agents = append(c.agents, agent)
	for _, fleet := range c.fleets {
		if clash := fleet.clashWithAgent(agent); clash != nil {
			return clash
		}
	}
	return nil
}

func (c *fleetClaims) claimByFleet(fleet fleetClaim) diag.Diagnostic {
	c.mu.Lock()
	defer c.mu.Unlock()
	others := c.fleets
	c.fleets = append(c.fleets, fleet)
	for _, agent := range c.agents {
		if clash := fleet.clashWithAgent(agent); clash != nil {
			return clash
		}
	}
	for _, other := range others {
		if shared := fleet.sharedWith(other); shared != "" {
			return diag.NewErrorDiagnostic("Two fleets would set one agent", fmt.Sprintf(
				"The fleets %q and %q share %s. They would undo each other on every apply. Add a tag of one fleet to the exclude_tags of the other.",
				kit.SomeOf(other.MatchTags), kit.SomeOf(fleet.MatchTags), shared))
		}
	}
	return nil
}

// sharedWith describes the members that two fleets have in common, now or from the next sign-up on.
func (f fleetClaim) sharedWith(other fleetClaim) string {
	var names []string
	for id, name := range f.members {
		if _, shared := other.members[id]; shared {
			names = append(names, name)
		}
	}
	if len(names) > 0 {
		slices.Sort(names)
		return kit.SomeOf(names)
	}
	if f.Matches(other.MatchTags) || other.Matches(f.MatchTags) {
		return "every agent that signs up to one of them"
	}
	return ""
}

func (f fleetClaim) clashWithAgent(agent *client.Agent) diag.Diagnostic {
	name, fleet := cmp.Or(agent.Name, "with no name"), kit.SomeOf(f.MatchTags)
	switch {
	case f.Matches(agent.Tags) && !agent.IsCompanion():
		return diag.NewErrorDiagnostic("A fleet and a letta_agent would set one agent", fmt.Sprintf(
			"The tags of the letta_agent %s make it a member of the fleet %q. The two would undo each other on every apply. "+
				"Take one of the fleet's match_tags from the agent, or give it a tag that is in the fleet's exclude_tags. "+
				"If the agent exists, apply that change first, with -target.", name, fleet))
	// Terraform applies the two in any order, and tells neither of the other.
	case f.changing[agent.ID]:
		return diag.NewErrorDiagnostic("The fleet could reach this agent before it leaves", fmt.Sprintf(
			"The letta_agent %s is a member of the fleet %q until its new tags are applied, and the fleet would overwrite its settings. "+
				"Apply the agent first, with -target=letta_agent.<name>, and then apply the rest.", name, fleet))
	}
	return nil
}
