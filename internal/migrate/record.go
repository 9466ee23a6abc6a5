package migrate

import (
	"encoding/json"
	"fmt"
	"maps"

	"terraform-provider-letta/internal/appserver"
)

const (
	historyFolder = "v1"
	// recordPath starts its name with a dot, which hides the file from the agent's Memory tool.
	recordPath = historyFolder + "/.migrated.json"
)

// record is what earlier runs have copied to one agent. It is part of every commit, so it is never ahead of
// the files or behind them.
type record struct {
	// Files has the digest of each file as it was written, by its path.
	Files map[string]string `json:"files"`
	// Sections is by label.
	Sections map[string]sectionRecord `json:"sections"`
	// Secrets has a keyed digest of each value.
	Secrets map[string]string `json:"secrets"`
	// Tags is set for a fleet's member.
	Tags []string `json:"tags,omitempty"`
}

type sectionRecord struct {
	// Source is the digest of the block on V1.
	Source string    `json:"source"`
	Place  placement `json:"place"`
}

// placement says where the text of a block has gone.
type placement string

const (
	inPrompt placement = "prompt"
	// With these two, the text is in a file that the prompt points to.
	tooLarge   placement = "too large"
	inConflict placement = "conflict"
)

// parseRecord takes nil for an agent that has no record yet.
func parseRecord(stored *string) (*record, error) {
	r := &record{Files: map[string]string{}, Sections: map[string]sectionRecord{}, Secrets: map[string]string{}}
	if stored != nil && (json.Unmarshal([]byte(*stored), r) != nil || r.Files == nil || r.Sections == nil || r.Secrets == nil) {
		return nil, fmt.Errorf("the file %s in the new agent's memory is damaged. Restore it from the memory's git history", recordPath)
	}
	return r, nil
}

func (r *record) String() string {
	// Maps of strings always encode.
	encoded, _ := json.MarshalIndent(r, "", " ")
	return string(encoded) + "\n"
}

// wrote reports whether a file is still as a run has left it.
func (r *record) wrote(path, stored string) bool {
	return r.Files[path] == digest(stored)
}

// takePrompt takes what another record says of the prompt.
func (r *record) takePrompt(other *record) {
	r.Sections = other.Sections
	maps.DeleteFunc(r.Files, func(path, _ string) bool { return appserver.NewLayout.InPrompt(path) })
	for path, digest := range other.Files {
		if appserver.NewLayout.InPrompt(path) {
			r.Files[path] = digest
		}
	}
}
