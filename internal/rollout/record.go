package rollout

import (
	"maps"
	"net/url"
	"slices"
	"strings"
)

// Record is what a fleet must remember, and no member shows. It is kept on the server, since a run that
// is killed saves nothing. Most fleets have an empty one between rollouts.
type Record struct {
	// Added has the parts that members may hold because of the fleet, whatever its spec lists.
	Added []Part
	// Edits has the parts whose rollout has not reached everyone, each with a fingerprint of what members had before.
	Edits map[Part]string
	// Common has, for a personal part in its first rollout, a fingerprint of the text that all members had.
	Common map[Part]string
	// Own has, for an added part, the members that had it before the fleet did. It names them by memberKey.
	Own map[Part]map[string]bool
}

const (
	// These are the fingerprints that are no digest.
	wasAbsent  = "none"
	wasUnknown = "unknown"
	// membership is among the Edits while a rollout admits members by new tags. It has the selection's Key.
	membership Part = "members"
)

func fingerprint(spec Spec, part Part) string {
	switch want, wanted := spec.Parts[part]; {
	case !wanted:
		return wasAbsent
	case want.Secret || want.Unknown:
		return wasUnknown
	default:
		return digest(want.Value)
	}
}

// memberKey is shorter than an ID, since a record may name every member.
func memberKey(id string) string {
	return digest(id)[:12]
}

func (r Record) owns(member Member, part Part) bool {
	return len(r.Own[part]) > 0 && r.Own[part][memberKey(member.ID)]
}

func (r Record) clone() Record {
	clone := Record{Added: slices.Clone(r.Added), Edits: map[Part]string{}, Common: map[Part]string{}, Own: map[Part]map[string]bool{}}
	maps.Copy(clone.Edits, r.Edits)
	maps.Copy(clone.Common, r.Common)
	for part, owners := range r.Own {
		clone.Own[part] = maps.Clone(owners)
	}
	return clone
}

func (r Record) addOwner(part Part, key string) {
	if r.Own[part] == nil {
		r.Own[part] = map[string]bool{}
	}
	r.Own[part][key] = true
}

// Words gives the record as texts without white space. The words of two records together parse as a
// safe record, so a server may add the new words before it removes the old ones.
func (r Record) Words() []string {
	var words []string
	for _, part := range r.Added {
		words = append(words, "added:"+url.QueryEscape(part))
	}
	for part, before := range r.Edits {
		words = append(words, "edit:"+url.QueryEscape(part)+":"+before)
	}
	for part, text := range r.Common {
		words = append(words, "common:"+url.QueryEscape(part)+":"+text)
	}
	// Parts that have the same owners share a word.
	partsByOwners := map[string][]string{}
	for _, part := range slices.Sorted(maps.Keys(r.Own)) {
		if owners := strings.Join(slices.Sorted(maps.Keys(r.Own[part])), ","); owners != "" {
			partsByOwners[owners] = append(partsByOwners[owners], url.QueryEscape(part))
		}
	}
	for owners, parts := range partsByOwners {
		words = append(words, "own:"+strings.Join(parts, ",")+":"+owners)
	}
	return slices.Compact(slices.Sorted(slices.Values(words)))
}

// ParseRecord reads what Words wrote, and skips any other word.
func ParseRecord(words []string) Record {
	record := Record{}.clone()
	for _, word := range words {
		kind, rest, _ := strings.Cut(word, ":")
		parts, value, _ := strings.Cut(rest, ":")
		for escaped := range strings.SplitSeq(parts, ",") {
			switch part, _ := url.QueryUnescape(escaped); kind {
			case "added":
				record.Added = append(record.Added, part)
			case "edit":
				record.Edits[part] = value
			case "common":
				record.Common[part] = value
			case "own":
				for key := range strings.SplitSeq(value, ",") {
					record.addOwner(part, key)
				}
			}
		}
	}
	return record
}
