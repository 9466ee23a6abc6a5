package provider

import (
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/types"
)

// declarations is what the resources of one run tell each other about the configuration. Terraform
// plans a resource before those that refer to it, so they find what it has noted.
type declarations struct {
	notes sync.Map
}

type (
	// exactSetNote says that an agent sets an attribute such as tool_ids.
	exactSetNote struct{ agentID, attribute string }
	// nameNote holds the name or label that a managed tool or block will have, by its ID.
	nameNote string
)

func (d *declarations) noteExactSet(agentID types.String, attribute string) {
	if isSet(agentID) {
		d.notes.Store(exactSetNote{agentID.ValueString(), attribute}, true)
	}
}

func (d *declarations) hasExactSet(agentID, attribute string) bool {
	_, noted := d.notes.Load(exactSetNote{agentID, attribute})
	return noted
}

func (d *declarations) noteName(id, name types.String) {
	if isSet(id) {
		d.notes.Store(nameNote(id.ValueString()), name)
	}
}

// nameOf is null for an object that is not managed here, and unknown if apply will decide it.
func (d *declarations) nameOf(id string) types.String {
	noted, _ := d.notes.Load(nameNote(id))
	name, _ := noted.(types.String)
	return name
}

func (d *declarations) manages(id string) bool {
	return !d.nameOf(id).IsNull()
}

// renames reports whether the object is managed here, and may not keep that name.
func (d *declarations) renames(id, name string) bool {
	return d.manages(id) && d.nameOf(id).ValueString() != name
}
