package rollout

import (
	"iter"
	"slices"
)

// MaxCanaryIDs is how many canaries a survey names.
const MaxCanaryIDs = 20

// Survey is where a fleet stands, and how far a change would reach.
type Survey struct {
	// Members has their names, by ID.
	Members map[string]string
	// Changing has the agents that would change, in the order of the rollout. Fields counts them by what would.
	Changing []Due
	Fields   map[string]int
	Drift    Drift
	// Behind counts the members that would still wait outside the canary.
	Behind int
	// CanaryIDs has the first few members that a canary reaches. It is empty for a rollout to everyone.
	CanaryIDs []string
	// LeftAlone names, for each placeholder, the members whose metadata lacks it.
	LeftAlone map[string][]string
	// Refused has the members that cannot take their change as they are now.
	Refused []Failure
	// Erasure is set if a protected rollout would refuse to begin.
	Erasure *ErasureError
	// Keeping counts, for each retired part, the members that keep it because they had it before the fleet did.
	Keeping map[Part]int
	// HeldOutside counts, for each part that the fleet adds or has added, its holders outside the canary.
	HeldOutside map[Part]int

	// The rest is for the record.

	// owners has the members that had a part before the fleet, and handedOver those that keep one for another fleet.
	owners     map[Part][]string
	handedOver map[*heir]map[Part][]string
	// unreachedBefore counts the members outside From's canary, and unlikeFrom those of them that lack From's value.
	unreachedBefore int
	unlikeFrom      map[Part]int
	// awaited has the parts in which a member is behind, and stillHeld the retired parts that are yet to be taken.
	awaited, stillHeld map[Part]bool
}

// Due is an agent that a rollout changes.
type Due struct {
	ID, Name string
	Parts    []Part
	first    bool
}

// Failure is one member that a rollout cannot change.
type Failure struct {
	ID, Name string
	Err      error
}

// Survey reads every agent, and writes nothing.
func (c Change) Survey(record Record, agents iter.Seq2[Member, error]) (*Survey, error) {
	return newPass(c, record, &Run{}).survey(agents, true)
}

// survey compares the members' personal texts only the first time, before the rollout has changed any.
func (p *pass) survey(agents iter.Seq2[Member, error], first bool) (*Survey, error) {
	s := &Survey{
		Members: map[string]string{}, Fields: map[string]int{}, Drift: Drift{}, LeftAlone: map[string][]string{},
		Keeping: map[Part]int{}, HeldOutside: map[Part]int{}, owners: map[Part][]string{}, handedOver: map[*heir]map[Part][]string{},
		unlikeFrom: map[Part]int{}, awaited: map[Part]bool{}, stillHeld: map[Part]bool{},
	}
	var tagged, picked []string
	for agent, err := range agents {
		if err != nil {
			return nil, err
		}
		step := p.due(agent)
		s.countStep(p, agent, step)
		if !p.To.Matches(agent.Tags) {
			continue
		}
		s.countMember(p, agent, step)
		s.countHoldings(p, agent)
		switch canary := p.To.Percent < Everyone && p.To.Reaches(agent); {
		case len(p.missingKeys(agent)) > 0:
			continue
		case canary && p.To.goesFirst(agent):
			tagged = append(tagged, agent.ID)
		case canary:
			picked = append(picked, agent.ID)
		}
		if first {
			p.notePersonal(agent)
		}
	}
	s.CanaryIDs = slices.Concat(tagged, picked)[:min(MaxCanaryIDs, len(tagged)+len(picked))]
	s.Changing = slices.Concat(
		slices.DeleteFunc(slices.Clone(s.Changing), func(due Due) bool { return !due.first }),
		slices.DeleteFunc(s.Changing, func(due Due) bool { return due.first }))
	s.Erasure = p.erasure(s.Drift)
	return s, nil
}

func (s *Survey) countStep(p *pass, agent Member, step Step) {
	parts := step.Parts()
	if p.To.Reaches(agent) && len(p.missingKeys(agent)) == 0 {
		parts = append(parts, p.Undecided...)
	}
	if len(parts) == 0 {
		return
	}
	s.Changing = append(s.Changing, Due{ID: agent.ID, Name: agent.Name, Parts: parts, first: p.To.goesFirst(agent)})
	s.Drift.add(agent.ID, parts)
	counted := map[string]bool{}
	for _, part := range parts {
		if !counted[Field(part)] {
			counted[Field(part)] = true
			s.Fields[Field(part)]++
		}
	}
	if agent.Check == nil {
		return
	}
	if err := agent.Check(step); err != nil {
		s.Refused = append(s.Refused, Failure{ID: agent.ID, Name: agent.Name, Err: err})
	}
}

// countMember counts what the member still lacks after its step.
func (s *Survey) countMember(p *pass, member Member, step Step) {
	s.Members[member.ID] = member.Name
	due := step.Parts()
	left := p.differences(member).only(func(part Part) bool { return !slices.Contains(due, part) })
	for _, part := range left.Take {
		s.stillHeld[part] = true
	}
	missing := p.missingKeys(member)
	for _, key := range missing {
		s.LeftAlone[key] = append(s.LeftAlone[key], member.Name)
	}
	if len(missing) > 0 || p.To.Reaches(member) {
		return
	}
	if !left.Empty() || len(p.Undecided) > 0 || p.awaitsSecret() {
		s.Behind++
	}
	for _, part := range left.Parts() {
		s.awaited[part] = true
	}
}

// countHoldings counts where the member's parts have come from.
func (s *Survey) countHoldings(p *pass, member Member) {
	for _, part := range p.hadBefore(member) {
		s.owners[part] = append(s.owners[part], memberKey(member.ID))
	}
	for _, part := range p.retired {
		switch heir := p.run.heirOf(member, part); {
		case !member.holds(part):
		case p.record.owns(member, part):
			s.Keeping[part]++
		case heir != nil:
			if s.handedOver[heir] == nil {
				s.handedOver[heir] = map[Part][]string{}
			}
			s.handedOver[heir][part] = append(s.handedOver[heir][part], memberKey(member.ID))
		case slices.Contains(member.Claimed, part):
			p.run.noteReleased(member.ID, []Part{part})
		}
	}
	if !p.To.Reaches(member) {
		for part := range member.Has {
			if p.To.Parts[part].Added || slices.Contains(p.retired, part) {
				s.HeldOutside[part]++
			}
		}
	}
	if p.From.Matches(member.Tags) && !p.From.Reaches(member) {
		s.unreachedBefore++
		for part, want := range p.From.Parts {
			if !member.holdsValue(part, p.From.valueFor(member, want)) {
				s.unlikeFrom[part]++
			}
		}
	}
}

// Names gives the names of the agents that would change.
func (s *Survey) Names() []string {
	names := make([]string, len(s.Changing))
	for i, due := range s.Changing {
		names[i] = due.Name
	}
	return names
}
