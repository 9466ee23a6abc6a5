package client

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"terraform-provider-letta/internal/api"
	"terraform-provider-letta/internal/client/clienttest"
)

// newRun gives a client that knows nothing yet, as that of a new plan or apply.
func newRun(t *testing.T, s *clienttest.Server) *Client {
	t.Helper()
	return clientFor(t, s.URL, Config{})
}

// impatientRun gives up a wait for turns at its first poll.
func impatientRun(t *testing.T, s *clienttest.Server) *Client {
	t.Helper()
	c := newRun(t, s)
	c.config.Timeout = time.Nanosecond
	return c
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectPending(t *testing.T, s *clienttest.Server, key string, want Work) {
	t.Helper()
	pending, err := newRun(t, s).Journal(key).Pending(t.Context())
	succeed(t, err)
	expect(t, "the pending work", pending, want)
}

// expectDone checks the prompt of an agent and of its conversation, and that no note is left.
func expectDone(t *testing.T, s *clienttest.Server, agentID, prompt string) {
	t.Helper()
	expect(t, "the prompts", s.Prompts(agentID), []string{prompt, prompt})
	expect(t, "the notes", s.Notes(), nil)
}

func TestJournalKeepsEachKindUntilItIsRemoved(t *testing.T) {
	t.Parallel()
	s, ctx := clienttest.New(t), t.Context()
	journal := newRun(t, s).Journal("key")
	succeed(t, journal.Add(ctx, Work{WorkDetach: {"b", "a"}, WorkReaddress: {"", "https://old.example/a b"}}))
	succeed(t, journal.Add(ctx, Work{WorkDetach: {"a", "c"}}))
	expectPending(t, s, "key", Work{WorkDetach: {"a", "b", "c"}, WorkReaddress: {"", "https://old.example/a b"}})
	expectPending(t, s, "another key", Work{})

	s.Take()
	succeed(t, errors.Join(journal.Add(ctx, Work{WorkDetach: {"a"}}), journal.Remove(ctx, Work{WorkDetach: {"d"}}), journal.Finish(ctx)))
	expect(t, "the requests that change nothing", s.Take(), nil)

	// A removal that is cut short loses none of the other work.
	s.Refuse(1, "^POST")
	if journal.Clear(ctx, WorkReaddress) == nil {
		t.Fatal("the removal did not fail")
	}
	s.Heal()
	succeed(t, newRun(t, s).Journal("key").Clear(ctx, WorkReaddress))
	expect(t, "the notes", s.Notes(), []string{`{"detach":["a","b","c"]}`})
	succeed(t, newRun(t, s).Journal("key").Clear(ctx, WorkDetach))
	expect(t, "the notes", s.Notes(), nil)
}

func TestJournalFinishesTheNotesOfVersion020(t *testing.T) {
	t.Parallel()
	s := clienttest.New(t)
	agent := s.AddAgent(clienttest.Agent{System: "old"})
	c := newRun(t, s)
	_, err := patchAgent.call(t.Context(), c, agentFields{System: new("new")}, agent)
	succeed(t, err)
	// The description is what that version wrote for the key "fleet-1".
	s.AddBlock(clienttest.Block{Label: "terraform_recompile", Description: "ab6c1a58deb1ea02", Value: agent + " agent-deleted tool_ids.tool-1", Hidden: true})
	expectPending(t, s, "fleet-1", Work{WorkRecompile: {agent, "agent-deleted"}, WorkDetach: {"tool_ids.tool-1"}})

	succeed(t, c.Journal("fleet-1").Finish(t.Context()))
	expect(t, "the prompts", s.Prompts(agent), []string{"new", "new"})
	expectPending(t, s, "fleet-1", Work{WorkDetach: {"tool_ids.tool-1"}})
}

func TestOnlyTheAgentsThatWereNotRecompiledStayNoted(t *testing.T) {
	t.Parallel()
	s := clienttest.New(t)
	block := s.AddBlock(clienttest.Block{Label: "policy", Value: "old", ReadOnly: true})
	first, second := s.AddAgent(clienttest.Agent{BlockIDs: []string{block}}), s.AddAgent(clienttest.Agent{BlockIDs: []string{block}})
	s.Refuse(1, second+"/recompile")
	stale, _ := errors.AsType[*api.StalePromptError](newRun(t, s).DeleteBlock(t.Context(), block))
	if stale == nil || !slices.Equal(stale.AgentIDs, []string{second}) {
		t.Fatalf("got %v", stale)
	}
	s.Heal()
	expectPending(t, s, block, Work{WorkRecompile: {second}})
	succeed(t, newRun(t, s).DeleteBlock(t.Context(), block))
	expectDone(t, s, first, "")
	expectDone(t, s, second, "")
}

func TestOnlyADestroyDeletesTheNotedBlocks(t *testing.T) {
	t.Parallel()
	s, ctx := clienttest.New(t), t.Context()
	block := s.AddBlock(clienttest.Block{Label: "human", Value: "learned"})
	agent := s.AddAgent(clienttest.Agent{BlockIDs: []string{block}})
	s.Refuse(1, "^DELETE /v1/blocks/")
	if newRun(t, s).DeleteAgent(ctx, agent, []string{block}) == nil {
		t.Fatal("the destroy did not fail")
	}
	s.Heal()
	expectPending(t, s, agent, Work{WorkDeleteBlocks: {block}})
	succeed(t, newRun(t, s).Journal(agent).Finish(ctx))
	expect(t, "the block", s.Block(block).Value, "learned")
	expect(t, "the notes", s.Notes(), nil)
}
