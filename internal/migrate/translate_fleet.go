package migrate

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit"
)

type fleetArguments struct {
	behaviour
	MatchTags   []string `json:"match_tags"`
	ExcludeTags []string `json:"exclude_tags,omitempty"`
}

// addFleet writes what all members have, so that the plan is empty once migrate has created them. An agent
// that has the tag of an earlier fleet too belongs to that one.
func (t *translator) addFleet(ctx context.Context, tag string, earlier []string) error {
	subject, tagged := fmt.Sprintf("The fleet %q", tag), t.tagged(tag)
	arguments := fleetArguments{MatchTags: []string{tag}, ExcludeTags: slices.Clone(t.picked.ExcludeTags)}
	for _, other := range earlier {
		if slices.ContainsFunc(tagged, func(agent *client.Agent) bool { return slices.Contains(agent.Tags, other) }) {
			arguments.ExcludeTags = append(arguments.ExcludeTags, other)
		}
	}
	members := slices.DeleteFunc(slices.Clone(tagged), func(agent *client.Agent) bool { return hasAny(agent, earlier) })
	if len(members) == 0 {
		return fmt.Errorf("every agent with the tag %q belongs to an earlier -fleet. Put this one first, or leave it out", tag)
	}
	for i, member := range members {
		spec, err := t.specOf(ctx, member)
		if err != nil {
			return err
		}
		has := behaviourOf(member, spec)
		// These labels start empty for a new member. Any other label may be one that a member has made up.
		for _, s := range sectionsOf(member) {
			if !s.readOnly && s.label == s.original && (!member.MakesBlocks() || client.HasStockDescription(s.label)) {
				has.Memory[s.label] = memoryEntry{}
			}
		}
		if i == 0 {
			arguments.behaviour = has
		}
		arguments.keepCommon(has)
		if err := t.noteGaps(ctx, subject, member); err != nil {
			return err
		}
	}
	// One member shows nothing to be the product's, rather than that user's.
	if len(members) == 1 {
		arguments.System, arguments.Memory = "", nil
	}
	if arguments.System == "" || arguments.Model == "" {
		t.gap(subject, "It sets a system prompt and a model only where all members have the same. migrate gives each member its own, and the application must give new members theirs.")
	}
	fleet := kit.Object{
		Type: "letta_app_fleet", Name: tag, After: t.prerequisites(members),
		Files: map[string]string{"system": kit.PromptFile(false), "value": "blocks/{name}/{key}.md"},
	}
	t.add(fleet, arguments)
	return t.addTools(ctx, toolHolder{subject: subject, name: tag, agents: tagged, matchTags: arguments.MatchTags})
}

// keepCommon drops what the other differs in.
func (b *behaviour) keepCommon(other behaviour) {
	if b.Model != other.Model {
		b.Model, b.ContextWindow, b.Settings = "", nil, settingsArguments{}
	}
	keepIfSame(&b.System, other.System)
	keepIfSame(&b.ContextWindow, other.ContextWindow)
	keepIfSame(&b.Settings, other.Settings)
	keepIfSame(&b.Compaction, other.Compaction)
	maps.DeleteFunc(b.Memory, func(label string, entry memoryEntry) bool {
		theirs, held := other.Memory[label]
		return !held || !reflect.DeepEqual(entry, theirs)
	})
}

func keepIfSame[T any](value *T, other T) {
	if !reflect.DeepEqual(*value, other) {
		*value = *new(T)
	}
}
