package base

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
)

// A tool, a block or a folder is one object for all that hold it, so no canary can cover its edit or its destroy.

type (
	// changeForAllNote holds the words for what this run does to an object, by the object's ID.
	changeForAllNote string
	// outsideCanaryNote holds the name of a fleet whose members outside its canary hold the object, by the object's ID.
	outsideCanaryNote string
	// arrivalNote says that this apply has made the object with this ID, or has given a tool this name.
	arrivalNote string
)

// ChangeForAll is for the plan of an edit or a destroy that every holder would notice. what is such as `Editing the tool "x"`.
func (d *declarations) ChangeForAll(id, what string) diag.Diagnostic {
	d.Notes.Store(changeForAllNote(id), what)
	return d.canaryClash(id)
}

// HoldOutsideCanary is for the plan of a fleet. Whichever of the two is planned second finds out.
func (d *declarations) HoldOutsideCanary(id, fleet string) diag.Diagnostic {
	d.Notes.Store(outsideCanaryNote(id), fleet)
	return d.canaryClash(id)
}

func (d *declarations) canaryClash(id string) diag.Diagnostic {
	what, changes := d.Notes.Load(changeForAllNote(id))
	fleet, held := d.Notes.Load(outsideCanaryNote(id))
	if !changes || !held {
		return nil
	}
	return diag.NewErrorDiagnostic("This change would skip the canary", fmt.Sprintf(
		"%s reaches every agent that holds it at once, and members outside the canary of the fleet %q hold it.\n\n"+
			"To try the change on the canary, declare the new version as a second resource (a tool needs another function name), "+
			"and list that in the fleet in place of the old one. Keep the old resource until the rollout has reached everyone.\n\n"+
			"To change it for everyone now, set rollout_percent = 100.", what, fleet))
}

// NoteSuccessor is for an apply that makes an object, by its ID, or gives a tool a new name.
func (d *declarations) NoteSuccessor(idOrName string) {
	d.Notes.Store(arrivalNote(idOrName), true)
}

// IsSuccessor reports whether an agent that has the object, or a rule with the name, can only have it in place of another.
func (d *declarations) IsSuccessor(idOrName string) bool {
	return d.noted(arrivalNote(idOrName))
}
