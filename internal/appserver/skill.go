package appserver

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/unicode/norm"

	"terraform-provider-letta/internal/api"
)

// SkillFile makes a folder a skill.
const SkillFile = "SKILL.md"

const (
	// uncommittedDigest takes the place of the digest of a file that differs from its last commit.
	uncommittedDigest = "uncommitted"
	readsAtOnce       = 8
)

// SkillFiles are the contents of a skill's files, by their paths in its folder.
type SkillFiles map[string][]byte

// Skill is a skill's folder.
type Skill struct {
	Files SkillFiles
	// Executable lists the files that have the executable bit.
	Executable  []string
	uncommitted []string
}

// SkillSummary is a skill without the contents of its files.
type SkillSummary struct {
	// Digests has the SHA-256 of each file, by its path in composed Unicode.
	Digests    map[string]string
	Executable []string
}

// Summary tells whether two skills differ.
func (s Skill) Summary() SkillSummary {
	digests := map[string]string{}
	for path, content := range s.Files {
		if digests[norm.NFC.String(path)] = digestOf(content); slices.Contains(s.uncommitted, path) {
			digests[norm.NFC.String(path)] = uncommittedDigest
		}
	}
	return SkillSummary{digests, s.Executable}
}

func skillFolder(name string) string { return skillsFolder + name + "/" }

// SkillOf names the skill in whose folder a memory file is, or is "".
func SkillOf(path string) string {
	if parts := strings.SplitN(path, "/", 3); len(parts) == 3 && parts[0] == "skills" {
		return parts[1]
	}
	return ""
}

// Skill reads the files of a skill that wanted picks from the server's disk, as the agent does. Only the
// provider's mod can tell which are executable or uncommitted, so without the mod none is.
func (c *Client) Skill(ctx context.Context, agentID, name string, wanted func(path string) bool) (skill Skill, err error) {
	if skill.Files, err = c.skillFiles(ctx, agentID, name, wanted); err != nil {
		return skill, err
	}
	if len(skill.Files) == 0 {
		return skill, notFound(listFolder.name, "the skill "+name)
	}
	memory, err := c.memoryFolder(ctx, agentID)
	if err != nil {
		return skill, err
	}
	answer, err := c.askMod(ctx, agentID, modRequest{Inspect: &folderInGit{memory, skillFolder(name)}}, nil)
	switch {
	case err != nil && !errors.Is(err, errModMissing):
		return skill, err
	case answer.Failure != "":
		return skill, &Error{Operation: "inspect the skill", Detail: api.Redact(answer.Reason, nil)}
	}
	for path := range skill.Files {
		if slices.Contains(answer.Executable, skillFolder(name)+path) {
			skill.Executable = append(skill.Executable, path)
		}
		if slices.Contains(answer.Uncommitted, skillFolder(name)+path) {
			skill.uncommitted = append(skill.uncommitted, path)
		}
	}
	return skill, nil
}

func (c *Client) skillFiles(ctx context.Context, agentID, name string, wanted func(path string) bool) (SkillFiles, error) {
	paths, err := c.filesBelow(ctx, agentID, skillFolder(name))
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	files := SkillFiles{}
	reads, ctx := errgroup.WithContext(ctx)
	reads.SetLimit(readsAtOnce)
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return !wanted(norm.NFC.String(path)) }) {
		reads.Go(func() error {
			content, err := c.onDisk(ctx, fileKey{agentID, skillFolder(name) + path})
			if content != nil {
				mu.Lock()
				defer mu.Unlock()
				files[path] = []byte(*content)
			}
			return err
		})
	}
	return files, reads.Wait()
}

// CheckSkillIsFree refuses to add a file where the server has another. The same file may be left from an
// apply that failed. For a new skill, whose prior summary is empty, the error is an *api.NameTakenError.
func (c *Client) CheckSkillIsFree(ctx context.Context, agentID, name string, prior, planned SkillSummary) error {
	live, err := c.skillFiles(ctx, agentID, name, func(path string) bool { return planned.Digests[path] != "" && prior.Digests[path] == "" })
	for _, path := range slices.Sorted(maps.Keys(live)) {
		switch {
		case digestOf(live[path]) == planned.Digests[norm.NFC.String(path)]:
		case len(prior.Digests) == 0:
			return &api.NameTakenError{Noun: "app skill", Name: agentID + "/" + name, ID: skillFolder(name)}
		default:
			return fmt.Errorf("the agent has written a file of its own at %s, which would be overwritten. "+
				"Give the local file another name, or delete the agent's file on the server", skillFolder(name)+path)
		}
	}
	return err
}

// WriteSkill writes the files that differ from the prior summary, and removes those that have left, in one
// commit. The agent's own files in the folder stay. The server tells each conversation of the change at its
// next turn, so no prompt is recompiled.
func (c *Client) WriteSkill(ctx context.Context, agentID, name string, prior SkillSummary, skill Skill) error {
	planned := skill.Summary()
	return c.changeMemory(ctx, agentID, "Write the skill "+name, func(Layout) (changes []fileChange, err error) {
		if err := c.CheckSkillIsFree(ctx, agentID, name, prior, planned); err != nil {
			return nil, err
		}
		if err := c.checkSkillNameIsFree(ctx, agentID, name, skill.Files); err != nil {
			return nil, err
		}
		for path := range prior.Digests {
			if planned.Digests[path] == "" {
				changes = append(changes, fileChange{Path: skillFolder(name) + path, Remove: true})
			}
		}
		for path, content := range skill.Files {
			change := fileChange{Path: skillFolder(name) + path, Content: contentOf(string(content)), Executable: slices.Contains(skill.Executable, path)}
			if prior.Digests[path] == "" {
				change.Expect = new("")
			}
			if prior.Digests[path] != planned.Digests[path] || change.Executable != slices.Contains(prior.Executable, path) {
				changes = append(changes, change)
			}
		}
		return changes, nil
	})
}

// DeleteSkill removes the files of the prior summary.
func (c *Client) DeleteSkill(ctx context.Context, agentID, name string, prior SkillSummary) error {
	if err := c.WriteSkill(ctx, agentID, name, prior, Skill{}); !errors.Is(err, ErrAgentGone) {
		return err
	}
	return nil
}

// checkSkillNameIsFree refuses a second skill with one name, of which the model would get only one.
func (c *Client) checkSkillNameIsFree(ctx context.Context, agentID, folder string, files SkillFiles) error {
	memory, err := c.memoryFolder(ctx, agentID)
	if err != nil || files == nil {
		return err
	}
	listed, err := c.list(ctx, memory+"/skills")
	if err != nil {
		return err
	}
	for _, other := range api.Without(listed.Folders, []string{folder}) {
		text, err := c.onDisk(ctx, fileKey{agentID, skillFolder(other) + SkillFile})
		if err != nil {
			return err
		}
		if name := files.Name(folder); text != nil && name == (SkillFiles{SkillFile: []byte(*text)}).Name(other) {
			return fmt.Errorf("the agent's skill in %s has the name %q too, and the model would get only one of them. Change the name in %s",
				skillFolder(other), name, SkillFile)
		}
	}
	return nil
}
