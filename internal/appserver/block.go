package appserver

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// A block is a labelled text in an agent's prompt. It is a Markdown file, whose path and frontmatter follow the agent's layout.

var (
	labelPattern = regexp.MustCompile(`^\w[\w-]{0,63}$`)
	// The server puts memory into the prompt with JavaScript's replaceAll. These are the patterns that it
	// replaces, of which the last two stand for parts of the system prompt.
	asTheModelSees = strings.NewReplacer("$$", "$", "$&", "{CORE_MEMORY}", "$'", "", "$`", "")
)

// CheckLabel refuses a label that is not a safe name for a file in both layouts.
func CheckLabel(label string) error {
	switch {
	case !labelPattern.MatchString(label):
		return fmt.Errorf("the label %q must have 1 to 64 ASCII letters, digits, underscores and hyphens, and cannot start with a hyphen", label)
	case strings.EqualFold(label+".md", indexFile):
		return fmt.Errorf("the label %q is the name of the server's own index. Choose another", label)
	}
	return nil
}

// Block is a block as the server has it.
type Block struct {
	// Description is "" for the default, which is the label.
	Description string
	ReadOnly    bool
	// texts has the committed text and the one on disk, as the model would see them.
	texts []string
}

// OtherThan gives the block's text, and reports whether that differs from the given one.
func (b Block) OtherThan(text string) (string, bool) {
	i := slices.IndexFunc(b.texts, func(live string) bool { return live != PlainText(text) })
	return b.texts[max(i, 0)], i >= 0
}

// HoldsOnly reports whether overwriting the block would lose nothing but this text.
func (b Block) HoldsOnly(text string) bool {
	_, differs := b.OtherThan(text)
	return !differs
}

// DescribedAs compares descriptions as they are stored.
func (b Block) DescribedAs(label, description string) bool {
	return cmp.Or(b.Description, label) == cmp.Or(oneLine(description), label)
}

func blockOf(label string, file File) (block Block) {
	for _, stored := range []*string{file.Committed, file.OnDisk} {
		if stored != nil {
			block.texts = append(block.texts, asTheModelSees.Replace(bodyOf(*stored)))
		}
	}
	if description := asTheModelSees.Replace(oneLine(strings.TrimLeft(fieldOf(file.Text(), "description").written, "|>-+"))); description != label {
		block.Description = description
	}
	return block
}

func bodyOf(stored string) string {
	return stored[len(frontmatter.FindString(stored)):]
}

// escaped doubles each dollar sign that would start a pattern.
func escaped(text string) string {
	var out strings.Builder
	for i := range len(text) {
		if out.WriteByte(text[i]); text[i] == '$' && i+1 < len(text) && strings.IndexByte("$&'`", text[i+1]) >= 0 {
			out.WriteByte('$')
		}
	}
	return out.String()
}

func (l Layout) heading(label, description string) string {
	name := ""
	if l == NewLayout {
		name = "name: " + label + "\n"
	}
	return "---\n" + name + "description: " + escaped(cmp.Or(oneLine(description), label)) + "\n---\n"
}

// BlockCharacters counts a block against the limits of the new layout, which hold for both.
func BlockCharacters(label, description, text string) int {
	return utf8.RuneCountInString(NewLayout.heading(label, description) + escaped(PlainText(text)))
}

// Memory is some of an agent's blocks.
type Memory struct {
	// Blocks lacks the labels that the agent does not have.
	Blocks map[string]Block
	// AwaitsRefresh says that a change of a block is committed, and open conversations may not have it.
	AwaitsRefresh bool
}

// Memory reads the blocks with these labels.
func (c *Client) Memory(ctx context.Context, agentID string, labels []string) (Memory, error) {
	layout, err := c.Layout(ctx, agentID)
	if err != nil {
		return Memory{}, err
	}
	notes, err := c.ledger(ctx, agentID)
	if err != nil {
		return Memory{}, err
	}
	memory := Memory{Blocks: map[string]Block{}}
	for _, label := range labels {
		path := layout.pathOf(label)
		file, err := c.file(ctx, fileKey{agentID, path})
		if err != nil {
			return Memory{}, err
		}
		if memory.AwaitsRefresh = memory.AwaitsRefresh || notes.AwaitingRefresh[path] != ""; file.exists() {
			block := blockOf(label, file)
			block.ReadOnly = slices.Contains(notes.ReadOnly, path)
			memory.Blocks[label] = block
		}
	}
	return memory, nil
}
