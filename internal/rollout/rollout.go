package rollout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"terraform-provider-letta/internal/api"
)

const (
	// membersAtOnce is as many as Terraform works on resources.
	membersAtOnce = 10
	// batchSize bounds what a kill leaves in doubt.
	batchSize = 200
	// maxRounds bounds how often a rollout returns to members that signed up, or whose change was undone.
	maxRounds = 3
)

// Server is one fleet's view of the server that holds its members.
type Server interface {
	// Agents lists all that may be members, oldest first, and any other agent whose prompt the fleet has left stale.
	Agents(ctx context.Context) iter.Seq2[Member, error]

	Record(ctx context.Context) (Record, error)
	SaveRecord(ctx context.Context, record Record) error
	// Commit is SaveRecord for a rollout that has succeeded. A new fleet's record moves from its tags to its ID.
	Commit(ctx context.Context, record Record) error

	// BeginBatch and EndBatch come before and after the updates of these agents.
	BeginBatch(ctx context.Context, batch []Due) error
	EndBatch(ctx context.Context) error
	// Update reads an agent, and takes the step that decide gives for it. It returns api.ErrNotFound for
	// an agent that is gone. Several run at once.
	Update(ctx context.Context, id string, decide func(Member) (Step, error)) error
	// Finish waits once for the turns that could undo the updates, and brings the prompts up to date.
	// An *api.StalePromptError names the agents for which that failed.
	Finish(ctx context.Context) error
}

var errUndone = errors.New("another writer keeps undoing the change")

// Error is a rollout that began and did not finish. The new spec stands, and the members that lack it are its drift.
type Error struct {
	Changed  int
	Failures []Failure
	// Left counts the members that failed, and those that the rollout never came to. Drift is what they lack.
	Left  int
	Drift Drift
	// Stopped is why the rollout ended early, if it did.
	Stopped error
}

func (e *Error) Error() string {
	return fmt.Sprintf("the rollout changed %d members and failed on %d, and is not finished", e.Changed, len(e.Failures))
}

type rollout struct {
	*pass
	server Server

	// mu guards these, the pass's written and the run's released while a batch runs.
	mu sync.Mutex
	// waiting has the agents of this round that have not had their turn.
	waiting map[string]Due
	// begun has every agent that has had its turn, and failed the errors among them.
	begun  map[string]Due
	failed map[string]error
}

// RollOut brings the members that the change reaches up to date, and gives the survey that confirms it.
// A member that fails does not stop the others. Any error but an *Error comes before the first change
// to a member, and with no survey.
func (run *Run) RollOut(ctx context.Context, server Server, change Change) (*Survey, error) {
	unlock, err := run.turn.Lock(ctx, "")
	if err != nil {
		return nil, err
	}
	defer unlock()
	record, err := server.Record(ctx)
	if err != nil {
		return nil, err
	}
	r := &rollout{pass: newPass(change, record, run), server: server, begun: map[string]Due{}, failed: map[string]error{}}
	survey, err := r.survey(server.Agents(ctx), true)
	if err != nil {
		return nil, err
	}
	if survey.Erasure != nil {
		return nil, survey.Erasure
	}
	record = r.recordBefore(survey)
	if err := handOver(ctx, survey); err != nil {
		return nil, err
	}
	if len(survey.Changing) > 0 {
		if err := server.SaveRecord(ctx, record); err != nil {
			return nil, err
		}
	}
	survey, err = r.converge(ctx, survey)
	if err == nil && len(r.failed) == 0 {
		err = server.Commit(ctx, r.recordAfter(record, survey))
	}
	run.heirs = append(run.heirs, &heir{change.To, server})
	if err == nil && len(r.failed) == 0 {
		return survey, nil
	}
	return survey, r.outcome(err)
}

// converge writes and reads again until nothing is due. It gives the last survey that it could make.
func (r *rollout) converge(ctx context.Context, survey *Survey) (*Survey, error) {
	for round := 0; ; round++ {
		due := slices.DeleteFunc(slices.Clone(survey.Changing), func(agent Due) bool { return r.failed[agent.ID] != nil })
		if len(due) == 0 {
			return survey, nil
		}
		if round == maxRounds {
			// The others have only just signed up, and are the next plan's drift.
			for _, agent := range due {
				if r.written[agent.ID] {
					r.failed[agent.ID] = errUndone
				}
			}
			return survey, nil
		}
		if err := r.runRound(ctx, due); err != nil {
			return survey, err
		}
		next, err := r.survey(r.server.Agents(ctx), false)
		if err != nil {
			return survey, err
		}
		survey = next
	}
}

func (r *rollout) runRound(ctx context.Context, due []Due) error {
	r.waiting = map[string]Due{}
	for _, agent := range due {
		r.waiting[agent.ID] = agent
	}
	for batch := range slices.Chunk(due, batchSize) {
		if err := r.runBatch(ctx, batch); err != nil {
			return err
		}
	}
	err := r.server.Finish(ctx)
	stale, _ := errors.AsType[*api.StalePromptError](err)
	if stale == nil || ctx.Err() != nil {
		return cmp.Or(ctx.Err(), err)
	}
	for _, id := range stale.AgentIDs {
		r.failed[id] = cmp.Or(r.failed[id], error(&api.StalePromptError{AgentIDs: []string{id}, Err: stale.Err}))
	}
	return nil
}

// runBatch starts no member once the context has ended, and lets those that are under way finish.
func (r *rollout) runBatch(ctx context.Context, batch []Due) error {
	if err := r.server.BeginBatch(ctx, batch); err != nil {
		return err
	}
	graceful, cancel := api.WithGrace(ctx)
	defer cancel()
	var group errgroup.Group
	group.SetLimit(membersAtOnce)
	for _, agent := range batch {
		group.Go(func() error {
			if ctx.Err() == nil {
				r.update(graceful, agent)
			}
			return ctx.Err()
		})
	}
	stopped := group.Wait()
	// Finish tries the stale prompts again.
	if err := r.server.EndBatch(graceful); stopped == nil && !errors.As(err, new(*api.StalePromptError)) {
		return err
	}
	return stopped
}

// update decides from the agent as it is just before the write, since it may have left the fleet or learned.
func (r *rollout) update(ctx context.Context, agent Due) {
	var step Step
	err := r.server.Update(ctx, agent.ID, func(member Member) (Step, error) {
		r.mu.Lock()
		defer r.mu.Unlock()
		step = r.due(member)
		return step, r.checkPersonal(member, step)
	})
	gone := errors.Is(err, api.ErrNotFound)
	if gates := r.gatesOf(step); err != nil && !gone && !gates.Empty() && len(gates.Parts()) < len(step.Parts()) {
		err = errors.Join(err, r.server.Update(ctx, agent.ID, func(member Member) (Step, error) {
			r.mu.Lock()
			defer r.mu.Unlock()
			return r.gatesOf(r.due(member)), nil
		}))
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.waiting, agent.ID)
	r.run.noteReleased(agent.ID, step.Take)
	switch r.begun[agent.ID] = agent; {
	case gone:
	case err != nil:
		r.failed[agent.ID] = err
	case !step.Empty():
		r.written[agent.ID] = true
	}
}

// gatesOf gives the part of a step that must be done even if the rest fails.
func (r *rollout) gatesOf(step Step) Step {
	step.Recompile = false
	return step.only(func(part Part) bool { return r.To.Parts[part].Gate })
}

func (r *rollout) outcome(stopped error) *Error {
	outcome := &Error{Stopped: stopped, Drift: Drift{}}
	left := map[string]Due{}
	maps.Copy(left, r.waiting)
	for id, err := range r.failed {
		left[id] = r.begun[id]
		outcome.Failures = append(outcome.Failures, Failure{ID: id, Name: cmp.Or(r.begun[id].Name, id), Err: err})
	}
	for _, id := range slices.Sorted(maps.Keys(left)) {
		outcome.Drift.add(id, left[id].Parts)
	}
	for id := range r.written {
		if r.failed[id] == nil {
			outcome.Changed++
		}
	}
	outcome.Left = len(left)
	slices.SortFunc(outcome.Failures, func(a, b Failure) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID)) })
	return outcome
}
