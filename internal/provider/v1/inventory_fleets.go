package v1

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-letta/internal/api"
	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit"
	"terraform-provider-letta/internal/provider/v1/agent"
	"terraform-provider-letta/internal/rollout"
)

// foundFleet is the agents that one -fleet names, and what they all have.
type foundFleet struct {
	rollout.Selection
	members []*client.Agent
	common  client.AgentSpec
	// secretKeys names the variables that have one value in all members.
	secretKeys []string
}

func (s *stocktaking) selectFleets(selection kit.Selection) {
	agents := slices.Concat(s.census.Agents, s.census.Hidden)
	for _, selected := range selection.FleetsAmong(taggedOf(agents)) {
		fleet := &foundFleet{Selection: selected}
		fleet.members = slices.DeleteFunc(slices.Clone(agents), func(live *client.Agent) bool { return !fleet.Matches(live.Tags) })
		fleet.findCommon()
		s.fleets = append(s.fleets, fleet)
		s.use(slices.Concat(fleet.common.ToolIDs, fleet.common.BlockIDs, fleet.common.FolderIDs, []string{fleet.common.Model, fleet.common.Embedding})...)
	}
}

// findCommon keeps what every member has, but for what is a member's own even then.
func (f *foundFleet) findCommon() {
	first := f.members[0]
	parts := first.Spec().Parts()
	for _, member := range f.members[1:] {
		has := member.Spec().Parts()
		maps.DeleteFunc(parts, func(part, value string) bool {
			other, held := has[part]
			return !held || other != value
		})
	}
	f.common = client.SpecOf(parts)
	common := &f.common
	if common.Model == "" {
		common.Settings, common.Endpoint = client.ModelSettings{}, ""
	}
	if !slices.ContainsFunc(f.members, func(member *client.Agent) bool { return !member.HasDefaultTools() }) {
		common.BuiltinTools = nil
	}
	// One member shows nothing to be the product's, rather than that user's.
	if len(f.members) == 1 {
		common.System, common.BlockIDs, common.FolderIDs, common.Env = "", nil, nil, nil
	}
	f.secretKeys = slices.Sorted(maps.Keys(common.Env))
	ordinary := first.BlockIDs(nil, nil)
	common.BlockIDs = api.Without(common.BlockIDs, api.Without(common.BlockIDs, ordinary))
	common.Memory.Blocks = slices.DeleteFunc(common.Memory.Blocks, func(entry client.MemoryBlock) bool {
		id := first.BlockByLabel(entry.Label).ID
		return slices.Contains(common.BlockIDs, id) || !slices.Contains(ordinary, id)
	})
	for i := range common.Memory.Blocks {
		entry := &common.Memory.Blocks[i]
		// Only a text that no member can write is the configuration's. With a value, the limit is compared too.
		if !entry.ReadOnly || entry.Limit == 0 || len(f.members) == 1 || !f.eachOwns(entry.Label) {
			entry.Value = nil
		}
		if block := first.BlockByLabel(entry.Label); block.Description == "" || block.HasLettasDescription() || len(f.members) == 1 {
			entry.Description = nil
		}
	}
}

// eachOwns reports whether no two members share their block with this label.
func (f *foundFleet) eachOwns(label string) bool {
	blocks := map[string]bool{}
	for _, member := range f.members {
		blocks[member.BlockByLabel(label).ID] = true
	}
	return len(blocks) == len(f.members)
}

func (s *stocktaking) addFleet(ctx context.Context, fleet *foundFleet) error {
	first, tag := fleet.members[0], fleet.MatchTags[0]
	defaults, err := s.client.DefaultSettings(ctx, first)
	if err != nil {
		return err
	}
	ownEndpoint, err := s.client.HasOwnEndpoint(ctx, first)
	if err != nil {
		return err
	}
	if !ownEndpoint {
		fleet.common.Endpoint = ""
	}
	state, err := agent.FleetState(ctx, fleet.Selection, fleet.common, defaults)
	object := &kit.Object{Type: "letta_fleet", State: state, Name: tag, Files: map[string]string{"system": kit.PromptFile(false), "value": "blocks/{name}/{key}.md"}}
	if len(fleet.secretKeys) > 0 {
		object.Secrets = map[string][]string{"secrets_wo": fleet.secretKeys}
	}
	s.Add(object)
	s.LeaveOut("The members of the fleet %q (%d), with their own metadata, variables, tools and rules: The application makes and deletes them.", tag, len(fleet.members))
	if varying := kit.Chosen(map[string]bool{"system": fleet.common.System == "", "model": fleet.common.Model == ""}); len(varying) > 0 {
		s.LeaveOut("The %s of the fleet %q: Members have no common one. A prompt that differs only in something like the user's name can use placeholders.",
			strings.Join(varying, " and "), tag)
	}
	return err
}

// noteUnmanaged records what an agent holds that gets no resource: a fleet's member, or one that is excluded.
func (s *stocktaking) noteUnmanaged(live *client.Agent) {
	s.unmanaged[live.ID]++
	for _, id := range slices.Concat(live.ToolIDs(), live.BlockIDs(nil, nil), live.FolderIDs()) {
		s.unmanaged[id]++
	}
}

// isTheirs reports whether only agents that get no resource hold the object. The next apply would make it
// again after the application has deleted it with its user.
func (s *stocktaking) isTheirs(id string) bool {
	return s.unmanaged[id] > 0 && !s.used[id]
}

// The reasons for leaving out what isTheirs, and what may have been.
const (
	theirsReason = "Only members of a fleet, or excluded agents, hold them."
	unheldReason = "No agent holds them, so they may be those of deleted users."
)

// namesPerLine keeps the summary's lines readable.
const namesPerLine = 20

// leaveOutAll has one sentence for many objects. A name that several have is counted.
func (s *stocktaking) leaveOutAll(kind string, names []string, reason string) {
	if len(names) == 0 {
		return
	}
	counts := map[string]int{}
	for _, name := range names {
		counts[name]++
	}
	var listed []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		if listed = append(listed, fmt.Sprintf("%q", name)); counts[name] > 1 {
			listed[len(listed)-1] += fmt.Sprintf(" (%d)", counts[name])
		}
	}
	for group := range slices.Chunk(listed, namesPerLine) {
		s.LeaveOut("The %s %s: %s", kind, strings.Join(group, ", "), reason)
	}
}

func taggedOf(agents []*client.Agent) (tagged []kit.Tagged) {
	for _, live := range agents {
		likeness := fmt.Sprint(live.LLMConfig.HandleOrName(), slices.Sorted(slices.Values(slices.Concat(live.ToolIDs(), live.BuiltinTools()))))
		tagged = append(tagged, kit.Tagged{Name: live.Name, Tags: live.Tags, Likeness: likeness})
	}
	return tagged
}
