package rollout

import (
	"slices"

	"terraform-provider-letta/internal/api"
)

// Change is what a rollout is to do. It gives a member what the plan showed: the edits, the drift that
// the plan's refresh found on it, and everything if the fleet did not reach it before.
type Change struct {
	// From is empty for a new fleet.
	api.Change[Spec]
	Drift Drift
	// Undecided has the fields whose values are not known yet. A survey counts them for every member that it reaches.
	Undecided []string
	// Protected refuses a first rollout that would erase what members own.
	Protected bool
	// WritesSecrets says that the plan found a secret changed. Otherwise only members that lack one, or
	// that are reached for the first time, are given it.
	WritesSecrets bool
	// Successors has the parts that were made in place of others in this run. Members hold them already.
	Successors []Part

	refreshing bool
}

// Refresh gives the change that finds all of a fleet's drift.
func Refresh(fleet Spec) Change {
	return Change{Change: api.Change[Spec]{From: fleet, To: fleet}, refreshing: true}
}

// Withdrawal gives the change that takes back all that a fleet has added. It reaches all members: any
// may have got a part at sign-up, or from a wider rollout.
func Withdrawal(fleet Spec) Change {
	fleet.Percent = Everyone
	return Change{Change: api.Change[Spec]{From: fleet, To: Spec{Selection: fleet.Selection}}}
}

func (c Change) isNew() bool {
	return len(c.From.MatchTags) == 0
}

// MayGive reports whether a member could be given a part of this field.
func (c Change) MayGive(field string) bool {
	for part := range c.To.Parts {
		if Field(part) != field {
			continue
		}
		reachesAny := c.To.Percent > 0 || len(c.To.CanaryTags) > 0
		if len(c.Drift[part]) > 0 || (reachesAny && (c.edits(part) || c.To.widerThan(c.From.Selection))) {
			return true
		}
	}
	return false
}

// Edits reports whether the change gives a part of this field another value.
func (c Change) Edits(field string) bool {
	for part := range c.To.Parts {
		if Field(part) == field && c.edits(part) {
			return true
		}
	}
	return false
}

// edits reports whether the change gives the part another value.
func (c Change) edits(part Part) bool {
	from, had := c.From.Parts[part]
	to, has := c.To.Parts[part]
	switch {
	case !had || !has || from.Secret != to.Secret:
		return had || has
	case to.Secret:
		return c.WritesSecrets
	}
	return from.Value != to.Value || (to.Template && fill(to.Value, c.From.Placeholders, nil) != fill(to.Value, c.To.Placeholders, nil))
}

// maxDriftIDs keeps a Drift from growing with the fleet.
const maxDriftIDs = 100

// Drift has the members in which each part was found out of date. A list of more than
// maxDriftIDs is cut short, and stands for all members.
type Drift map[Part][]string

func (d Drift) add(memberID string, parts []Part) {
	for _, part := range parts {
		if len(d[part]) <= maxDriftIDs {
			d[part] = append(d[part], memberID)
		}
	}
}

func (d Drift) has(memberID string, part Part) bool {
	return len(d[part]) > maxDriftIDs || slices.Contains(d[part], memberID)
}
