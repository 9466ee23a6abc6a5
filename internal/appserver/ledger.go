package appserver

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
)

// ledgerPath is in git's own folder, so the agent never sees it.
const ledgerPath = ".git/terraform.json"

// ledger is what the provider's mod notes about one agent's memory. It changes together with each commit,
// so it also tells of work that a killed apply has left unfinished.
type ledger struct {
	// ReadOnly lists the files that the memory tools refuse to write.
	ReadOnly []string `json:"readOnly"`
	// AwaitingRefresh has the files whose change needs a recompile or a reload, each with the ID of the job that changed it.
	AwaitingRefresh map[string]string `json:"awaitingRefresh"`
	// Moved has the new path of each file that was moved.
	Moved map[string]string `json:"moved"`
}

func (c *Client) ledger(ctx context.Context, agentID string) (notes ledger, err error) {
	text, err := c.onDisk(ctx, fileKey{agentID, ledgerPath})
	if text == nil {
		return notes, err
	}
	if err := json.Unmarshal([]byte(*text), &notes); err != nil {
		return notes, fmt.Errorf("%s in the agent's memory folder is damaged: %w. Delete that file, and apply again", ledgerPath, err)
	}
	return notes, nil
}

// ManagedFile is a memory file, with what the provider has noted about it.
type ManagedFile struct {
	File
	// Path differs from the one that was asked for if an apply has moved the file, and died before it saved its state.
	Path                    string
	Layout                  Layout
	ReadOnly, AwaitsRefresh bool
}

// Is reports whether the file's text is what a write of content gives, in either layout.
func (f ManagedFile) Is(content string) bool {
	return f.exists() && (f.Text() == OldLayout.AsStored(f.Path, content) || f.Text() == NewLayout.AsStored(f.Path, content))
}

// ManagedFile reads a memory file. For a missing file, it returns api.ErrNotFound and fills in the rest.
func (c *Client) ManagedFile(ctx context.Context, agentID, path string) (file ManagedFile, err error) {
	file.Path = path
	if file.File, err = c.file(ctx, fileKey{agentID, path}); err != nil {
		return file, err
	}
	notes, err := c.ledger(ctx, agentID)
	if err != nil {
		return file, err
	}
	if target := notes.Moved[path]; target != "" && (!file.exists() || notes.AwaitingRefresh[path] != "") {
		return c.ManagedFile(ctx, agentID, target)
	}
	file.ReadOnly, file.AwaitsRefresh = slices.Contains(notes.ReadOnly, path), notes.AwaitingRefresh[path] != ""
	if file.Layout, err = c.Layout(ctx, agentID); err == nil && !file.exists() {
		err = notFound(readFile.name, path)
	}
	return file, err
}
