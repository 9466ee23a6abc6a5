package app

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"terraform-provider-letta/internal/appserver"
	"terraform-provider-letta/internal/provider/kit/fleets"
	"terraform-provider-letta/internal/rollout"
)

// fleetServer is an App Server as one fleet's rollout sees it. It notes no recompiles, since each commit
// notes its own in the member's ledger.
type fleetServer struct {
	fleets.Target[fleetModel]
	app    *appserver.Client
	memory agentMemory
	// skills has the fleet's files by NAME/PATH. It is empty in a survey.
	skills map[string]*appserver.SkillContent
	// retired has the parts that the last record read says that members may still hold.
	retired []rollout.Part
}

func (s *fleetServer) scope() appserver.MemberScope {
	return scopeOf(slices.Concat(s.retired, slices.Collect(maps.Keys(s.Change.From.Parts)), slices.Collect(maps.Keys(s.Change.To.Parts))))
}

func (s *fleetServer) Agents(ctx context.Context) iter.Seq2[rollout.Member, error] {
	return func(yield func(rollout.Member, error) bool) {
		scope := s.scope()
		for live, err := range s.app.Members(ctx, s.Change.To.MatchTags, scope) {
			if err != nil {
				yield(rollout.Member{}, err)
				return
			}
			member := memberOf(live, scope)
			member.Check = func(step rollout.Step) error { return s.app.CheckMemberChange(ctx, live, s.changeFor(member, step)) }
			if !yield(member, nil) {
				return
			}
		}
	}
}

func (s *fleetServer) Update(ctx context.Context, id string, decide func(rollout.Member) (rollout.Step, error)) error {
	scope := s.scope()
	return s.app.UpdateMember(ctx, id, scope, func(live *appserver.Member) (appserver.MemberChange, error) {
		member := memberOf(live, scope)
		step, err := decide(member)
		return s.changeFor(member, step), err
	})
}

func (s *fleetServer) changeFor(member rollout.Member, step rollout.Step) appserver.MemberChange {
	settings := maps.Clone(step.Give)
	// A limit that is the old model's default would follow the new model, unless it is given again.
	if _, newModel := step.Give["model"]; newModel {
		for _, limit := range []rollout.Part{"context_window_limit", "model_settings.max_output_tokens"} {
			if want, set := s.Change.To.Parts[limit]; set && member.Has[limit] == want.Value {
				settings[limit] = want.Value
			}
		}
	}
	change := appserver.MemberChange{AgentSpec: specOfParts(settings), SkillFiles: map[string]*appserver.SkillContent{}, Secrets: map[string]string{}}
	change.Recompile = step.Recompile || member.Stale
	for _, label := range s.memory.labels() {
		entry := s.memory[label]
		gives := func(kind string) bool { return slices.Contains(step.Parts(), partWith(kind, label)) }
		block := appserver.BlockChange{Label: label, Initial: entry.text()}
		if gives(textKind) {
			block.Text = &block.Initial
		}
		if gives(labelKind) || gives(descriptionKind) {
			block.Description = new(entry.description())
		}
		if block.Text != nil || block.Description != nil {
			change.Memory = append(change.Memory, block)
		}
	}
	for part, value := range step.Give {
		switch kind, key, _ := strings.Cut(part, "."); kind {
		case skillKind:
			change.SkillFiles[key] = cmp.Or(s.skills[key], &appserver.SkillContent{})
		case secretKind:
			change.Secrets[key] = value
		}
	}
	for _, part := range step.Take {
		switch kind, key, _ := strings.Cut(part, "."); kind {
		case skillKind:
			change.SkillFiles[key] = nil
		case secretKind:
			change.Unset = append(change.Unset, key)
		}
	}
	return change
}

func (s *fleetServer) BeginBatch(ctx context.Context, batch []rollout.Due) error {
	tflog.Info(ctx, "Rolling out to a fleet", map[string]any{"match_tags": s.Change.To.MatchTags, "members": len(batch)})
	return nil
}

func (s *fleetServer) EndBatch(context.Context) error { return nil }

func (s *fleetServer) Finish(context.Context) error { return nil }

func (s *fleetServer) Record(ctx context.Context) (rollout.Record, error) {
	note, err := s.app.FleetNote(ctx, s.Key)
	record := rollout.ParseRecord(note.Record)
	s.retired = record.Added
	return record, err
}

// SaveRecord makes the labels read-only too, before any member gets their texts. A new fleet waits with that
// until it exists, since nothing would undo it after a create that fails.
func (s *fleetServer) SaveRecord(ctx context.Context, record rollout.Record) error {
	note := s.Fleet.note()
	if note.Record = record.Words(); s.NewID != "" {
		note.ReadOnly = nil
	}
	return s.app.SaveFleetNote(ctx, s.Key, note)
}

func (s *fleetServer) Commit(ctx context.Context, record rollout.Record) error {
	if s.NewID != "" {
		// The other order would leave read-only labels under an ID that no state has, if the second write failed.
		if err := s.app.SaveFleetNote(ctx, s.Key, appserver.FleetNote{}); err != nil {
			return err
		}
		s.Key, s.NewID = s.NewID, ""
	}
	return s.SaveRecord(ctx, record)
}
