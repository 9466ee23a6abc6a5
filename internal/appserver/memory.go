package appserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"terraform-provider-letta/internal/api"
)

// An agent's memory is a git repository. The server's own requests write a file to disk and then commit it.
// If the commit fails, the file stays on disk and reads back, while the prompt is made from the last commit.
// So this client reads both. Reads need no mod, since a plan must not write one.

type (
	fileKey struct {
		AgentID string `json:"agent_id"`
		Path    string `json:"path"`
	}
	fileRead struct {
		fileKey
		Encoding string `json:"encoding"`
	}
	fileAtRef struct {
		AgentID string `json:"agent_id"`
		Path    string `json:"file_path"`
		Ref     string `json:"ref"`
	}
	bytesReply struct {
		Content []byte `json:"content"`
	}
	textReply struct {
		Content *string `json:"content"`
	}
)

func (r bytesReply) whole() bool { return r.Content != nil }
func (r textReply) whole() bool  { return r.Content != nil }

var (
	readFile      = command[fileRead, bytesReply]{name: "read_memory_file"}
	readCommitted = command[fileAtRef, textReply]{name: "memory_file_at_ref"}
)

// File is a memory file. Each side is nil where the file is missing.
type File struct {
	OnDisk, Committed *string
}

// Text is the committed text, which the model is sent. For a file with no commit, it is the text on disk.
func (f File) Text() string {
	switch {
	case f.Committed != nil:
		return *f.Committed
	case f.OnDisk != nil:
		return *f.OnDisk
	}
	return ""
}

// Uncommitted reports whether the disk and the last commit differ.
func (f File) Uncommitted() bool {
	return f.OnDisk == nil || f.Committed == nil || *f.OnDisk != *f.Committed
}

// HoldsOnly reports whether overwriting the file would lose nothing but this text.
func (f File) HoldsOnly(text string) bool {
	return (f.OnDisk == nil || *f.OnDisk == text) && (f.Committed == nil || *f.Committed == text)
}

// isFreeFor reports whether a new file with this text may take the path. The same text may be left from an
// apply that failed, and an empty index is one that a commit has added.
func (f File) isFreeFor(text string) bool {
	return f.HoldsOnly(text) || f.HoldsOnly("")
}

func (f File) exists() bool {
	return f.OnDisk != nil || f.Committed != nil
}

// newest is the text on disk, which may be ahead of the last commit. It is nil for a missing file.
func (f File) newest() *string {
	return cmp.Or(f.OnDisk, f.Committed)
}

// ErrAgentGone comes with api.ErrNotFound for a file whose agent was deleted. The file is still on disk.
var ErrAgentGone = errors.New("the agent does not exist")

// File reads a memory file.
func (c *Client) File(ctx context.Context, agentID, path string) (File, error) {
	file, err := c.file(ctx, fileKey{agentID, path})
	if err == nil && !file.exists() {
		err = notFound(readFile.name, path)
	}
	return file, err
}

// checkAgentExists comes before any use of memory: the server would make a repository for any ID.
func (c *Client) checkAgentExists(ctx context.Context, agentID string) error {
	_, err := c.agentRecord(ctx, agentID)
	if errors.Is(err, api.ErrNotFound) {
		return fmt.Errorf("%w: %w", ErrAgentGone, err)
	}
	return err
}

// onDisk is nil for a missing file.
func (c *Client) onDisk(ctx context.Context, key fileKey) (*string, error) {
	memory, err := c.memoryFolder(ctx, key.AgentID)
	if err != nil {
		return nil, err
	}
	content, err := c.readIfThere(ctx, path.Join(memory, key.Path), func() (bytesReply, error) { return readFile.call(ctx, c, fileRead{key, "base64"}) })
	if content == nil {
		return nil, err
	}
	return new(string(content)), err
}

func (c *Client) file(ctx context.Context, key fileKey) (File, error) {
	if err := c.checkAgentExists(ctx, key.AgentID); err != nil {
		return File{}, err
	}
	disk, err := c.onDisk(ctx, key)
	if err != nil {
		return File{}, err
	}
	head, err := readCommitted.call(ctx, c, fileAtRef{key.AgentID, key.Path, "HEAD"})
	if refusalOf(err) == "" && (err != nil || !strings.HasPrefix(*head.Content, treeHeading)) {
		return File{OnDisk: disk, Committed: head.Content}, err
	}
	// The commit lacks the path, or has a folder there, or has a file that is larger than the server reads from git.
	folder, name := path.Split(key.Path)
	names, err := c.committedIn(ctx, key.AgentID, folder)
	if slices.Contains(names, name) {
		return File{OnDisk: disk, Committed: disk}, err
	}
	return File{OnDisk: disk}, err
}

// treeHeading starts what git shows for a folder.
const treeHeading = "tree HEAD:"

// committedIn lists a folder of the last commit. The folder is "" or ends in a slash, and so do the folders in it.
func (c *Client) committedIn(ctx context.Context, agentID, folder string) ([]string, error) {
	reply, err := readCommitted.call(ctx, c, fileAtRef{agentID, folder, "HEAD"})
	if err == nil {
		_, names, _ := strings.Cut(*reply.Content, "\n\n")
		return strings.Split(names, "\n"), nil
	}
	if refusalOf(err) == "" || folder == "" {
		return nil, err
	}
	parent, name := path.Split(strings.TrimSuffix(folder, "/"))
	if names, parentErr := c.committedIn(ctx, agentID, parent); parentErr != nil || !slices.Contains(names, name+"/") {
		return nil, parentErr
	}
	return nil, err
}
