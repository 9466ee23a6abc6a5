package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

func TestACanaryAndItsPromotion(t *testing.T) {
	server := newServer()
	early, late, staff := server.add("early", 7, "system=Old."), server.add("late", 61, "system=Old."), server.add("staff", 99, "system=Old.")
	outsider := server.add("outsider", 0, "system=Own.")
	staff.Tags, outsider.Tags, outsider.Ungated, late.Ungated = []string{"customer", "staff"}, []string{"customer", "apart"}, true, true
	old, canary := customers(100, "system=Old."), customers(61, "system=New.", "tool.a", "gate.a")
	canary.CanaryTags = []string{"staff"}

	planned := server.survey(t, changing(old, canary))
	same(t, "the order", planned.Names(), "staff", "early", "late")
	if planned.Behind != 1 || planned.Fields["system"] != 2 || planned.Fields["gate"] != 3 || planned.Fields[PartApproval] != 1 {
		t.Errorf("planned %+v", planned)
	}
	survey := server.apply(t, changing(old, canary))
	same(t, "the canaries", survey.CanaryIDs, staff.ID, early.ID)
	has(t, staff, "system=New.", "tool.a", "gate.a")
	has(t, late, "system=Old.", "gate.a")
	if survey.Behind != 1 || late.Ungated || !outsider.Ungated || server.finishes != 1 {
		t.Errorf("behind %d, %d waits, ungated: %t and %t", survey.Behind, server.finishes, late.Ungated, outsider.Ungated)
	}

	survey = server.apply(t, changing(canary, customers(100, "system=New.", "tool.a", "gate.a")))
	same(t, "the promotion", server.writes, "late")
	has(t, outsider, "system=Own.")
	if survey.Behind != 0 || len(survey.CanaryIDs) > 0 || len(server.words) > 0 {
		t.Errorf("behind %d, canaries %q, record %q", survey.Behind, survey.CanaryIDs, server.words)
	}
}

func TestOnlyWhatThePlanShowedIsWritten(t *testing.T) {
	server := newServer()
	shown, unseen := server.add("shown", 1, "model=hot", "system=Old."), server.add("unseen", 2, "model=hot", "system=New.")
	change := changing(customers(100, "model=cool", "system=Old."), customers(100, "model=cool", "system=New."))
	change.Drift = Drift{"model": {shown.ID}}
	if got := server.survey(t, change).Changing[1].Parts; !slices.Equal(got, []Part{PartRecompile}) {
		t.Errorf("a prompt that looks right is due %q", got)
	}
	if _, err := new(Run).RollOut(t.Context(), server, change); err != nil {
		t.Fatal(err)
	}
	has(t, shown, "model=cool", "system=New.")
	has(t, unseen, "model=hot", "system=New.")
}

func TestOnlyWhatTheFleetGaveIsTaken(t *testing.T) {
	server := newServer()
	owner, other := server.add("owner", 1, "tool.a"), server.add("other", 70)
	with, canary := customers(100, "tool.a", "tool.b"), customers(10)
	server.apply(t, changing(Spec{}, with))
	born := server.add("born", 2, "tool.a", "tool.b")
	if keeping := server.survey(t, changing(with, canary)).Keeping; len(keeping) != 1 || keeping["tool.a"] != 1 {
		t.Errorf("keeping %v", keeping)
	}
	server.apply(t, changing(with, canary))
	has(t, other, "tool.a", "tool.b")
	server.apply(t, changing(canary, customers(100)))
	has(t, owner, "tool.a")
	has(t, born)
	has(t, other)
	same(t, "the record", server.words)
}

func TestASuccessorIsOwnedAsItsPredecessorWas(t *testing.T) {
	server := newServer()
	owner, other := server.add("owner", 1, "tool.old"), server.add("other", 70)
	old, next := customers(100, "tool.old"), customers(10, "tool.new")
	server.apply(t, changing(Spec{}, old))
	owner.Has, other.Has = map[Part]string{"tool.new": ""}, map[Part]string{"tool.new": ""}
	change := changing(old, next)
	change.Successors = []Part{"tool.new"}
	server.apply(t, change)
	server.apply(t, Withdrawal(next))
	has(t, owner, "tool.new")
	has(t, other)
}

func TestANewFleetTakesNothingOnANoteThatItFinds(t *testing.T) {
	server := newServer()
	member := server.add("member", 1)
	server.refuses = func(id string, _ Step) bool { return id != member.ID }
	failing := server.add("failing", 2)
	if _, err := server.try(t, changing(Spec{}, customers(100, "tool.theirs"))); err == nil {
		t.Fatal("the first fleet did not fail")
	}
	server.refuses = nil
	server.apply(t, changing(Spec{}, customers(100, "tool.ours")))
	has(t, member, "tool.theirs", "tool.ours")
	has(t, failing, "tool.ours")
}

func TestARenamedFleetTakesNothingThatItsSuccessorGives(t *testing.T) {
	for _, order := range []string{"create first", "destroy first", "claimed first"} {
		old := newServer()
		owner, late := old.add("owner", 1, "tool.a"), old.add("late", 90)
		before, after := customers(100, "tool.a", "tool.dropped"), customers(10, "tool.a")
		old.apply(t, changing(Spec{}, before))

		var run Run
		renamed := &memoryServer{population: old.population}
		steps := []func() (*Survey, error){
			func() (*Survey, error) { return run.RollOut(t.Context(), old, Withdrawal(before)) },
			func() (*Survey, error) { return run.RollOut(t.Context(), renamed, changing(Spec{}, after)) },
		}
		switch order {
		case "create first":
			slices.Reverse(steps)
		case "claimed first":
			late.Claimed = []Part{"tool.a"}
		}
		for _, step := range steps {
			if _, err := step(); err != nil {
				t.Fatal(err)
			}
		}
		has(t, owner, "tool.a")
		has(t, late, "tool.a")
		late.Claimed = nil
		renamed.apply(t, Withdrawal(after))
		has(t, owner, "tool.a")
		has(t, late)
	}
}

// dieAfter fails every update after the first few, and so leaves the record as a kill would.
func dieAfter(server *memoryServer, updates int32) {
	var count atomic.Int32
	server.beforeUpdate = func(string) error {
		if count.Add(1) > updates {
			return errRefused
		}
		return nil
	}
}

func TestARollbackReachesWhoeverHasTheEdit(t *testing.T) {
	good, bad := []string{"system=Good.", "tool.kept"}, []string{"system=Bad.", "tool.new"}
	for name, state := range map[string][]string{"edited and widened at once": good, "widened after a canary": bad} {
		server := newServer()
		server.apply(t, changing(Spec{}, customers(9, good...)))
		for i := range 40 {
			server.add(fmt.Sprint("member", i), int64(2*i), good...)
		}
		server.apply(t, changing(customers(9, good...), customers(9, state...)))
		dieAfter(server, 20)
		if _, err := server.try(t, changing(customers(9, state...), customers(100, bad...))); err == nil {
			t.Fatalf("%s: nothing failed", name)
		}
		server.beforeUpdate = nil

		// Another edit is a canary like any other.
		if got := len(server.survey(t, changing(customers(9, state...), customers(9, "system=Third.", "tool.new"))).Changing); got != 5 {
			t.Errorf("%s: a third prompt would change %d members", name, got)
		}
		server.apply(t, changing(customers(9, state...), customers(9, good...)))
		for _, member := range server.agents {
			has(t, member, good...)
		}
	}
}

func TestACanaryWithoutARecordIsNotTakenForSettled(t *testing.T) {
	server := newServer()
	server.add("early", 1, "system=Trial.")
	late := server.add("late", 50, "system=Good.")
	trial, second := customers(10, "system=Trial."), customers(10, "system=Second.")
	server.apply(t, changing(trial, trial))
	same(t, "writes", server.writes)
	server.apply(t, changing(trial, second))
	server.apply(t, changing(second, trial))
	has(t, late, "system=Good.")
}

func TestMembershipIsDecidedAtTheWrite(t *testing.T) {
	server := newServer()
	leaving, deleted := server.add("leaving", 1, "system=Own."), server.add("deleted", 2)
	var born *Member
	server.beforeUpdate = func(id string) error {
		server.mu.Lock()
		defer server.mu.Unlock()
		if born == nil {
			leaving.Tags, server.agents = nil, slices.DeleteFunc(server.agents, func(agent *Member) bool { return agent == deleted })
			born = server.add("born", 3, "system=Old.")
		}
		return nil
	}
	server.apply(t, changing(customers(100), customers(100, "system=New.")))
	has(t, leaving, "system=Own.")
	has(t, born, "system=New.")
}

func TestAMemberThatFailsKeepsItsGates(t *testing.T) {
	server := newServer()
	good, failing := server.add("good", 1), server.add("failing", 2)
	failing.Ungated = true
	server.refuses = func(id string, step Step) bool { return id == failing.ID && step.Give["system"] != "" }
	_, err := server.try(t, changing(customers(100), customers(100, "system=New.", "gate.a")))
	outcome, _ := errors.AsType[*Error](err)
	if outcome == nil || outcome.Changed != 1 || outcome.Left != 1 || !errors.Is(outcome.Failures[0].Err, errRefused) || !outcome.Drift.has(failing.ID, "system") {
		t.Fatalf("got %+v", outcome)
	}
	has(t, good, "system=New.", "gate.a")
	if has(t, failing, "gate.a"); failing.Ungated {
		t.Error("the gate is open")
	}
}

func TestAnInterruptedRolloutSaysWhatIsLeft(t *testing.T) {
	server := newServer()
	for i := range batchSize + 50 {
		server.add(fmt.Sprint("member", i), 1)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	server.beforeUpdate = func(string) error {
		interrupt()
		return nil
	}
	fleet := customers(100, "system=New.")
	_, err := new(Run).RollOut(ctx, server, changing(customers(100), fleet))
	outcome, _ := errors.AsType[*Error](err)
	if outcome == nil || !errors.Is(outcome.Stopped, context.Canceled) || outcome.Changed > membersAtOnce || outcome.Changed+outcome.Left != len(server.agents) {
		t.Fatalf("got %+v", outcome)
	}

	// The next apply has no refresh.
	rest := changing(fleet, fleet)
	rest.Drift, server.beforeUpdate = outcome.Drift, nil
	if _, err := new(Run).RollOut(t.Context(), server, rest); err != nil || len(server.writes) != len(server.agents) {
		t.Fatalf("%d writes, %v", len(server.writes), err)
	}
}

func TestAChangeThatKeepsBeingUndoneFails(t *testing.T) {
	server := newServer()
	server.add("member", 1)
	undoing := &undoingServer{server}
	_, err := new(Run).RollOut(t.Context(), undoing, changing(Spec{}, customers(100, "model=new")))
	if outcome, _ := errors.AsType[*Error](err); outcome == nil || !errors.Is(outcome.Failures[0].Err, errUndone) || len(server.writes) != maxRounds {
		t.Fatalf("%d writes, %v", len(server.writes), err)
	}
}

type undoingServer struct{ *memoryServer }

func (s *undoingServer) Finish(context.Context) error {
	clear(s.agents[0].Has)
	return nil
}

func TestSecrets(t *testing.T) {
	server := newServer()
	early, late := server.add("early", 1), server.add("late", 50)
	known := func(percent int64, value string) Spec { return customers(percent, "secret.KEY="+value) }
	stored := func(percent int64) Spec {
		spec := customers(percent)
		spec.Parts["secret.KEY"] = Want{Unknown: true, Added: true, Secret: true, Personal: true}
		return spec
	}
	server.apply(t, protected(Spec{}, known(100, "first")))

	// Without WritesSecrets, only a member that lacks the key gets it.
	born := server.add("born", 60)
	server.apply(t, protected(stored(100), known(100, "second")))
	same(t, "writes", server.writes, "born")

	rotation := protected(stored(100), known(10, "third"))
	rotation.WritesSecrets = true
	server.apply(t, rotation)
	has(t, early, "secret.KEY=third")
	has(t, late, "secret.KEY=first")
	if behind, record := server.survey(t, Refresh(stored(10))).Behind, strings.Join(server.words, " "); behind != 2 || record != "edit:secret.KEY:unknown" {
		t.Errorf("behind: %d, record: %s", behind, record)
	}
	server.apply(t, protected(stored(10), known(100, "third")))
	has(t, late, "secret.KEY=third")
	has(t, born, "secret.KEY=third")
}

func TestASlimMemberIsSurveyedAlike(t *testing.T) {
	long := strings.Repeat("x", 1000)
	fleet := withUser(customers(100, "system="+long+"{{user}}", "tool.a"))
	for text, want := range map[string][]Part{long + "ann": nil, long + "bob": {"system"}} {
		slim := newServer().add("ann", 1, "system="+text, "tool.a", "persona="+long).Slim(fleet, Record{})
		same(t, "due", newPass(Refresh(fleet), Record{}, &Run{}).due(slim).Parts(), want...)
		if size := len(fmt.Sprint(slim.Has)); size > 100 {
			t.Errorf("it has %d bytes", size)
		}
	}
}

func TestARecordSurvivesAnyPartsName(t *testing.T) {
	const part = "metadata.a b,c:d%"
	record := ParseRecord(Record{
		Added: []Part{part}, Edits: map[Part]string{part: wasAbsent}, Own: map[Part]map[string]bool{part: {"k1": true}, "tool.a": {"k1": true}},
	}.Words())
	if !slices.Equal(record.Added, []Part{part}) || record.Edits[part] != wasAbsent || !record.Own[part]["k1"] || !record.Own["tool.a"]["k1"] || len(record.Words()) != 3 {
		t.Fatalf("got %+v", record)
	}
}
