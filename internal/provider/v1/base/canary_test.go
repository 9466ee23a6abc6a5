package base

import "testing"

func TestAChangeForAllClashesWithACanaryInAnyOrder(t *testing.T) {
	var editFirst, fleetFirst declarations
	if editFirst.ChangeForAll("tool", "Editing it") != nil || editFirst.HoldOutsideCanary("other", "fleet") != nil || editFirst.HoldOutsideCanary("tool", "fleet") == nil {
		t.Error("a fleet that is planned second does not find the edit of its own tool alone")
	}
	if fleetFirst.HoldOutsideCanary("tool", "fleet") != nil || fleetFirst.ChangeForAll("tool", "Editing it") == nil {
		t.Error("an edit that is planned second does not find the fleet")
	}
}
