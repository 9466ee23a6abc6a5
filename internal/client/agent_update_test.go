package client

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"terraform-provider-letta/internal/client/clienttest"
)

// largeUpdate changes something of every kind on a sleeptime agent. The folder that leaves is named like a learned block.
type largeUpdate struct {
	*clienttest.Server
	agent, learned, newTool string
	change                  AgentChange
}

func newLargeUpdate(t *testing.T) largeUpdate {
	s := clienttest.New(t)
	block := func(label, text string) string { return s.AddBlock(clienttest.Block{Label: label, Value: text}) }
	learned, persona, oldShared, newShared := block("docs", "learned"), block("persona", "old"), block("shared", "old"), block("shared", "new")
	oldTool, newTool, oldFolder, newFolder := s.AddTool("old", true), s.AddTool("new", true), s.AddFolder("docs"), s.AddFolder("manuals")
	u := largeUpdate{Server: s, learned: learned, newTool: newTool, agent: s.AddAgent(clienttest.Agent{
		System: "old", Tags: []string{"old", "theirs"}, EnableSleeptime: true, Rules: []clienttest.Rule{{Type: RuleRequiresApproval, ToolName: "old"}},
		BlockIDs: []string{learned, persona, oldShared}, ToolIDs: []string{oldTool}, FolderIDs: []string{oldFolder},
	})}
	u.change.From = AgentSpec{
		System: "old", Tags: []string{"old"}, Sleeptime: SleeptimeSpec{On: true},
		ToolIDs: []string{oldTool}, BlockIDs: []string{oldShared}, FolderIDs: []string{oldFolder},
	}
	u.change.To = AgentSpec{
		System: "new", Tags: []string{"new"}, Sleeptime: SleeptimeSpec{On: true}, Metadata: map[string]string{"team": "a"},
		ToolIDs: []string{newTool}, BlockIDs: []string{newShared}, FolderIDs: []string{newFolder},
		Memory: MemorySpec{Blocks: []MemoryBlock{
			{ID: persona, BlockSpec: BlockSpec{Label: "persona", Value: new("new")}, Prior: &BlockSpec{Label: "persona", Value: new("old")}},
			{BlockSpec: BlockSpec{Label: "diary", InitialValue: "empty"}},
		}},
	}
	return u
}

func (u largeUpdate) apply(t *testing.T) error {
	_, err := newRun(t, u.Server).UpdateAgent(t.Context(), u.agent, u.change)
	return err
}

func (u largeUpdate) expectApplied(t *testing.T) {
	t.Helper()
	expectDone(t, u.Server, u.agent, "new docs=learned persona=new diary=empty shared=new manuals")
	agent := u.Agent(u.agent)
	expect(t, "the tags", agent.Tags, []string{"theirs", "new"})
	expect(t, "the tools", agent.ToolIDs, []string{u.newTool})
	expect(t, "sleeptime", agent.EnableSleeptime, true)
}

func TestAnUpdateThatIsCutAtAnyRequestLosesNothingAndIsFinishedByTheNext(t *testing.T) {
	t.Parallel()
	whole := newLargeUpdate(t)
	succeed(t, whole.apply(t))
	whole.expectApplied(t)
	expect(t, "the rules", whole.Agent(whole.agent).Rules, []clienttest.Rule{{Type: RuleRequiresApproval, ToolName: "new"}})

	for i, request := range whole.Take() {
		t.Run(fmt.Sprint(i+1, " ", request), func(t *testing.T) {
			t.Parallel()
			u := newLargeUpdate(t)
			u.Refuse(i+1, ".")
			if u.apply(t) == nil {
				t.Fatal("the update did not fail")
			}
			u.Heal()
			if !slices.Contains(u.Agent(u.agent).BlockIDs, u.learned) {
				t.Fatal("the agent has lost its learned block")
			}
			succeed(t, u.apply(t))
			u.expectApplied(t)
		})
	}
}

func TestWhatAnUpdateCostsOnAnIdleServer(t *testing.T) {
	t.Parallel()
	s := clienttest.New(t)
	agent := s.AddAgent(clienttest.Agent{System: "old"})
	c := newRun(t, s)
	cost := func(change AgentChange) string {
		_, err := c.UpdateAgent(t.Context(), agent, change)
		succeed(t, err)
		var steps []string
		for _, request := range s.Take() {
			parts := strings.Split(request, "/")
			steps = append(steps, parts[0]+parts[2])
		}
		return strings.Join(steps, ", ")
	}
	// The first update also reads the notes, once for the whole run.
	expect(t, "a description", cost(AgentChange{To: AgentSpec{Description: "New."}}), "GET agents, PATCH agents, GET blocks")
	expect(t, "a prompt", cost(systemChange()),
		"GET agents, POST blocks, PATCH agents, GET runs, POST agents, GET conversations, POST conversations, GET blocks, DELETE blocks")
}

func TestSleeptimeEndsWithItsCompanionAndStartsWithANewOne(t *testing.T) {
	t.Parallel()
	s := clienttest.New(t)
	agent := s.AddAgent(clienttest.Agent{EnableSleeptime: true})
	companion, on := s.Agent(agent).Group.AgentIDs[0], AgentSpec{Sleeptime: SleeptimeSpec{On: true}}
	live, err := newRun(t, s).UpdateAgent(t.Context(), agent, AgentChange{From: on})
	if err != nil || live.EnableSleeptime || s.Agent(companion).ID != "" {
		t.Fatalf("got %+v, %v", live, err)
	}
	// This server has no embeddings, so the change keeps the one that it names.
	off := AgentSpec{Embedding: "openai/small"}
	on.Embedding = off.Embedding
	live, err = newRun(t, s).UpdateAgent(t.Context(), agent, AgentChange{From: off, To: on})
	if err != nil || !live.Sleeptime() || live.CompanionID() == companion {
		t.Fatalf("got %+v, %v", live, err)
	}
}
