// Package rollout brings a fleet up to date: the agents that an application makes, found by their tags.
// It decides who is a member, who is in the canary, what each lacks, and in which order they change.
// It knows neither a server's API nor Terraform. A Server does its reads and writes.
package rollout

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"slices"

	"terraform-provider-letta/internal/api"
)

// Everyone is the percentage of a rollout that leaves nobody out.
const Everyone = 100

// Selection says which agents are members, and which of those a rollout reaches.
type Selection struct {
	MatchTags, ExcludeTags []string
	// CanaryTags marks the members that go first, whatever Percent is.
	CanaryTags []string
	Percent    int64
}

// Matches reports whether an agent with these tags is a member.
func (s Selection) Matches(tags []string) bool {
	return len(s.MatchTags) > 0 && len(api.Without(s.MatchTags, tags)) == 0 && !overlap(tags, s.ExcludeTags)
}

// Reaches reports whether the agent is a member, and in the canary.
func (s Selection) Reaches(member Member) bool {
	return s.Matches(member.Tags) && (s.goesFirst(member) || percentile(member.ID) < s.Percent)
}

func (s Selection) goesFirst(member Member) bool {
	return overlap(member.Tags, s.CanaryTags)
}

// widerThan reports whether s may reach a member that the other does not.
func (s Selection) widerThan(other Selection) bool {
	return s.Percent > other.Percent ||
		len(api.Without(other.MatchTags, s.MatchTags))+len(api.Without(other.ExcludeTags, s.ExcludeTags))+len(api.Without(s.CanaryTags, other.CanaryTags)) > 0
}

// Key is the same for any two selections with the same members. It must never change: servers hold notes under it.
func (s Selection) Key() string {
	match, _ := json.Marshal(slices.Sorted(slices.Values(s.MatchTags)))
	exclude, _ := json.Marshal(slices.Sorted(slices.Values(s.ExcludeTags)))
	return digest(string(match) + string(exclude))
}

// percentile must never change: a rollout that is under way would move to other members.
func percentile(agentID string) int64 {
	sum := sha256.Sum256([]byte(agentID))
	return int64(binary.BigEndian.Uint64(sum[:]) % Everyone)
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(value string) bool { return slices.Contains(b, value) })
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}
