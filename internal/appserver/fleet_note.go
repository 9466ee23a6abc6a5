package appserver

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
)

// FleetNote is what the server keeps for a fleet. Its file exists only while it has labels or a record.
type FleetNote struct {
	MatchTags   []string `json:"matchTags"`
	ExcludeTags []string `json:"excludeTags,omitempty"`
	// ReadOnly has the labels that the memory tools refuse to write, for every agent with those tags.
	ReadOnly []string `json:"readOnly,omitempty"`
	// Record has what a rollout must remember.
	Record []string `json:"record,omitempty"`
}

func fleetFile(key string) string { return "fleets/" + key + ".json" }

// FleetNote is empty if the server has none.
func (c *Client) FleetNote(ctx context.Context, key string) (note FleetNote, err error) {
	content, err := c.stored(ctx, fleetFile(key))
	if content == nil {
		return note, err
	}
	if err := json.Unmarshal(content, &note); err != nil {
		return note, fmt.Errorf("%s in the server's settings folder is damaged: %w. Delete that file, and apply again", path.Join(ownFolder, fleetFile(key)), err)
	}
	return note, nil
}

// SaveFleetNote writes only a note that differs.
func (c *Client) SaveFleetNote(ctx context.Context, key string, note FleetNote) error {
	var content json.RawMessage
	if len(note.ReadOnly)+len(note.Record) > 0 {
		content = encode(note)
	}
	if live, err := c.stored(ctx, fleetFile(key)); err != nil || string(live) == string(content) {
		return err
	}
	return c.store(ctx, fleetFile(key), content)
}

// InstallMod is for a writer that must first read what the mod has stored. Only the mod is sure to know where that is.
func (c *Client) InstallMod(ctx context.Context) error {
	_, err := c.ensureMod(ctx)
	return err
}
