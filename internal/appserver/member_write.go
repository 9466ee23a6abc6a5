package appserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-letta/internal/api"
)

const (
	skillsFolder = "skills/"
	// maxMemberRounds bounds the attempts while a member is being created, or writes to its memory.
	maxMemberRounds = 5
)

// MemberChange is what a rollout does to one member. All that is unset stays as it is.
type MemberChange struct {
	// AgentSpec has the prompt, the model, their settings and the memory.
	AgentSpec
	// SkillFiles has, by their paths below skills/, the files to write. One with nil is removed.
	SkillFiles map[string]*SkillContent
	Secrets    map[string]string
	Unset      []string
	// Recompile brings open conversations up to date, whether or not a file changes.
	Recompile bool
}

// SkillContent is one file of a skill.
type SkillContent struct {
	Content    []byte
	Executable bool
}

// from is the other side of the change. With that, only the settings that the change has are written.
func (m MemberChange) from() (from AgentSpec) {
	if m.Compaction != nil {
		from.Compaction = &Compaction{}
	}
	return from
}

// CheckMemberChange says why the member cannot take the settings of a change.
func (c *Client) CheckMemberChange(ctx context.Context, member *Member, change MemberChange) error {
	_, _, err := c.settingsPatch(ctx, member.record, cmp.Or(change.Model, member.Model), api.Change[ModelSettings]{To: change.Settings})
	return cmp.Or(err, c.checkCompaction(ctx, change.Compaction))
}

// UpdateMember reads an agent, and makes the change that decide gives for it. Its files change in one commit,
// which is made only if they are as decide has seen them. Open conversations then get all that they lack.
func (c *Client) UpdateMember(ctx context.Context, id string, scope MemberScope, decide func(*Member) (MemberChange, error)) error {
	if !scope.hasMemory() {
		return c.locked(ctx, id, func(*agentLock) error {
			_, _, err := c.beginMemberChange(ctx, id, scope, decide)
			return err
		})
	}
	var blocks []BlockChange
	for round := 0; ; round++ {
		composed := false
		err := c.changeMemory(ctx, id, "Roll out a fleet's files", func(layout Layout) ([]fileChange, error) {
			composed = true
			member, change, err := c.beginMemberChange(ctx, id, scope, decide)
			if blocks = change.Memory; err != nil {
				return nil, err
			}
			return c.memberFiles(ctx, layout, member, change)
		})
		// The server lists a new agent before its memory has a commit, and refuses to tell the layout until then.
		beingCreated := !composed && refusalOf(err) != "" && !errors.Is(err, api.ErrNotFound)
		if err == nil {
			break
		}
		if round == maxMemberRounds || (!beingCreated && !errors.Is(err, errChanged)) {
			return err
		}
		if err := api.Pause(ctx, round); err != nil {
			return err
		}
	}
	return c.locked(ctx, id, func(lock *agentLock) error { return checkInPrompt(lock.prompt, blocks) })
}

// beginMemberChange writes all of the change but its files.
func (c *Client) beginMemberChange(ctx context.Context, id string, scope MemberScope, decide func(*Member) (MemberChange, error)) (*Member, MemberChange, error) {
	record, err := c.agentRecord(ctx, id)
	if err != nil {
		return nil, MemberChange{}, err
	}
	member, err := c.member(ctx, record, scope)
	if err != nil {
		return nil, MemberChange{}, err
	}
	change, err := decide(member)
	if err = cmp.Or(err, c.checkCompaction(ctx, change.Compaction)); err != nil {
		return nil, change, err
	}
	if _, err := c.patchAgent(ctx, record, change.from(), change.AgentSpec); err != nil || len(change.Secrets)+len(change.Unset) == 0 {
		return member, change, err
	}
	secrets := secretChange{agentKey{id}, map[string]string{}, append([]string{}, change.Unset...)}
	maps.Copy(secrets.Set, change.Secrets)
	_, err = applySecrets.call(ctx, c, secrets)
	return member, change, err
}

func (c *Client) memberFiles(ctx context.Context, layout Layout, member *Member, change MemberChange) (files []fileChange, err error) {
	if change.Recompile {
		files = append(files, fileChange{Path: indexFile, refresh: true})
	}
	growth := 0
	for _, block := range change.Memory {
		seen, found := member.Blocks[block.Label]
		block.Guard = func(live Block) error {
			if block.Text == nil || live.HoldsOnly(*block.Text) || (found && slices.Contains(live.texts, seen.Text)) {
				return nil
			}
			return fmt.Errorf("%w: its text of %q is not the one that was read. If that lasts, the file is not committed, or not where the agent's layout keeps it", errChanged, block.Label)
		}
		changes, err := c.fileChanges(ctx, member.ID, layout, block)
		if err != nil {
			return nil, err
		}
		if files = append(files, changes...); block.Text != nil || !found {
			growth += len(block.Initial) - len(seen.Text)
		}
	}
	if growth > 0 {
		if err := c.CheckPromptFits(ctx, member.ID, growth); err != nil {
			return nil, err
		}
	}
	for path, file := range change.SkillFiles {
		written := fileChange{Path: skillsFolder + path, Remove: file == nil, Expect: new(member.SkillDigests[path])}
		if file != nil {
			written.Content, written.Executable = contentOf(string(file.Content)), file.Executable
		}
		files = append(files, written)
		if name, inside, _ := strings.Cut(path, "/"); file != nil && strings.EqualFold(inside, SkillFile) {
			if err := c.checkSkillNameIsFree(ctx, member.ID, name, SkillFiles{inside: file.Content}); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

type (
	// signUp is the body of an agent_create. The server has no default for a setting that it lacks, but the model's own.
	signUp struct {
		agentBody
		Blocks []signUpBlock `json:"memory_blocks,omitempty"`
	}
	signUpBlock struct {
		Label       string `json:"label"`
		Description string `json:"description"`
		Value       string `json:"value"`
	}
)

// SignUpBody gives the body of the agent_create that makes an agent with the spec's prompt, model, settings, memory and tags.
func SignUpBody(spec AgentSpec) string {
	settings := rawObject{}
	changeKey(settings, "context_window_limit", nil, spec.Settings.ContextWindow)
	changeKey(settings, "max_tokens", nil, spec.Settings.MaxOutputTokens)
	changeKey(settings, "reasoning_effort", nil, spec.Settings.ReasoningEffort)
	settings.set("sampling_params", rawObject{"temperature": encode(spec.Settings.Temperature)}, spec.Settings.Temperature != nil)
	body := signUp{agentBody: agentBody{System: spec.System, Model: spec.Model, ModelSettings: settings, Tags: slices.Sorted(slices.Values(spec.Tags))}}
	if spec.Compaction != nil {
		body.Compaction = compactionPatch(nil, &Compaction{}, spec.Compaction)
	}
	for _, block := range spec.Memory {
		description := cmp.Or(oneLine(*cmp.Or(block.Description, new(""))), block.Label)
		body.Blocks = append(body.Blocks, signUpBlock{block.Label, escaped(description), escaped(PlainText(block.Initial))})
	}
	return string(encode(body))
}
