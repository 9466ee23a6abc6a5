package migrate

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"
)

// agentsPerNote keeps a note that holds for a whole fleet short.
const agentsPerNote = 5

// kind is something that is counted.
type kind int

const (
	agents kind = iota
	blocks
	passages
	documents
	messages
	secrets
	kinds
)

var kindNames = [kinds]string{"Agents", "Blocks", "Passages", "Documents", "Messages", "Secrets"}

type count struct{ found, arrived int }

// outcome is what a run did for one agent. None of its sentences has learned text or a secret's value.
type outcome struct {
	counts [kinds]count
	// written counts files, secrets and changes of settings.
	created, written int
	// A fault fails the run. After a conflict, the new agent has both texts.
	faults, conflicts, notes []string
}

func (o *outcome) note(format string, values ...any) {
	o.notes = append(o.notes, fmt.Sprintf(format, values...))
}

func (o *outcome) status(dryRun bool) string {
	verb := map[bool]string{false: "is", true: "would be"}[dryRun]
	switch {
	case len(o.faults) > 0:
		return "has failed"
	case o.created > 0:
		return verb + " created and filled"
	case o.written > 0:
		return verb + " brought up to date"
	}
	return "has nothing new"
}

// remarks has the agents that each sentence is about.
type remarks map[string][]string

func (r *remarks) add(agent string, sentences ...string) {
	if *r == nil {
		*r = remarks{}
	}
	for _, sentence := range sentences {
		(*r)[sentence] = append((*r)[sentence], agent)
	}
}

func (r remarks) print(to io.Writer, title string, maxAgents int) {
	if len(r) > 0 {
		fmt.Fprintf(to, "\n%s\n", title)
	}
	for _, sentence := range slices.Sorted(maps.Keys(r)) {
		fmt.Fprintf(to, "  - %s\n", printable(sentence))
		about := slices.Compact(slices.Sorted(slices.Values(r[sentence])))
		if len(about) > maxAgents {
			about = append(about[:maxAgents], fmt.Sprintf("and %d more", len(about)-maxAgents))
		}
		fmt.Fprintf(to, "      %s\n", strings.Join(about, "\n      "))
	}
}

// printable keeps a server's text from steering the terminal.
func printable(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }), " ")
}

// report is what a run tells at its end.
type report struct {
	dryRun                   bool
	counts                   [kinds]count
	created, written         int
	faults, conflicts, notes remarks
}

func (r *report) add(agent string, o outcome) {
	for of, c := range o.counts {
		r.counts[of].found += c.found
		r.counts[of].arrived += c.arrived
	}
	r.created, r.written = r.created+o.created, r.written+o.written
	r.faults.add(agent, o.faults...)
	r.conflicts.add(agent, o.conflicts...)
	r.notes.add(agent, o.notes...)
}

// complete reports whether all that was found has arrived. In a dry run, it reports that nothing stands in the way.
func (r *report) complete() bool {
	return len(r.faults) == 0 && (r.dryRun || !slices.ContainsFunc(r.counts[:], func(c count) bool { return c.found != c.arrived }))
}

func (r *report) print(to io.Writer) {
	r.notes.print(to, "Notes:", agentsPerNote)
	r.conflicts.print(to, "Conflicts:", math.MaxInt)
	r.faults.print(to, "Failures:", math.MaxInt)
	row := func(name string, found, arrived any) {
		if fmt.Fprintf(to, "\n%-9s %9v", name, found); !r.dryRun {
			fmt.Fprintf(to, " %9v", arrived)
		}
	}
	row("", "Found", "Arrived")
	for of, c := range r.counts {
		row(kindNames[of], c.found, c.arrived)
	}
	if r.dryRun {
		fmt.Fprintf(to, "\n\nThis was a dry run. Agents to create: %d. Files, secrets and settings to write: %d.\n", r.created, r.written)
		return
	}
	fmt.Fprintf(to, "\n\nAgents created: %d. Files, secrets and settings written: %d.\n", r.created, r.written)
}
