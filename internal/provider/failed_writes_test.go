package provider_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"terraform-provider-letta/internal/acctest"
	"terraform-provider-letta/internal/devserver"
)

// fate is what the network does to a request.
type fate int

const (
	passed fate = iota
	dropped
	// unanswered reaches the server, which acts on it.
	unanswered
)

// phase is one apply in the life of the subjects. Version 0 destroys them.
type phase struct {
	name    string
	version int
}

var phases = []phase{{"create", 1}, {"update", 2}, {"destroy", 0}}

func (p phase) command() []string {
	return []string{"apply", "-auto-approve", fmt.Sprint("-destroy=", p.version == 0)}
}

// outcome is all that the server has after a phase, and what the model is sent, with no IDs.
type outcome map[string][]string

var (
	uuid          = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	versionedWord = regexp.MustCompile(`[a-z]+[-_]v[12]\b`)
)

// live takes the subjects through each phase. apply must succeed in the end.
func (w *world) live(apply func(phase), judge func(phase, outcome)) {
	var nextRequests func() []devserver.ModelRequest
	for _, p := range phases {
		if p.version > 0 {
			w.configureAll(p.version)
		}
		apply(p)
		found := outcome{"tools without a gate": w.ungated()}
		for _, s := range w.subjects {
			if s.all != nil {
				found["every "+topOf(s.address)] = slices.Sorted(slices.Values(s.all(w)))
			}
		}
		if p.version == 1 {
			nextRequests = w.converse()
		}
		if p.version > 0 {
			w.PlanIsEmpty()
			for name, value := range w.facts() {
				found[name] = withoutIDs(value)
			}
			for i, r := range nextRequests() {
				words := versionedWord.FindAllString(r.System+encode(r.Tools)+r.APIKey, -1)
				found[fmt.Sprint("prompt ", i)] = slices.Compact(slices.Sorted(slices.Values(words)))
			}
		}
		if judge(p, found); p.version == 1 {
			w.learn()
		}
	}
}

func withoutIDs(value any) (texts []string) {
	for name, member := range membersOf(value) {
		if !strings.HasPrefix(name, "terraform_") {
			texts = append(texts, uuid.ReplaceAllString(fmt.Sprint(name, " ", member), "ID"))
		}
	}
	return slices.Sorted(slices.Values(texts))
}

// write is the nth request of its kind in a phase.
type write struct {
	request string
	nth     int
}

// run is what each phase writes and leaves.
type run struct {
	writes   map[phase][]write
	outcomes map[phase]outcome
}

// testBadNetwork spoils a fifth of the requests, and each first apply must still succeed.
// The failed writes must leave the same as this run, so each test also judges the other.
func testBadNetwork(t *testing.T, w *world) run {
	seed, _ := acctest.SeedAndSteps(t, 1)
	random, spoiled := rand.New(rand.NewPCG(uint64(seed), 0)), map[fate]int{}
	done := run{map[phase][]write{}, map[phase]outcome{}}
	w.live(func(p phase) {
		counts := map[string]int{}
		w.intercept(func(request string, isWrite bool) fate {
			drawn := passed
			if random.IntN(5) == 0 {
				drawn = []fate{dropped, unanswered}[random.IntN(2)]
			}
			if spoiled[drawn]++; isWrite && drawn != dropped {
				counts[request]++
			}
			return drawn
		})
		w.Expect(0, p.command()...)
		w.intercept(nil)
		for _, request := range slices.Sorted(maps.Keys(counts)) {
			for n := range counts[request] {
				done.writes[p] = append(done.writes[p], write{request, n + 1})
			}
		}
		t.Logf("%s took %d writes of %d kinds", p.name, len(done.writes[p]), len(counts))
	}, func(p phase, found outcome) {
		done.outcomes[p] = found
		expectRight(t, p, found)
	})
	// Each fate takes its forms in turn, and has at most three.
	if spoiled[dropped] < 3 || spoiled[unanswered] < 3 {
		t.Errorf("too few requests were spoiled: %v", spoiled)
	}
	return done
}

// expectRight checks what needs no other run to compare with.
func expectRight(t testing.TB, p phase, found outcome) {
	for name, texts := range found {
		all := strings.Join(texts, " ")
		wrong := len(texts) > 0 && (p.version == 0 || name == "tools without a gate")
		if strings.HasPrefix(name, "prompt") {
			wrong = strings.Contains(all, fmt.Sprint("v", 3-p.version)) ||
				!strings.Contains(all, fmt.Sprint("system-v", p.version)) || strings.Contains(all, "learned-v2") != (p.version == 2)
		}
		if wrong {
			t.Errorf("after the %s, %s: %q", p.name, name, texts)
		}
	}
}

// failure is how an apply ends at one write.
type failure struct {
	name string
	fate fate
	// lasting drops every later request too. forgetful also loses all that the apply added to the state.
	lasting, forgetful bool
}

// A kill is the last, since it cannot be tried on a create: no provider finds an object that the state never had.
var failures = []failure{
	{name: "a drop", fate: dropped},
	{name: "an outage", fate: unanswered, lasting: true},
	{name: "a kill", fate: unanswered, lasting: true, forgetful: true},
}

// testFailedWrites ends an apply at a write, and checks that one more leaves what the reference did.
// Each step tries one write of each phase. Steps beyond a phase's writes try them again, with the next failure.
// LETTA_TEST_EVERY_WRITE=1 takes as many steps as it needs to try each failure at each write.
func testFailedWrites(t *testing.T, newWorld func(*testing.T) *world, reference run) {
	seed, steps := acctest.SeedAndSteps(t, 1)
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	for _, p := range phases {
		writes := reference.writes[p]
		random.Shuffle(len(writes), func(i, j int) { writes[i], writes[j] = writes[j], writes[i] })
		// Each kind of request has its turn before any has a second.
		slices.SortStableFunc(writes, func(a, b write) int { return cmp.Compare(a.nth, b.nth) })
		if os.Getenv("LETTA_TEST_EVERY_WRITE") != "" {
			steps = max(steps, len(writes)*len(failures))
		}
	}
	for step := range steps {
		for attempt := 1; ; attempt++ {
			var missed []string
			t.Run(fmt.Sprint("step ", step), func(t *testing.T) { missed = failOneWriteOfEachPhase(t, newWorld(t), reference, seed, step) })
			if len(missed) == 0 {
				break
			}
			if attempt == maxAttempts {
				t.Fatalf("in %d attempts at step %d, a fault never fired: %q", attempt, step, missed)
			}
		}
	}
}

// maxAttempts allows for writes of the reference that another run lacks: a bad network adds some, and those that
// run at once are joined.
const maxAttempts = 3

// failOneWriteOfEachPhase gives the faults that never fired, and takes their writes out of the reference.
func failOneWriteOfEachPhase(t *testing.T, w *world, reference run, seed, step int) (missed []string) {
	w.Settings += "\nmax_retries = 0"
	tried := ""
	w.live(func(p phase) {
		writes, possible := reference.writes[p], failures
		if p.version == 1 {
			possible = failures[:len(failures)-1]
		}
		turn, lap := step%len(writes), step/len(writes)
		at, how := writes[turn], possible[(seed+turn+lap)%len(possible)]
		tried = fmt.Sprintf("%s at %s number %d, with seed %d", how.name, at.request, at.nth, seed)
		t.Logf("%s: %s", p.name, tried)
		if came := w.failAt(p, at, how); came < at.nth {
			missed = append(missed, fmt.Sprintf("%s: %s, which came %d times", p.name, tried, came))
			reference.writes[p] = slices.DeleteFunc(writes, func(other write) bool { return other.request == at.request && other.nth > came })
		}
		if open := w.ungated(); len(open) > 0 {
			t.Errorf("%s, after %s: %q can be called without approval", p.name, tried, open)
		}
		w.Expect(0, p.command()...)
	}, func(p phase, found outcome) {
		if diff := gocmp.Diff(reference.outcomes[p], found); diff != "" {
			t.Fatalf("%s (-on a bad network +after %s):\n%s", p.name, tried, diff)
		}
	})
	return missed
}

// failAt gives how often the kind of write came, up to the one that is to fail.
func (w *world) failAt(p phase, at write, how failure) int {
	w.T.Helper()
	if how.forgetful {
		defer w.WriteFile("terraform.tfstate", w.ReadFile("terraform.tfstate"))
	}
	seen := 0
	w.intercept(func(request string, _ bool) fate {
		if seen >= at.nth && how.lasting {
			return dropped
		}
		if request == at.request {
			if seen++; seen == at.nth {
				return how.fate
			}
		}
		return passed
	})
	out, _ := w.Run(p.command()...)
	w.intercept(nil)
	out.Lacks("Plugin did not respond", "Provider produced", "Provider returned")
	return seen
}
