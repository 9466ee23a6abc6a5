package rollout

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// ErasureError refuses a first rollout over values that differ between members.
type ErasureError struct {
	// Owners names, for each part, members that have a value of their own.
	Owners map[Part][]string
}

func (e *ErasureError) Error() string {
	return fmt.Sprintf("the rollout would erase a value of the member's own in %s", strings.Join(slices.Sorted(maps.Keys(e.Owners)), ", "))
}

// maxSamples bounds how many members' texts are kept, to try as the template of all.
const maxSamples = 20

// commonText finds out whether members' texts differ in more than their placeholders.
type commonText struct {
	keys []string
	// templates has those that fit every text so far.
	templates []string
	samples   []sample
	// variants names the members by a digest of their text, for the report.
	variants map[string][]string
	// blanks counts the members that have no text, and erased those whose text the rollout would replace.
	blanks, erased int
}

type sample struct {
	text     string
	metadata map[string]string
}

func (c *commonText) add(member Member, text string) {
	next, guess := sample{text, member.Metadata}, text
	if len(c.keys) > 0 {
		guess = unfill(text, c.keys, member.Metadata)
	}
	c.variants[digest(guess)] = append(c.variants[digest(guess)], member.Name)
	c.templates = slices.DeleteFunc(c.templates, func(template string) bool { return !c.fits(template, next) })
	if len(c.samples) == maxSamples {
		return
	}
	c.samples = append(c.samples, next)
	for _, template := range []string{guess, text} {
		if !slices.Contains(c.templates, template) && !slices.ContainsFunc(c.samples, func(s sample) bool { return !c.fits(template, s) }) {
			c.templates = append(c.templates, template)
		}
	}
}

// fits also accepts a text whose placeholders the application left unfilled.
func (c *commonText) fits(template string, s sample) bool {
	return template == s.text || fill(template, c.keys, s.metadata) == s.text
}

// covers reports whether a member's text is the one that all had.
func (c *commonText) covers(member Member, text string) bool {
	return slices.ContainsFunc(c.templates, func(template string) bool { return c.fits(template, sample{text, member.Metadata}) })
}

// owners names the members whose text is their own. Those with the rarest texts come first.
// recorded is the fingerprint that an earlier part of the rollout has left, if any.
func (c *commonText) owners(learned bool, recorded string) []string {
	groups := slices.SortedFunc(maps.Values(c.variants), func(a, b []string) int { return cmp.Or(len(a)-len(b), slices.Compare(a, b)) })
	switch {
	case c.erased == 0:
		return nil
	// A lone text is no template if the others are blank, or had another before the rollout reached them.
	case learned, len(c.samples) == 1 && recorded == "" && c.blanks > 0,
		len(c.samples) == 1 && recorded != "" && !slices.ContainsFunc(c.templates, func(template string) bool { return digest(template) == recorded }):
		return slices.Concat(groups...)
	case len(c.templates) > 0:
		return nil
	}
	if last := len(groups) - 1; last > 0 && len(groups[last]) > len(groups[last-1]) {
		groups = groups[:last]
	}
	return slices.Concat(groups...)
}

func (c *commonText) fingerprint() string {
	if len(c.templates) == 0 {
		return wasAbsent
	}
	return digest(c.templates[0])
}

// guards reports whether a protected rollout is the first to write this part of the member.
func (p *pass) guards(member Member, part Part) bool {
	_, had := p.From.Parts[part]
	return p.Protected && p.To.Parts[part].Personal && member.holds(part) &&
		(!had || p.record.Edits[part] == wasAbsent || !p.From.Matches(member.Tags))
}

// isFleetsText reports whether a member's text is one that this fleet may have given it.
func (p *pass) isFleetsText(member Member, part Part) bool {
	if want, had := p.From.Parts[part]; had && !want.Unknown && member.holdsValue(part, p.From.valueFor(member, want)) {
		return true
	}
	want := p.To.Parts[part]
	_, begun := p.record.Edits[part]
	return (begun || p.admitted() || want.Initial != nil) && !p.lacks(member, part, want, true)
}

func (p *pass) isBlank(member Member, part Part) bool {
	initial := p.To.Parts[part].Initial
	return member.Has[part] == "" || (initial != nil && (member.Has[part] == *initial || member.Has[part] == p.From.Fill(*initial, member.Metadata)))
}

// notePersonal adds a member's guarded texts to the comparison.
func (p *pass) notePersonal(member Member) {
	for part, want := range p.To.Parts {
		if !p.guards(member, part) || p.isFleetsText(member, part) {
			continue
		}
		common := p.common[part]
		if common == nil {
			common = &commonText{variants: map[string][]string{}}
			if p.common[part] = common; want.Template {
				common.keys = p.To.Placeholders
			}
		}
		if p.isBlank(member, part) {
			common.blanks++
			continue
		}
		if common.add(member, member.Has[part]); want.Unknown || p.lacks(member, part, want, true) {
			common.erased++
		}
	}
}

// erasure gives what the texts that notePersonal has seen would lose, among the parts that are due to somebody.
func (p *pass) erasure(due Drift) *ErasureError {
	owners := map[Part][]string{}
	for part, common := range p.common {
		if names := common.owners(p.To.Parts[part].Initial != nil, p.record.Common[part]); len(names) > 0 && len(due[part])+len(due[Field(part)]) > 0 {
			owners[part] = names
		}
	}
	if len(owners) == 0 {
		return nil
	}
	return &ErasureError{Owners: owners}
}

// checkPersonal comes just before a write: the member may have learned since the comparison.
func (p *pass) checkPersonal(member Member, step Step) error {
	for _, part := range slices.Sorted(maps.Keys(step.Give)) {
		if !p.guards(member, part) || p.isFleetsText(member, part) || p.isBlank(member, part) {
			continue
		}
		if common := p.common[part]; common == nil || !common.covers(member, member.Has[part]) {
			return &ErasureError{Owners: map[Part][]string{part: {member.Name}}}
		}
	}
	return nil
}
