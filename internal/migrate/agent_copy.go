package migrate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-letta/internal/api"
	"terraform-provider-letta/internal/appserver"
	"terraform-provider-letta/internal/client"
)

const (
	// batchBytes bounds how much of a history is held at once. Most agents need a single commit.
	batchBytes = 512 << 10
	// maxAttempts is for an agent that learns between a read of its memory and the commit.
	maxAttempts   = 5
	commitMessage = "Copy from the V1 server (terraform-provider-letta migrate)"
)

var errOldLayout = errors.New("the new agent has the old memory layout, in which a locked-down agent cannot read its history. " +
	"Create it with Letta Code " + appserver.TestedVersion)

// agentCopy is one attempt to bring one agent up to date.
type agentCopy struct {
	*migration
	outcome
	old *client.Agent
	// target is nil in a dry run, for a member that does not exist yet.
	target *appserver.Agent

	record *record
	// storedRecord is the record as the server has it, or nil.
	storedRecord *string
	// saved has the paths of the history's files.
	saved        map[string]bool
	pending      []pendingWrite
	pendingBytes int
}

// pendingWrite is a write, with what has arrived once it reads back.
type pendingWrite struct {
	appserver.FileWrite
	kind    kind
	entries int
}

// copyAgent starts over when the agent, or a run that was killed, has changed a file since it was read.
func (m *migration) copyAgent(ctx context.Context, old *client.Agent, target *appserver.Agent) (result outcome, err error) {
	for range maxAttempts {
		c := &agentCopy{migration: m, old: old, target: target, saved: map[string]bool{}, outcome: outcome{written: result.written}}
		err = c.copy(ctx)
		if result = c.outcome; !errors.Is(err, appserver.ErrMemoryChanged) {
			break
		}
	}
	return result, err
}

func (c *agentCopy) copy(ctx context.Context) (err error) {
	sections := sectionsOf(c.old)
	c.counts[blocks].found = len(sections)
	if c.storedRecord, err = c.read(ctx, recordPath); err != nil {
		return err
	}
	if c.record, err = parseRecord(c.storedRecord); err != nil {
		return err
	}
	prompt, err := c.readPrompt(ctx)
	if err != nil {
		return err
	}
	if err := errors.Join(c.copySettings(ctx), c.copySecrets(ctx)); err != nil {
		return err
	}

	// The prompt changes in the last commit, so until then the record must say nothing new about it.
	planned, _ := parseRecord(new(c.record.String()))
	writes := planPrompt(sections, prompt, planned)
	aside := c.setAside(sections, planned)
	// The history counts the blocks that it takes.
	c.counts[blocks].found -= len(aside)
	if err := c.copyHistory(ctx, aside); err != nil {
		return err
	}
	if err := c.removeStale(ctx); err != nil {
		return err
	}
	c.record.takePrompt(planned)
	for _, write := range writes {
		c.pending = append(c.pending, pendingWrite{FileWrite: write})
	}
	if err := c.commit(ctx); err != nil || c.dryRun {
		return err
	}
	return c.checkPrompt(ctx, len(sections)-len(aside), writes)
}

func (c *agentCopy) read(ctx context.Context, path string) (*string, error) {
	if c.target == nil {
		return nil, nil
	}
	return c.app.ReadText(ctx, c.target.ID, path)
}

func (c *agentCopy) readPrompt(ctx context.Context) (map[string]appserver.PromptFile, error) {
	if c.target == nil {
		return nil, nil
	}
	files, err := c.app.PromptFiles(ctx, c.target.ID)
	if _, hasIndex := files["MEMORY.md"]; err == nil && !hasIndex {
		err = errOldLayout
	}
	return files, err
}

// copySettings keeps a member's tags up with V1. The configuration owns those of a named agent. That agent gets
// only a prompt that could not be exported.
func (c *agentCopy) copySettings(ctx context.Context) error {
	var change api.Change[appserver.AgentSpec]
	switch {
	case c.isMember(c.old):
		change.From.Tags, change.To.Tags = c.record.Tags, tagsOf(c.old)
		if c.record.Tags = change.To.Tags; c.target == nil || sameSet(api.MergeSet(change.From.Tags, change.To.Tags, c.target.Tags), c.target.Tags) {
			return nil
		}
	case c.storedRecord == nil && c.target.System == "" && c.old.System != "":
		change.To.System = &c.old.System
	default:
		return nil
	}
	if c.written++; c.dryRun {
		return nil
	}
	_, err := c.app.UpdateAgent(ctx, c.target.ID, change)
	return err
}

func sameSet(a, b []string) bool {
	return len(api.Without(a, b))+len(api.Without(b, a)) == 0
}

// setAside gives the sections whose text goes to files, and says why.
func (c *agentCopy) setAside(sections []section, planned *record) (aside []section) {
	for _, s := range sections {
		switch planned.Sections[s.label].Place {
		case inPrompt:
			continue
		case tooLarge:
			c.note("The block %q is too large for the prompt. Its text is in %s/%s/, and the prompt points there.", s.original, historyFolder, blocksFolder)
		case inConflict:
			c.conflicts = append(c.conflicts, fmt.Sprintf("The block %q was changed on both servers. The new agent keeps its own text. "+
				"V1's is in %s/%s/, and the prompt points there.", s.original, historyFolder, blocksFolder))
		}
		aside = append(aside, s)
	}
	return aside
}

// save brings a file of the history up to date, unless somebody has edited it.
func (c *agentCopy) save(ctx context.Context, of kind, file textFile) (err error) {
	c.saved[file.path] = true
	var live *string
	// A file that no run has written is expected to be missing. The commit checks that.
	if c.record.Files[file.path] != "" {
		if live, err = c.read(ctx, file.path); err != nil {
			return err
		}
	}
	switch {
	case live != nil && *live == file.text:
		c.counts[of].arrived += file.entries
	case live != nil && !c.record.wrote(file.path, *live):
		c.faults = append(c.faults, fmt.Sprintf("%s was edited on the App Server, and is left as it is. Delete it to have it copied again.", file.path))
		return nil
	default:
		c.pending = append(c.pending, pendingWrite{appserver.FileWrite{Path: file.path, From: live, To: &file.text}, of, file.entries})
		c.pendingBytes += len(file.text)
	}
	c.record.Files[file.path] = digest(file.text)
	// Each commit rewrites the record, so the batches grow with it.
	if c.storedRecord != nil && c.pendingBytes < len(*c.storedRecord) || c.pendingBytes < batchBytes {
		return nil
	}
	return c.commit(ctx)
}

// commit writes what is pending together with the record, and reads it back.
func (c *agentCopy) commit(ctx context.Context) error {
	pending, updated := c.pending, c.record.String()
	if len(pending) == 0 && api.Same(c.storedRecord, &updated) {
		return nil
	}
	writes := []appserver.FileWrite{{Path: recordPath, From: c.storedRecord, To: &updated}}
	for _, write := range pending {
		writes = append(writes, write.FileWrite)
	}
	if !c.dryRun {
		if err := c.app.WriteFiles(ctx, c.target.ID, commitMessage, writes); err != nil {
			return err
		}
	}
	c.written += len(writes)
	c.storedRecord, c.pending, c.pendingBytes = &updated, nil, 0
	for _, write := range pending {
		if c.dryRun || appserver.NewLayout.InPrompt(write.Path) {
			continue
		}
		live, err := c.read(ctx, write.Path)
		if err != nil {
			return err
		}
		if !api.Same(live, write.To) {
			c.faults = append(c.faults, write.Path+" does not read back as it was written.")
			continue
		}
		c.counts[write.kind].arrived += write.entries
	}
	return nil
}

// checkPrompt recompiles, and reads the blocks back from the prompt that the server builds.
func (c *agentCopy) checkPrompt(ctx context.Context, sections int, writes []appserver.FileWrite) error {
	prompt, err := c.app.FinishWrites(ctx, c.target)
	if window, full := errors.AsType[*appserver.WindowError](err); full {
		c.faults = append(c.faults, fmt.Sprintf("With its memory, %s. Raise context_window_limit, or choose another model.", window))
	} else if err != nil {
		return err
	}
	var missing []string
	for _, write := range writes {
		// Without a prompt, another client has recompiled first.
		if write.To != nil && prompt != "" && !strings.Contains(oneLine(prompt), oneLine(appserver.PromptFile{Stored: *write.To}.Text())) {
			missing = append(missing, partSuffix.ReplaceAllString(strings.TrimSuffix(write.Path, ".md"), ""))
		}
	}
	for _, label := range slices.Compact(slices.Sorted(slices.Values(missing))) {
		c.faults = append(c.faults, fmt.Sprintf("The prompt that the server builds does not have %q as it was written. The agent may just have replaced it.", label))
		sections -= countIf(c.record.Sections[label].Place == inPrompt)
	}
	c.counts[blocks].arrived += sections
	return nil
}
