package rollout

import (
	"maps"
	"slices"
	"strings"

	"terraform-provider-letta/internal/api"
)

// Part names one thing in which a member can be out of date. It is a field, followed by a dot or a slash
// and a key if the field has several, as in "tool_ids.tool-5b1e...".
type Part = string

// Field gives a part without its key.
func Field(part Part) string {
	if i := strings.IndexAny(part, "./"); i >= 0 {
		return part[:i]
	}
	return part
}

// Want is the value that members should have for one part, and how that part behaves.
type Want struct {
	Value string
	// Unknown says that the caller does not have the value. Only a member that lacks the part then differs.
	Unknown bool
	// Added marks a part that stands beside the member's own, such as a tool. The fleet takes it back when it
	// leaves the spec. Members keep the value of any other part.
	Added bool
	// Personal marks a part in which each member may hold something of its own, which a first rollout would erase.
	Personal bool
	// Initial is set for a text that members have owned so far. Any other text in a member has been learned.
	Initial *string
	// Template marks a text in the prompt, whose placeholders are filled for each member.
	Template bool
	// Gate marks an approval rule. Every member gets it, whatever the percentage.
	Gate bool
	// Secret marks a value of which nothing may be recorded.
	Secret bool
}

// Spec is what a fleet's members should have. All else is left to each member.
type Spec struct {
	Selection
	Parts map[Part]Want
	// Placeholders has the keys of each member's metadata that fill {{KEY}} in a template.
	Placeholders []string
	// Tolerated has added parts that the fleet neither gives nor takes back.
	Tolerated []Part
}

func (s Spec) added() (parts []Part) {
	for _, part := range slices.Sorted(maps.Keys(s.Parts)) {
		if s.Parts[part].Added {
			parts = append(parts, part)
		}
	}
	return parts
}

// valueFor gives the value that one member should have.
func (s Spec) valueFor(member Member, want Want) string {
	if !want.Template {
		return want.Value
	}
	return fill(want.Value, s.Placeholders, member.Metadata)
}

// Member is an agent as a rollout sees it. Its tags decide whether it is a member indeed.
type Member struct {
	ID, Name string
	Tags     []string
	Metadata map[string]string
	Has      map[Part]string
	// Through names, for a part that the agent has only by way of another part, that other part.
	Through map[Part]Part
	// Claimed has the parts that something else in this run has given the agent. The fleet does not take them.
	Claimed []Part
	// Ungated says that the agent lacks the approval rule of a tool that asks for one.
	Ungated bool
	// Stale says that the agent's prompt may be older than what it is made from.
	Stale bool
	// Check, if set, says why the agent cannot take a step.
	Check func(Step) error
}

// Slim gives a member that is cheap to keep, for another survey of a fleet with the same parts.
// That survey cannot tell what a first rollout would erase.
func (m Member) Slim(fleet Spec, record Record) Member {
	slim := m
	slim.Has, slim.Metadata, slim.Through, slim.Check = map[Part]string{}, map[string]string{}, map[Part]Part{}, nil
	for _, part := range slices.AppendSeq(slices.Clone(record.Added), maps.Keys(fleet.Parts)) {
		if value, held := m.Has[part]; held {
			slim.Has[part] = SlimValue(value)
		}
		if through, found := m.Through[part]; found {
			slim.Through[part] = through
		}
	}
	for _, key := range api.Without(fleet.Placeholders, missingKeys(fleet.Placeholders, m.Metadata)) {
		slim.Metadata[key] = m.Metadata[key]
	}
	return slim
}

// SlimValue gives a value as a slim member has it: a long one as its digest.
func SlimValue(value string) string {
	if len(value) > 64 {
		return digest(value)
	}
	return value
}

func (m Member) holds(part Part) bool {
	_, held := m.Has[part]
	return held
}

func (m Member) holdsValue(part Part, value string) bool {
	has, held := m.Has[part]
	return held && (has == value || has == SlimValue(value))
}

// Step is what a rollout does to one member.
type Step struct {
	Give map[Part]string
	Take []Part
	// Gate restores the approval rules that the member's tools ask for, and Recompile rebuilds its prompt.
	Gate, Recompile bool
}

// These stand for a step's Gate and Recompile in a report.
const (
	PartApproval  Part = "approval"
	PartRecompile Part = "recompile"
)

// Parts gives all that the step concerns, in order.
func (s Step) Parts() []Part {
	parts := slices.Concat(slices.Sorted(maps.Keys(s.Give)), s.Take)
	if s.Gate {
		parts = append(parts, PartApproval)
	}
	if s.Recompile {
		parts = append(parts, PartRecompile)
	}
	return parts
}

// Empty reports whether there is nothing to do.
func (s Step) Empty() bool {
	return len(s.Give)+len(s.Take) == 0 && !s.Gate && !s.Recompile
}

// only keeps the parts to give and to take that pass the test.
func (s Step) only(keep func(Part) bool) Step {
	s.Give, s.Take = maps.Clone(s.Give), slices.DeleteFunc(slices.Clone(s.Take), func(part Part) bool { return !keep(part) })
	maps.DeleteFunc(s.Give, func(part Part, _ string) bool { return !keep(part) })
	return s
}
