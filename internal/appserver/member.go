package appserver

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"
)

// A fleet reads thousands of agents for one plan. So it reads their memory from the disk, where a request
// takes a millisecond or two, and not from git. A write still checks both.

// MemberScope says what to read of each member, beside its settings.
type MemberScope struct {
	// Labels are looked for, and Texts are those of them that are read too.
	Labels, Texts []string
	// SkillFiles are paths below skills/.
	SkillFiles []string
	Secrets    bool
}

func (s MemberScope) hasMemory() bool { return len(s.Labels)+len(s.SkillFiles) > 0 }

// Member is an agent with what a scope asks for. Each map lacks what the agent lacks.
type Member struct {
	*Agent
	Blocks map[string]MemberBlock
	// SkillDigests has the SHA-256 of each file.
	SkillDigests map[string]string
	Secrets      map[string]string
	// Stale says that a change is committed, and open conversations may not have it.
	Stale bool

	record agentRecord
}

// MemberBlock is a block as the model sees it. It is empty for a label whose text was not read.
type MemberBlock struct {
	Text, Description string
}

// AsRead gives the block that a write of this text and description leaves.
func AsRead(label, description, text string) MemberBlock {
	return memberBlockOf(label, NewLayout.heading(label, description)+escaped(PlainText(text)))
}

func memberBlockOf(label, stored string) MemberBlock {
	block := blockOf(label, File{OnDisk: &stored})
	return MemberBlock{Text: block.texts[0], Description: cmp.Or(block.Description, label)}
}

const (
	membersAtOnce = 16
	// membersPerBatch bounds how many members' texts are held at once.
	membersPerBatch = 200
)

// Members reads the agents that have all the tags, by name.
func (c *Client) Members(ctx context.Context, tags []string, scope MemberScope) iter.Seq2[*Member, error] {
	return func(yield func(*Member, error) bool) {
		records, err := c.agentRecords(ctx, "", tags)
		if err != nil {
			yield(nil, err)
			return
		}
		for batch := range slices.Chunk(records, membersPerBatch) {
			members := make([]*Member, len(batch))
			reads, ctx := errgroup.WithContext(ctx)
			reads.SetLimit(membersAtOnce)
			for i, record := range batch {
				reads.Go(func() (err error) {
					members[i], err = c.member(ctx, record, scope)
					return err
				})
			}
			if err := reads.Wait(); err != nil {
				yield(nil, err)
				return
			}
			for _, member := range members {
				if !yield(member, nil) {
					return
				}
			}
		}
	}
}

func (c *Client) member(ctx context.Context, record agentRecord, scope MemberScope) (member *Member, err error) {
	member = &Member{Agent: record.agent(), Blocks: map[string]MemberBlock{}, SkillDigests: map[string]string{}, record: record}
	if scope.Secrets {
		if member.Secrets, err = c.Secrets(ctx, record.ID); err != nil {
			return nil, err
		}
	}
	if !scope.hasMemory() {
		return member, nil
	}
	memory, err := c.memoryFolder(ctx, record.ID)
	if err != nil {
		return nil, err
	}
	// A read of a file would make the repository that the agent's create is about to make.
	root, err := c.list(ctx, memory)
	if err != nil || root.Files == nil {
		return member, err
	}
	if err := c.readBlocks(ctx, member, memory, root, scope); err != nil {
		return nil, err
	}
	for _, file := range scope.SkillFiles {
		content, err := c.onDisk(ctx, fileKey{record.ID, skillsFolder + file})
		if err != nil {
			return nil, err
		}
		if content != nil {
			member.SkillDigests[file] = digestOf([]byte(*content))
		}
	}
	notes, err := c.ledger(ctx, record.ID)
	member.Stale = len(slices.DeleteFunc(slices.Collect(maps.Keys(notes.AwaitingRefresh)), IsMod)) > 0
	return member, err
}

func (c *Client) readBlocks(ctx context.Context, member *Member, memory string, root folderReply, scope MemberScope) (err error) {
	layout, prompt := NewLayout, root
	// A refused write can leave the index on the disk of an agent with the old layout.
	switch indexed, hasSystem := slices.Contains(root.Files, indexFile), slices.Contains(root.Folders, "system"); {
	case !hasSystem || len(scope.Labels) == 0:
	case !indexed:
		layout = OldLayout
	default:
		if layout, err = c.committedLayout(ctx, member.ID); err != nil {
			return err
		}
	}
	if layout == OldLayout {
		if prompt, err = c.list(ctx, memory+"/system"); err != nil {
			return err
		}
	} else if !slices.Contains(root.Files, indexFile) {
		// No file at the root of the old layout is in the prompt.
		return nil
	}
	for _, label := range scope.Labels {
		if !slices.Contains(prompt.Files, label+".md") {
			continue
		}
		if member.Blocks[label] = (MemberBlock{}); !slices.Contains(scope.Texts, label) {
			continue
		}
		stored, err := c.onDisk(ctx, fileKey{member.ID, layout.pathOf(label)})
		if err != nil {
			return err
		}
		member.Blocks[label] = memberBlockOf(label, *cmp.Or(stored, new("")))
	}
	return nil
}
