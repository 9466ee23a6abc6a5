package kit

import (
	"cmp"
	"maps"
	"slices"

	"terraform-provider-letta/internal/rollout"
)

// Tagged is what export needs to know of an agent to group it with others.
type Tagged struct {
	Name string
	Tags []string
	// Likeness is the same for agents that have one model and the same tools.
	Likeness string
}

// FleetsAmong gives the fleets that have members. An agent with several of their tags goes to the first.
func (s Selection) FleetsAmong(agents []Tagged) (fleets []rollout.Selection) {
	for _, tag := range s.Fleets {
		fleet := rollout.Selection{MatchTags: []string{tag}, ExcludeTags: slices.Clone(s.ExcludeTags)}
		for _, earlier := range fleets {
			if slices.ContainsFunc(agents, func(agent Tagged) bool { return earlier.Matches(agent.Tags) && fleet.Matches(agent.Tags) }) {
				fleet.ExcludeTags = append(fleet.ExcludeTags, earlier.MatchTags...)
			}
		}
		if slices.ContainsFunc(agents, func(agent Tagged) bool { return fleet.Matches(agent.Tags) }) {
			fleets = append(fleets, fleet)
		}
	}
	return fleets
}

// FindCrowd gives the largest group of picked agents that are alike, if it is large enough to be a fleet.
func FindCrowd(picked, all []Tagged) *Crowd {
	groups := map[string][]Tagged{}
	var largest []Tagged
	for _, agent := range picked {
		if groups[agent.Likeness] = append(groups[agent.Likeness], agent); len(groups[agent.Likeness]) > len(largest) {
			largest = groups[agent.Likeness]
		}
	}
	if len(largest) < CrowdSize {
		return nil
	}
	crowd, inside, everywhere := &Crowd{}, map[string]int{}, map[string]int{}
	for _, agent := range largest {
		crowd.Names = append(crowd.Names, agent.Name)
		for _, tag := range agent.Tags {
			inside[tag]++
		}
	}
	for _, agent := range all {
		for _, tag := range agent.Tags {
			everywhere[tag]++
		}
	}
	// The best tag is on most of the group, and on few other agents.
	misfits := func(tag string) int { return len(largest) - inside[tag] + everywhere[tag] - inside[tag] }
	tags := slices.DeleteFunc(slices.Sorted(maps.Keys(inside)), func(tag string) bool { return 2*inside[tag] <= len(largest) })
	if len(tags) > 0 {
		crowd.Tag = slices.MinFunc(tags, func(a, b string) int { return cmp.Compare(misfits(a), misfits(b)) })
	}
	return crowd
}
