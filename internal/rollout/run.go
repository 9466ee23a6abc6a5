package rollout

import (
	"context"
	"slices"

	"terraform-provider-letta/internal/api"
)

// Run is what the rollouts of one apply share. A fleet that is renamed or replaced is withdrawn before or
// after its successor is rolled out, and members must keep what both give. The zero value is ready for use.
type Run struct {
	// turn lets one rollout go at a time, and guards the rest.
	turn api.Locks
	// heirs has the fleets that this run has rolled out.
	heirs []*heir
	// released has the parts that this run's fleets had given each member, and have taken back or left to a successor.
	released map[string][]Part
}

type heir struct {
	Spec
	server Server
}

// heirOf gives a fleet of this run that stands for the member's part, or nil.
func (r *Run) heirOf(member Member, part Part) *heir {
	for _, fleet := range r.heirs {
		if _, wanted := fleet.Parts[part]; wanted && fleet.Matches(member.Tags) {
			return fleet
		}
	}
	return nil
}

// owes reports whether a predecessor has released the part. A successor that has it too gives it, whatever the percentage.
func (r *Run) owes(member Member, part Part) bool {
	return slices.Contains(r.released[member.ID], part)
}

func (r *Run) noteReleased(memberID string, parts []Part) {
	if r.released == nil {
		r.released = map[string][]Part{}
	}
	r.released[memberID] = append(r.released[memberID], parts...)
}

// handOver corrects the records of the successors. Each found these parts in place, and took them for the members' own.
func handOver(ctx context.Context, survey *Survey) error {
	for fleet, parts := range survey.handedOver {
		record, err := fleet.server.Record(ctx)
		if err != nil {
			return err
		}
		record = record.clone()
		for part, keys := range parts {
			for _, key := range keys {
				delete(record.Own[part], key)
			}
		}
		if err := fleet.server.SaveRecord(ctx, record); err != nil {
			return err
		}
	}
	return nil
}
