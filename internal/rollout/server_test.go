package rollout

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"terraform-provider-letta/internal/api"
)

var errRefused = errors.New("refused")

// memoryServer holds agents and one fleet's record. Fleets that share agents share a population.
type memoryServer struct {
	*population
	words []string
}

type population struct {
	mu     sync.Mutex
	agents []*Member
	// writes names the agent of each write, in order.
	writes []string
	// beforeUpdate runs before an agent is read, and can fail the update. refuses fails a step that has been decided.
	beforeUpdate func(id string) error
	refuses      func(id string, step Step) bool
	finishes     int
}

func newServer() *memoryServer {
	return &memoryServer{population: &population{}}
}

// add makes a customer at a percentile. Each of has is PART or PART=VALUE.
func (p *population) add(name string, atPercentile int64, has ...string) *Member {
	id := name
	for i := 0; percentile(id) != atPercentile; i++ {
		id = fmt.Sprint(name, "-", i)
	}
	agent := &Member{ID: id, Name: name, Tags: []string{"customer"}, Has: map[Part]string{}, Metadata: map[string]string{"user": name}}
	for _, entry := range has {
		part, value, _ := strings.Cut(entry, "=")
		agent.Has[part] = value
	}
	p.agents = append(p.agents, agent)
	return agent
}

func (p *population) read(id string) (Member, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.agents, func(agent *Member) bool { return agent.ID == id })
	if i < 0 {
		return Member{}, false
	}
	agent := *p.agents[i]
	agent.Has = maps.Clone(agent.Has)
	return agent, true
}

func (p *population) Agents(context.Context) iter.Seq2[Member, error] {
	return func(yield func(Member, error) bool) {
		for _, agent := range slices.Clone(p.agents) {
			if listed, _ := p.read(agent.ID); !yield(listed, nil) {
				return
			}
		}
	}
}

func (p *population) Update(_ context.Context, id string, decide func(Member) (Step, error)) error {
	if p.beforeUpdate != nil {
		if err := p.beforeUpdate(id); err != nil {
			return err
		}
	}
	read, found := p.read(id)
	if !found {
		return api.ErrNotFound
	}
	step, err := decide(read)
	if err != nil || step.Empty() {
		return err
	}
	if p.refuses != nil && p.refuses(id, step) {
		return errRefused
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, agent := range p.agents {
		if agent.ID == id {
			maps.Copy(agent.Has, step.Give)
			maps.DeleteFunc(agent.Has, func(part Part, _ string) bool { return slices.Contains(step.Take, part) })
			agent.Ungated, agent.Stale = agent.Ungated && !step.Gate, false
			p.writes = append(p.writes, agent.Name)
		}
	}
	return nil
}

func (p *population) BeginBatch(context.Context, []Due) error { return nil }
func (p *population) EndBatch(context.Context) error          { return nil }

func (p *population) Finish(context.Context) error {
	p.finishes++
	return nil
}

func (s *memoryServer) Record(context.Context) (Record, error) { return ParseRecord(s.words), nil }

func (s *memoryServer) SaveRecord(_ context.Context, record Record) error {
	s.words = record.Words()
	return nil
}

func (s *memoryServer) Commit(ctx context.Context, record Record) error {
	return s.SaveRecord(ctx, record)
}

// customers gives a spec. Each of parts is PART or PART=VALUE, and its field decides how it behaves.
func customers(percent int64, parts ...string) Spec {
	spec := Spec{Selection: Selection{MatchTags: []string{"customer"}, ExcludeTags: []string{"apart"}, Percent: percent}, Parts: map[Part]Want{}}
	for _, entry := range parts {
		part, value, _ := strings.Cut(entry, "=")
		field := Field(part)
		text := field == "system" || field == "persona"
		spec.Parts[part] = Want{
			Value: value, Template: text, Personal: text || field == "secret", Gate: field == "gate", Secret: field == "secret",
			Added: field == "tool" || field == "gate" || field == "secret",
		}
	}
	return spec
}

func changing(from, to Spec) Change {
	return Change{Change: api.Change[Spec]{From: from, To: to}}
}

func protected(from, to Spec) Change {
	change := changing(from, to)
	change.Protected = true
	return change
}

func (s *memoryServer) survey(t *testing.T, change Change) *Survey {
	t.Helper()
	survey, err := change.Survey(ParseRecord(s.words), s.Agents(t.Context()))
	if err != nil {
		t.Fatal(err)
	}
	return survey
}

// try refreshes first, as a plan does.
func (s *memoryServer) try(t *testing.T, change Change) (*Survey, error) {
	t.Helper()
	s.writes = nil
	if !change.isNew() {
		change.Drift = s.survey(t, Refresh(change.From)).Drift
	}
	return new(Run).RollOut(t.Context(), s, change)
}

func (s *memoryServer) apply(t *testing.T, change Change) *Survey {
	t.Helper()
	survey, err := s.try(t, change)
	if err != nil {
		t.Fatal(err)
	}
	if left := s.survey(t, Refresh(change.To)).Names(); len(left) > 0 {
		t.Fatalf("the next plan changes %q", left)
	}
	return survey
}

// has compares all that an agent has.
func has(t *testing.T, agent *Member, want ...string) {
	t.Helper()
	var got []string
	for part, value := range agent.Has {
		got = append(got, strings.TrimSuffix(part+"="+value, "="))
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("%s has %q, want %q", agent.Name, got, want)
	}
}

func same[T comparable](t *testing.T, what string, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
