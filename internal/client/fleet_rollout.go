package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"terraform-provider-letta/internal/api"

	"github.com/hashicorp/terraform-plugin-log/tflog"
	"golang.org/x/sync/errgroup"
)

const (
	// membersAtOnce is as many as Terraform works on resources.
	membersAtOnce = 10
	// batchSize bounds the members that are noted and held in memory, and so what a kill leaves in doubt.
	batchSize = 200
)

var errMemberDeleted = errors.New("the member has been deleted")

// RolloutError is a rollout that began and did not finish. The new spec stands, and the members that
// lack it are its drift.
type RolloutError struct {
	Changed  int
	Failures []MemberFailure
	// Drift is what the failed members lack.
	Drift FleetDrift
	// Stopped is why the rollout ended early, if it did.
	Stopped error
}

// MemberFailure is one member that a rollout cannot change.
type MemberFailure struct {
	ID, Name string
	Err      error
}

func (e *RolloutError) Error() string {
	return fmt.Sprintf("the rollout changed %d members and failed on %d, and is not finished", e.Changed, len(e.Failures))
}

type dueMember struct {
	*Agent
	due []Part
}

type rollout struct {
	*fleetPass
	client *Client
	batch  []dueMember
	listed int

	// mu guards the outcome and the journal while a batch runs.
	mu      sync.Mutex
	outcome RolloutError
}

// RollOut brings the members that it reaches up to date. One that fails does not stop the others. Any
// error but a *RolloutError comes before the first change to a member.
func (c *Client) RollOut(ctx context.Context, change FleetChange) error {
	journal, err := c.fleetJournal(ctx, change.ID)
	if err != nil {
		return err
	}
	r := &rollout{fleetPass: newFleetPass(change, journal), client: c, outcome: RolloutError{Drift: FleetDrift{}}}
	if err := r.begin(ctx); err != nil {
		return err
	}
	err = r.walk(ctx, c, func(agent *Agent, due []Part) error {
		if r.listed++; len(due) > 0 {
			r.batch = append(r.batch, dueMember{agent, due})
		}
		if len(r.batch) < batchSize {
			return nil
		}
		return r.runBatch(ctx)
	})
	if err == nil {
		err = r.runBatch(ctx)
	}
	return r.end(ctx, err)
}

// begin notes the links that come and go, so that a later rollout can take back what this one gave.
func (r *rollout) begin(ctx context.Context) error {
	checked := r.To.Member
	// A model that the server offers no longer must not hold up a new prompt.
	if !slices.ContainsFunc(r.edited, Part.concernsModel) {
		checked.Model = ""
	}
	if err := r.client.CheckMember(ctx, checked); err != nil {
		return err
	}
	r.journal.links = slices.Concat(r.retired, api.Without(r.To.Member.links(), r.From.Member.links()))
	return r.client.saveLinks(ctx, r.ID, r.journal.links)
}

func (r *rollout) end(ctx context.Context, stopped error) error {
	if stopped == nil {
		stopped = r.client.Journal(r.ID).Finish(ctx)
	}
	if stopped == nil && len(r.outcome.Failures) == 0 {
		// Retired links are kept for the members still to be reached. A new fleet's ID is about to change.
		if r.journal.links = nil; r.To.Percent < Everyone && r.From.MatchTags != nil {
			r.journal.links = r.retired
		}
	}
	graceful, cancel := api.WithGrace(ctx)
	defer cancel()
	r.outcome.Stopped = cmp.Or(stopped, r.client.saveLinks(graceful, r.ID, r.journal.links))
	if r.outcome.Stopped == nil && len(r.outcome.Failures) == 0 {
		return nil
	}
	slices.SortFunc(r.outcome.Failures, func(a, b MemberFailure) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID)) })
	return &r.outcome
}

// runBatch starts no member once the context has ended, and lets those that are under way finish.
func (r *rollout) runBatch(ctx context.Context) error {
	batch := r.batch
	if r.batch = nil; len(batch) == 0 {
		return nil
	}
	journal, noted := r.client.Journal(r.ID), Work{}
	for _, member := range batch {
		noted[WorkRecompile] = append(noted[WorkRecompile], member.WithCompanions()...)
	}
	if err := journal.Add(ctx, noted); err != nil {
		return err
	}
	graceful, cancel := api.WithGrace(ctx)
	defer cancel()
	var group errgroup.Group
	group.SetLimit(membersAtOnce)
	for _, member := range batch {
		group.Go(func() error {
			if ctx.Err() == nil {
				r.record(member, r.update(graceful, member))
			}
			return ctx.Err()
		})
	}
	err := group.Wait()
	// The agents that fail here stay noted, and the end of the rollout tries them again.
	_ = journal.FinishIdle(graceful)
	tflog.Info(ctx, "Rolling out to a fleet", map[string]any{
		"match_tags": r.To.MatchTags, "listed": r.listed, "changed": r.outcome.Changed, "failed": len(r.outcome.Failures),
	})
	return err
}

func (r *rollout) update(ctx context.Context, member dueMember) error {
	c := r.client
	// The client would keep every member that it has read.
	defer c.agents.drop(member.ID)
	change := AgentChange{
		Change:  changeOf(r.To.Member, member.holdings(r.retired), member.due),
		Journal: c.Journal(r.ID), Listed: member.Agent,
	}
	var err error
	// A label must be free before a block is made for it, or the shared block that has it would be adopted.
	if len(change.From.BlockIDs) > 0 && change.To.Memory.Blocks != nil {
		release := api.Change[AgentSpec]{From: AgentSpec{BlockIDs: change.From.BlockIDs}, To: AgentSpec{BlockIDs: []string{}}}
		_, err = c.UpdateAgent(ctx, member.ID, AgentChange{Change: release, Journal: change.Journal})
	}
	if err == nil {
		_, err = c.UpdateAgent(ctx, member.ID, change)
	}
	if err != nil {
		// Letta has several answers to a write to an agent that has just been deleted.
		if _, gone := c.fetchAgent(ctx, member.ID); errors.Is(gone, api.ErrNotFound) {
			return errMemberDeleted
		}
	}
	return err
}

func (r *rollout) record(member dueMember, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case err == nil:
		r.outcome.Changed++
	case !errors.Is(err, errMemberDeleted):
		r.outcome.Failures = append(r.outcome.Failures, MemberFailure{ID: member.ID, Name: member.Name, Err: err})
		r.outcome.Drift.add(member.ID, member.due)
	}
}
