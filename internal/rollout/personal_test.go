package rollout

import (
	"errors"
	"fmt"
	"testing"
)

func withUser(spec Spec) Spec {
	spec.Placeholders = []string{"user"}
	return spec
}

func TestPlaceholdersAreFilledAsPlainText(t *testing.T) {
	server := newServer()
	ann, odd, nameless := server.add("ann", 1), server.add("{{user}} $1 \\n", 2), server.add("nameless", 3, "system=Hers.")
	nameless.Metadata, nameless.Ungated = nil, true
	fleet := withUser(customers(100, "system=Help {{user}}, not {{other}}.", "tool.a", "gate.a"))
	survey := server.apply(t, changing(Spec{}, fleet))
	has(t, ann, "system=Help ann, not {{other}}.", "tool.a", "gate.a")
	has(t, odd, "system=Help {{user}} $1 \\n, not {{other}}.", "tool.a", "gate.a")
	has(t, nameless, "system=Hers.", "gate.a")
	same(t, "left alone", survey.LeftAlone["user"], "nameless")
	if nameless.Ungated || survey.Behind != 0 {
		t.Errorf("ungated: %t, behind: %d", nameless.Ungated, survey.Behind)
	}

	ann.Metadata["user"] = "Anne"
	server.apply(t, changing(fleet, fleet))
	same(t, "after a new name", server.writes, "ann")
}

func TestAFirstRolloutErasesNothingPersonal(t *testing.T) {
	for name, tt := range map[string]struct {
		// texts is by the user's name.
		texts   [][2]string
		initial *string
		owners  []string
	}{
		"one text":                     {texts: [][2]string{{"ann", "Old."}, {"bob", "Old."}}},
		"one member":                   {texts: [][2]string{{"ann", "Old."}}},
		"one differs":                  {texts: [][2]string{{"ann", "Old."}, {"bob", "His."}, {"cy", "Old."}}, owners: []string{"bob"}},
		"the others have the new text": {texts: [][2]string{{"ann", "New ann."}, {"bob", "His."}, {"cy", "New cy."}}, owners: []string{"bob"}},
		"only the names differ":        {texts: [][2]string{{"Al", "Always help Al."}, {"help", "Always help help."}, {"bob", "Always help bob."}}},
		"a name in the common text":    {texts: [][2]string{{"Old", "Old."}, {"bob", "Old."}}},
		"names without spaces":         {texts: [][2]string{{"王", "你好王先生"}, {"李", "你好李先生"}}},
		"one was left unfilled":        {texts: [][2]string{{"ann", "Hi ann."}, {"bob", "Hi {{user}}."}}},
		"another's name":               {texts: [][2]string{{"ann", "Hi ann."}, {"bob", "Hi cy."}}, owners: []string{"ann", "bob"}},
		"empty sign-ups":               {texts: [][2]string{{"ann", "Old."}, {"bob", ""}, {"cy", "Old."}}},
		"one has written":              {texts: [][2]string{{"ann", ""}, {"bob", "Learned."}}, owners: []string{"bob"}},
		"all have the initial text":    {texts: [][2]string{{"ann", "Start."}, {"bob", "New bob."}}, initial: new("Start.")},
		"all have learned the same":    {texts: [][2]string{{"ann", "Tea."}, {"bob", "Tea."}}, initial: new("Start."), owners: []string{"ann", "bob"}},
	} {
		server := newServer()
		for i, text := range tt.texts {
			server.add(text[0], int64(i), "persona="+text[1])
		}
		fleet := withUser(customers(100, "persona=New {{user}}."))
		want := fleet.Parts["persona"]
		want.Initial = tt.initial
		fleet.Parts["persona"] = want
		_, err := server.try(t, protected(withUser(customers(100)), fleet))
		var owners []string
		if erasure, refused := errors.AsType[*ErasureError](err); refused && len(server.writes) == 0 {
			owners = erasure.Owners["persona"]
		} else if err != nil {
			t.Errorf("%s: %v", name, err)
		}
		same(t, name, owners, tt.owners...)
		server.apply(t, changing(customers(100), fleet))
	}
}

func TestAMemberBeyondTheSamplesIsCompared(t *testing.T) {
	server := newServer()
	for i := range 2 * maxSamples {
		server.add(fmt.Sprint("user", i), 1, fmt.Sprintf("system=Help user%d.", i))
	}
	server.add("last", 1, "system=Help last. Likes tea.")
	survey := server.survey(t, protected(Spec{}, withUser(customers(100, "system=New {{user}}."))))
	same(t, "owners", survey.Erasure.Owners["system"], "last")
}

func TestWhatIsLearnedDuringAFirstRolloutIsKept(t *testing.T) {
	server := newServer()
	ann, bob, cy := server.add("ann", 1, "persona=Old."), server.add("bob", 50, "persona=Old."), server.add("cy", 60, "persona=Old.")
	canary, everyone := customers(10, "persona=New."), customers(100, "persona=New.")
	server.apply(t, protected(Spec{}, canary))
	bob.Has["persona"] = "Learned."
	if _, err := server.try(t, protected(canary, everyone)); !errors.As(err, new(*ErasureError)) {
		t.Fatalf("the promotion gave %v", err)
	}

	bob.Has["persona"] = "Old."
	server.beforeUpdate = func(id string) error {
		if id == bob.ID {
			bob.Has["persona"] = "Learned."
		}
		return nil
	}
	_, err := server.try(t, protected(canary, everyone))
	if outcome, _ := errors.AsType[*Error](err); outcome == nil || len(outcome.Failures) != 1 {
		t.Fatalf("got %v", err)
	}
	has(t, ann, "persona=New.")
	has(t, bob, "persona=Learned.")
	has(t, cy, "persona=New.")

	// He is now the only one left to compare.
	server.beforeUpdate = nil
	if _, err := server.try(t, protected(everyone, everyone)); !errors.As(err, new(*ErasureError)) {
		t.Fatalf("another try gave %v", err)
	}
	bob.Has["persona"] = "Old."
	server.apply(t, protected(everyone, everyone))
	same(t, "the record", server.words)
}

func TestLaterRolloutsRepairWhatDiffers(t *testing.T) {
	server := newServer()
	ann, bob := server.add("ann", 1), server.add("bob", 2)
	fleet := customers(100, "system=Ours.")
	server.apply(t, protected(Spec{}, fleet))
	ann.Has["system"], bob.Has["system"] = "Hers.", "His."
	server.apply(t, protected(fleet, fleet))
	has(t, bob, "system=Ours.")

	// For the members that new tags admit, it is the first rollout.
	for _, name := range []string{"cy", "di"} {
		server.add(name, 3, "system=Of "+name).Tags = []string{"customer", "apart"}
	}
	wider := customers(100, "system=Ours.")
	wider.ExcludeTags = nil
	same(t, "owners", server.survey(t, protected(fleet, wider)).Erasure.Owners["system"], "cy", "di")
}
