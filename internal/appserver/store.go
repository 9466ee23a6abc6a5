package appserver

import (
	"context"
	"encoding/json"
	"path"
)

// What belongs to agents by their tags is kept in JSON files in the provider's folder on the server. The mod
// writes them, because the server's own request can leave half a file and cannot delete one.

type storedFile struct {
	// Path is below ownFolder.
	Path string `json:"path"`
	// Content is nil to delete the file.
	Content json.RawMessage `json:"content,omitempty"`
}

func (c *Client) store(ctx context.Context, file string, content json.RawMessage) error {
	return c.runJob(ctx, noAgent, job{Store: &storedFile{file, content}})
}

// stored is nil for a missing file. It needs no mod.
func (c *Client) stored(ctx context.Context, file string) ([]byte, error) {
	return c.inSettingsFolder(ctx, path.Join(ownFolder, file))
}
