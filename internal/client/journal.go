package client

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"terraform-provider-letta/internal/api"
)

// Journal is the record of one resource's unfinished work. A run that is killed saves nothing, and the server can
// look right while work is left. So the work is noted on the server before the write that causes it, and the note
// is deleted when the work is done. A Journal is safe for concurrent use.
type Journal struct {
	client *Client
	// key is empty for work that needs no note, because the next apply would repeat the write.
	key string

	mu sync.Mutex
	// noted is nil until the notes have been read.
	noted Work
	// texts has what this run has written to blocks and not yet confirmed, by the block's ID.
	texts map[string]writtenText
}

// Journal gives the journal of the resource that has this ID.
func (c *Client) Journal(key string) *Journal {
	stored, _ := c.journals.LoadOrStore(key, &Journal{client: c, key: key})
	journal, _ := stored.(*Journal)
	return journal
}

func (c *Client) unstoredJournal() *Journal {
	return &Journal{client: c, noted: Work{}}
}

// Pending gives the work that is noted and not done. Callers must not change it. One request answers for all journals.
func (j *Journal) Pending(ctx context.Context) (Work, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	err := j.load(ctx)
	return j.noted, err
}

func (j *Journal) load(ctx context.Context) error {
	if j.noted != nil {
		return nil
	}
	notes, err := j.client.earlierNotes.get(ctx, j.client.allNotes)
	if err == nil {
		_, j.noted = notesWith(j.key, notes)
	}
	return err
}

// Add comes before the write that makes the work necessary. It sends nothing for work that is noted already.
func (j *Journal) Add(ctx context.Context, work Work) error {
	if len(work.plus(nil)) == 0 {
		return nil
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if err := j.load(ctx); err != nil {
		return err
	}
	if j.key != "" {
		if err := j.client.postNote(ctx, j.key, work.minus(j.noted)); err != nil {
			return err
		}
	}
	j.noted = j.noted.plus(work)
	return nil
}

// Remove takes out work that is done, or no longer wanted. It sends nothing for work that is not noted.
func (j *Journal) Remove(ctx context.Context, work Work) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if err := j.load(ctx); err != nil {
		return err
	}
	left := j.noted.minus(work)
	if j.key != "" && len(j.noted.minus(left)) > 0 {
		if err := j.client.removeFromNotes(ctx, j.key, work); err != nil {
			return err
		}
	}
	j.noted = left
	return nil
}

// Clear removes all the work of one kind.
func (j *Journal) Clear(ctx context.Context, kind WorkKind) error {
	pending, err := j.Pending(ctx)
	if err != nil {
		return err
	}
	return j.Remove(ctx, Work{kind: pending[kind]})
}

// changingPrompts runs a write that changes the prompts of some agents, and finishes it. holders gives the agents
// as they are now.
func (j *Journal) changingPrompts(ctx context.Context, holders func() ([]string, error), write func() error) error {
	_, err := j.noteHolders(ctx, holders, write)
	return j.finishAfter(ctx, err)
}

// finishAfter follows a noted write, which may have taken effect even if it failed. A write that has waited for
// turns in vain is not followed by a second wait.
func (j *Journal) finishAfter(ctx context.Context, writeErr error) error {
	return errors.Join(writeErr, j.finish(ctx, !errors.As(writeErr, new(*BusyError))))
}

// noteHolders notes the holders before the write, and after it those that have come meanwhile. It returns the latter list.
func (j *Journal) noteHolders(ctx context.Context, holders func() ([]string, error), write func() error) ([]string, error) {
	note := func() ([]string, error) {
		ids, err := holders()
		if err != nil {
			return nil, api.IgnoreNotFound(err)
		}
		return ids, j.Add(ctx, Work{WorkRecompile: ids})
	}
	if _, err := note(); err != nil {
		return nil, err
	}
	err := write()
	ids, failed := note()
	return ids, cmp.Or(err, failed)
}

// Finish does the pending work that needs no more than the note: it resumes sleeptime, waits for the noted agents'
// turns in flight, repairs what those undid, and recompiles the agents. An agent that it could not finish stays
// noted, and is named by an *api.StalePromptError.
//
// It drops WorkDeleteBlocks, which only a destroy may do. The other kinds are left to the code that noted them.
func (j *Journal) Finish(ctx context.Context) error {
	return j.finish(ctx, true)
}

// FinishIdle is Finish without the wait: agents with a turn in flight stay noted, and that is no error.
// A rollout calls it after each batch, and Finish once at its end.
func (j *Journal) FinishIdle(ctx context.Context) error {
	return j.finish(ctx, false)
}

func (j *Journal) finish(ctx context.Context, wait bool) error {
	pending, err := j.Pending(ctx)
	if err != nil {
		return err
	}
	resumeErr := forEach(pending[WorkResumeSleeptime], func(id string) error {
		return j.client.locks.Hold(ctx, id, func() error { return j.resumeSleeptime(ctx, id) })
	})
	agentIDs := pending[WorkRecompile]
	j.mu.Lock()
	texts := maps.Clone(j.texts)
	j.mu.Unlock()

	unconfirmed, turnsErr := j.client.outlastTurns(ctx, agentIDs, texts, wait)
	// A turn that compacts compiles the prompt from the agent as it was, so the recompile comes after the turn.
	stale, err := j.client.recompileAll(ctx, agentIDs)
	done := Work{WorkRecompile: agentIDs, WorkDeleteBlocks: pending[WorkDeleteBlocks]}.minus(Work{WorkRecompile: slices.Concat(unconfirmed, stale)})
	j.forgetTextsExcept(unconfirmed)

	switch left := slices.Compact(slices.Sorted(slices.Values(slices.Concat(unconfirmed, stale)))); {
	case err != nil:
		err = &api.StalePromptError{AgentIDs: left, Err: err}
	case turnsErr != nil:
		err = &UnconfirmedAgentsError{api.StalePromptError{AgentIDs: left, Err: turnsErr}}
	}
	return cmp.Or(errors.Join(err, resumeErr), j.Remove(ctx, done))
}

// confirmText has Finish check that no turn of the block's holders has undone the text.
func (j *Journal) confirmText(blockID string, text writtenText) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.texts == nil {
		j.texts = map[string]writtenText{}
	}
	j.texts[blockID] = text
}

func (j *Journal) forgetTextsExcept(holderIDs []string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	holders := setOf(holderIDs)
	maps.DeleteFunc(j.texts, func(_ string, text writtenText) bool { return !text.heldByAny(holders) })
}
