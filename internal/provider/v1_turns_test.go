package provider_test

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"terraform-provider-letta/internal/acctest"
)

// talker is an agent that the application talks to during an apply.
type talker struct {
	agent, conversation string
	// label starts the label of the block that it writes to. It is empty for an agent with no block of its own.
	label string

	turn    *acctest.Turn
	turns   int
	learned []string
}

// traffic begins a turn just before the provider's first write to an agent, or to a block that it holds.
// The turn writes to memory and compacts only once the provider has looked at it, or else after the apply.
type traffic struct {
	*world
	talkers []*talker

	mu      sync.Mutex
	written map[string]bool
	awaited int
}

var (
	undoableWrite = regexp.MustCompile(`^PATCH /v1/(agents|blocks)/([^/]+)$`)
	lookAtTurn    = regexp.MustCompile(`^GET /v1/runs/([^/]+)/steps$`)
)

func (f *traffic) observe(w http.ResponseWriter, r *http.Request, forward http.Handler) bool {
	// No client can spare a turn that begins in the moment of a rename.
	if write := undoableWrite.FindStringSubmatch(acctest.OperationOf(r)); write != nil && !bytes.Contains(acctest.BodyOf(r), []byte(`"label"`)) {
		f.beginTurns(write[1], write[2])
	}
	forward.ServeHTTP(w, r)
	if look := lookAtTurn.FindStringSubmatch(acctest.OperationOf(r)); look != nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.awaited += f.endTurns(func(turn *acctest.Turn) bool { return turn.RunID == look[1] })
	}
	return true
}

func (f *traffic) beginTurns(collection, id string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.written[id] {
		return
	}
	f.written[id] = true
	agents := []string{id}
	if collection == "blocks" {
		agents = f.API.Get("/blocks/" + id + "/agents").Texts("id")
	}
	for _, talker := range f.talkers {
		if talker.turn != nil || !slices.Contains(agents, talker.agent) {
			continue
		}
		talker.turns++
		order := "fill the context"
		if block, has := talker.block(f.API); has {
			word := fmt.Sprintf("learned_%d.", len(talker.learned))
			talker.learned = append(talker.learned, word)
			order += fmt.Sprintf(`, call memory_insert {"label": %q, "new_string": %q}`, block.Text("label"), word)
		}
		talker.turn = new(f.API.BeginTurn([]string{talker.agent, talker.conversation}[talker.turns%2], order))
	}
}

func (f *traffic) endTurns(matches func(*acctest.Turn) bool) (ended int) {
	for _, talker := range f.talkers {
		if talker.turn != nil && matches(talker.turn) {
			talker.turn.End()
			talker.turn = nil
			ended++
		}
	}
	return ended
}

func (t *talker) block(api *acctest.LettaAPI) (acctest.Document, bool) {
	for _, block := range api.Agent(t.agent).List("blocks") {
		if t.label != "" && strings.HasPrefix(block.Text("label"), t.label) {
			return block, true
		}
	}
	return acctest.Document{}, false
}

// testTurnsInFlight checks that after an apply on a busy server, the server and the model's next requests agree with
// the configuration, and that nothing learned is lost. The first round edits every argument, and later ones half.
func testTurnsInFlight(t *testing.T, w *world) {
	seed, rounds := acctest.SeedAndSteps(t, 1)
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	w.configureAll(1)
	w.Expect(0, "apply", "-auto-approve")
	f := &traffic{world: w, talkers: []*talker{
		{agent: w.ID(exactAgent), label: "human"}, {agent: w.ID(linkedAgent), label: "diary"}, {agent: w.API.Get(memberPath).Text("0.id")},
	}}
	for i, talker := range f.talkers {
		talker.conversation, talker.turns = w.API.NewConversation(talker.agent), seed+i
	}
	proxy, edits := w.ThroughProxy(), map[string]int{}
	for round := range rounds {
		w.configure(func(address string, f fact) (int, bool) {
			// A new address needs the key, so a model provider's arguments change together.
			if round == 0 || topOf(address) == "letta_model_provider" || random.IntN(2) == 0 {
				edits[address+f.name()]++
			}
			return 1 + edits[address+f.name()]%2, false
		})
		f.written = map[string]bool{}
		proxy.SpoilWith(f.observe)
		w.Expect(0, "apply", "-auto-approve")
		proxy.SpoilWith(nil)
		f.mu.Lock()
		late := f.endTurns(func(*acctest.Turn) bool { return true })
		t.Logf("round %d of seed %d: the provider has awaited %d turns so far, and %d ended after this apply", round, seed, f.awaited, late)
		f.mu.Unlock()

		w.PlanIsEmpty()
		for _, talker := range f.talkers {
			talker.expectCurrent(t, w.API)
		}
	}
	if f.awaited < len(f.talkers) {
		t.Errorf("only %d turns were awaited", f.awaited)
	}
	w.configureAll(2)
	w.Expect(0, "apply", "-auto-approve")
	w.Destroy()
}

// expectCurrent holds the prompts against what a recompile gives. The empty plan has shown that to be the configuration.
func (t *talker) expectCurrent(test *testing.T, api *acctest.LettaAPI) {
	test.Helper()
	wordsOf := func(id string) []string {
		words := map[string]bool{}
		for _, word := range versionedWord.FindAllString(api.NextRequest(id).System, -1) {
			words[word] = true
		}
		return slices.Sorted(maps.Keys(words))
	}
	sent := [][]string{wordsOf(t.agent), wordsOf(t.conversation)}
	api.Post("/agents/"+t.agent+"/recompile", "")
	current := wordsOf(t.agent)
	if diff := gocmp.Diff([][]string{current, current}, sent); diff != "" || len(current) == 0 {
		test.Errorf("the prompts of %s and its conversation (-recompiled +sent):\n%s", t.agent, diff)
	}
	if block, has := t.block(api); has {
		for _, word := range t.learned {
			api.BlockHas(block.Text("id"), word)
		}
	}
}
