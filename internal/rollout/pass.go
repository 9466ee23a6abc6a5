package rollout

import (
	"maps"
	"slices"

	"terraform-provider-letta/internal/api"
)

// pass works out what is due to each member, for a survey and for a rollout alike.
type pass struct {
	Change
	// record is as the pass found it.
	record Record
	// retired has the parts that the fleet has added, and lists no longer.
	retired []Part
	// common compares the members' personal texts, by part.
	common map[Part]*commonText
	// written has the members that this rollout has changed.
	written map[string]bool
	// run is empty in a survey.
	run *Run
}

func newPass(change Change, record Record, run *Run) *pass {
	p := &pass{Change: change, record: record.clone(), common: map[Part]*commonText{}, written: map[string]bool{}, run: run}
	// A new fleet finds its record by its tags. Another workspace's fleet may have left that, so nothing is taken on its word.
	if !change.isNew() {
		added := slices.Compact(slices.Sorted(slices.Values(slices.Concat(record.Added, change.From.added()))))
		p.retired = api.Without(added, slices.AppendSeq(slices.Clone(change.To.Tolerated), maps.Keys(change.To.Parts)))
	}
	return p
}

// admitted reports whether an earlier rollout has begun on the members that these tags select.
func (p *pass) admitted() bool {
	return p.record.Edits[membership] == p.To.Key()
}

// lacks compares a secret's value only if asked to.
func (p *pass) lacks(member Member, part Part, want Want, compareSecret bool) bool {
	if want.Unknown || (want.Secret && !compareSecret) {
		return !member.holds(part)
	}
	return !member.holdsValue(part, p.To.valueFor(member, want))
}

// takesBack reports whether the member holds a retired part because of this fleet alone.
func (p *pass) takesBack(member Member, part Part) bool {
	return member.holds(part) && !p.record.owns(member, part) && !slices.Contains(member.Claimed, part) && p.run.heirOf(member, part) == nil
}

// differences gives all that would bring a member up to date.
func (p *pass) differences(member Member) Step {
	step := Step{Give: map[Part]string{}}
	for _, part := range p.retired {
		if p.takesBack(member, part) {
			step.Take = append(step.Take, part)
		}
	}
	// A server may hide secrets, so one that has just been written is not read back.
	compareSecrets := (p.WritesSecrets || !p.From.Reaches(member)) && !p.written[member.ID]
	for part, want := range p.To.Parts {
		if p.lacks(member, part, want, compareSecrets) || slices.Contains(step.Take, member.Through[part]) {
			step.Give[part] = p.To.valueFor(member, want)
		}
	}
	return step
}

// due gives what this change does to an agent.
func (p *pass) due(member Member) Step {
	if !p.To.Matches(member.Tags) {
		return Step{Recompile: member.Stale}
	}
	leftAlone, reached, reachedBefore := len(p.missingKeys(member)) > 0, p.To.Reaches(member), p.From.Reaches(member)
	step := p.differences(member).only(func(part Part) bool {
		switch {
		case p.To.Parts[part].Gate:
			return true
		case leftAlone:
			return false
		case p.rollsBack(part) || p.run.owes(member, part):
			return true
		}
		return reached && (!reachedBefore || p.shows(member, part))
	})
	step.Gate = member.Ungated
	step.Recompile = member.Stale || (reached && reachedBefore && !leftAlone && p.gotEditElsewhere(member))
	return step
}

func (p *pass) missingKeys(member Member) []string {
	return missingKeys(p.To.Placeholders, member.Metadata)
}

// shows reports whether the plan showed that this part changes in the member.
func (p *pass) shows(member Member, part Part) bool {
	return p.refreshing || p.edits(part) || slices.Contains(p.retired, part) || p.Drift.has(member.ID, part)
}

// rollsBack reports whether the part returns to what members had before an edit that never reached them all.
// That needs no canary, and an apply that was killed may have given the edit to anyone.
func (p *pass) rollsBack(part Part) bool {
	before := p.record.Edits[part]
	return !p.isNew() && before != wasUnknown && before == fingerprint(p.To, part)
}

// gotEditElsewhere reports whether the member has a text that this change edits. No finished apply gave it
// that text, so whoever did may not have recompiled its prompt.
func (p *pass) gotEditElsewhere(member Member) bool {
	for part, want := range p.To.Parts {
		if want.Template && !p.written[member.ID] && p.edits(part) && !p.lacks(member, part, want, false) {
			return true
		}
	}
	return false
}

// awaitsSecret reports whether a member outside the canary may lack a secret whose value the caller does not have.
func (p *pass) awaitsSecret() bool {
	for part, want := range p.To.Parts {
		if _, pending := p.record.Edits[part]; pending && want.Secret && want.Unknown {
			return true
		}
	}
	return false
}

// hadBefore gives the added parts that a member holds, and that this fleet cannot have given it.
func (p *pass) hadBefore(member Member) (parts []Part) {
	joins := !p.From.Matches(member.Tags) && !p.admitted()
	for part, want := range p.To.Parts {
		switch _, listed := p.From.Parts[part]; {
		case !want.Added || !member.holds(part) || p.run.owes(member, part):
		case slices.Contains(p.Successors, part) && !joins:
			if slices.ContainsFunc(p.retired, func(old Part) bool { return Field(old) == Field(part) && p.record.owns(member, old) }) {
				parts = append(parts, part)
			}
		case joins || (!listed && !slices.Contains(p.record.Added, part)):
			parts = append(parts, part)
		}
	}
	return parts
}

// recordBefore gives the record to save before the first write, so that a later rollout can take back what this one does.
func (p *pass) recordBefore(survey *Survey) Record {
	record := p.record.clone()
	for part, owners := range survey.owners {
		for _, key := range owners {
			record.addOwner(part, key)
		}
	}
	record.Added = slices.Concat(record.Added, p.retired, api.Without(p.To.added(), p.From.added()))
	for _, part := range slices.AppendSeq(slices.Clone(p.retired), maps.Keys(p.To.Parts)) {
		if _, begun := record.Edits[part]; begun || !p.edits(part) {
			continue
		}
		// A release without this record may have left From's value with a canary only.
		if record.Edits[part] = fingerprint(p.From, part); 2*survey.unlikeFrom[part] > survey.unreachedBefore || slices.Contains(p.record.Added, part) {
			record.Edits[part] = wasUnknown
		}
	}
	for part, common := range p.common {
		// Members' variables may be secrets.
		if _, recorded := record.Common[part]; !recorded && p.To.Parts[part].Template {
			record.Common[part] = common.fingerprint()
		}
	}
	if p.From.Key() != p.To.Key() {
		record.Edits[membership] = p.To.Key()
	}
	return record
}

// recordAfter gives what is left of the record when the rollout has succeeded.
func (p *pass) recordAfter(record Record, last *Survey) Record {
	record = record.clone()
	// During a canary, agents still sign up with the parts that it retires.
	record.Added = slices.DeleteFunc(slices.Clone(p.retired), func(part Part) bool { return p.To.Percent == Everyone && !last.stillHeld[part] })
	maps.DeleteFunc(record.Edits, func(part Part, _ string) bool { return !last.awaited[part] })
	maps.DeleteFunc(record.Common, func(part Part, _ string) bool { return !last.awaited[part] })
	maps.DeleteFunc(record.Own, func(part Part, _ map[string]bool) bool {
		return !p.To.Parts[part].Added && !slices.Contains(record.Added, part)
	})
	return record
}
