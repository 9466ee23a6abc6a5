package appserver

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"path"
	"regexp"

	"terraform-provider-letta/internal/api"
)

// Every write to memory is a job for the provider's mod, which takes the server's lock, checks what it
// expects to find, and makes one commit or none.

// maxCommitRounds bounds the attempts while the agent keeps writing, or the server keeps reloading.
const maxCommitRounds = 8

type (
	job struct {
		ID      string       `json:"id"`
		Memory  string       `json:"memory"`
		Message string       `json:"message"`
		Changes []fileChange `json:"changes,omitempty"`
		// KeepIndexes gives each folder the index that the new layout demands.
		KeepIndexes bool `json:"keepIndexes,omitempty"`
		// NeedRefresh is added to the ledger, and Refreshed is taken from it.
		NeedRefresh []string          `json:"needRefresh,omitempty"`
		Refreshed   map[string]string `json:"refreshed,omitempty"`
		// Store takes the place of a commit.
		Store *storedFile `json:"store,omitempty"`
	}
	// fileChange has at most one of Content, Remove and From. With none, the file stays as it is.
	fileChange struct {
		Path    string `json:"path"`
		Content []byte `json:"content,omitzero"`
		Remove  bool   `json:"remove,omitempty"`
		// From is a file to move here, with whatever it holds by then. The path must be free.
		From       string `json:"from,omitempty"`
		Executable bool   `json:"executable,omitempty"`
		// ReadOnly is left as it is when nil.
		ReadOnly *bool `json:"readOnly,omitempty"`
		// Expect is the digest of the file on disk, or "" for no file. When nil, any file is overwritten.
		Expect *string `json:"expect,omitempty"`
		// refresh says that the agent gets the change only after a recompile or a reload.
		refresh bool
	}
)

// errChanged means that a file was not as expected, so nothing was written.
var errChanged = errors.New("the agent keeps changing its memory")

// nodeWarning is printed by the Node.js that runs the repository's hook.
var nodeWarning = regexp.MustCompile(`(?m)^(\(node:\d+\) |\(Use .node ).*$`)

func digestOf(content []byte) string {
	digest := sha256.Sum256(content)
	return hex.EncodeToString(digest[:])
}

// expected is for a write that is based on this reading of the file.
func (f File) expected() *string {
	if f.OnDisk == nil {
		return new("")
	}
	return new(digestOf([]byte(*f.OnDisk)))
}

// contentOf is never nil, which would leave the file as it is.
func contentOf(text string) []byte {
	return append([]byte{}, text...)
}

// changeMemory commits the changes that compose gives, and then brings them to the agent. If a file is not
// as compose has seen it, compose runs again. After an *api.StalePromptError, the commit may exist.
func (c *Client) changeMemory(ctx context.Context, agentID, message string, compose func(Layout) ([]fileChange, error)) error {
	j := job{Message: message + " (Terraform)"}
	err := c.locked(ctx, agentID, func(*agentLock) error {
		layout, err := c.Layout(ctx, agentID)
		if err != nil {
			return err
		}
		for round := 1; ; round++ {
			if j.Changes, err = compose(layout); err != nil || len(j.Changes) == 0 {
				return err
			}
			j.KeepIndexes, j.NeedRefresh = layout == NewLayout, needingRefresh(j.Changes)
			if err := c.runJob(ctx, agentID, j); !errors.Is(err, errChanged) || round == maxCommitRounds {
				return err
			}
		}
	})
	switch {
	case len(j.NeedRefresh) == 0:
		return err
	case api.MayHaveActed(err):
		return errors.Join(err, stalePrompt(agentID, errors.New("the change was not confirmed")))
	case err != nil:
		return err
	}
	if err := c.refresh(ctx, agentID); err != nil {
		return stalePrompt(agentID, err)
	}
	return nil
}

func needingRefresh(changes []fileChange) (paths []string) {
	for _, change := range changes {
		if change.refresh {
			paths = append(paths, change.Path)
		}
		if change.From != "" {
			paths = append(paths, change.From)
		}
	}
	return paths
}

// runJob may be repeated: the mod accepts a file that is as the job wants it.
func (c *Client) runJob(ctx context.Context, agentID string, j job) (err error) {
	operation := "commit to the agent's memory"
	if j.Store != nil {
		operation = "write " + j.Store.Path
	}
	if j.Memory, err = c.memoryFolder(ctx, agentID); err != nil {
		return err
	}
	for round := 1; ; round++ {
		answer, err := c.sendJob(ctx, agentID, j)
		switch missing := errors.Is(err, errModMissing); {
		case err != nil && !missing:
			return err
		case answer.Failure == "changed":
			return fmt.Errorf("%w: %s is not as expected", errChanged, answer.Reason)
		case answer.Failure == "refused":
			reason := api.Redact(nodeWarning.ReplaceAllString(answer.Reason, ""), nil)
			return &Error{Operation: "the commit", Detail: reason, refusal: reason}
		case answer.Failure == "" && !missing:
			return nil
		case answer.Failure == "failed" || round == maxCommitRounds:
			return &Error{Operation: operation, Detail: api.Redact(cmp.Or(answer.Reason, errModMissing.Error()), nil), Fate: api.Fate{Unknown: true}}
		case missing:
			c.mod.Store(nil)
		}
	}
}

func (c *Client) sendJob(ctx context.Context, agentID string, j job) (modAnswer, error) {
	status, err := c.ensureMod(ctx)
	if err != nil {
		return modAnswer{}, err
	}
	j.ID = rand.Text()
	file := hostWrite{path.Join(status.SettingsFolder, ownFolder, "jobs", j.ID+".json"), string(encode(j))}
	return c.askMod(ctx, agentID, modRequest{ID: j.ID, Job: true}, func(ctx context.Context, conn *connection) error {
		_, err := writeHostFile.send(ctx, c, conn, file)
		return err
	})
}
