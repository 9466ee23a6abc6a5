package migrate

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"terraform-provider-letta/internal/appserver"
	"terraform-provider-letta/internal/client"
)

const (
	blocksFolder = "blocks"
	indexPath    = historyFolder + "/MEMORY.md"
	timeFormat   = "2006-01-02 15:04:05Z"
)

const indexHeading = `# Your history from the old server

Read an index with Memory, and then the files that it names. Times are in UTC. A line that ends in \ goes on in the next one.

`

// copyHistory writes all that the agent reads on demand: each kind to a folder, with an index.
func (c *agentCopy) copyHistory(ctx context.Context, aside []section) error {
	contents := indexHeading
	for _, part := range []struct {
		kind   kind
		folder string
		fill   func(context.Context, *series) error
	}{
		{blocks, blocksFolder, func(_ context.Context, s *series) error { return addSections(s, aside) }},
		{passages, "passages", c.addPassages}, {documents, "documents", c.addDocuments}, {messages, "messages", c.addMessages},
	} {
		found := 0
		index := &series{folder: historyFolder, save: func(file textFile) error {
			// Only what is counted as found may be counted as arrived.
			file.entries, contents = 0, contents+fmt.Sprintf("- %s: %s\n", file.path, file.about)
			return c.save(ctx, part.kind, file)
		}}
		files := &series{folder: path.Join(historyFolder, part.folder), save: func(file textFile) error {
			found += file.entries
			if err := c.save(ctx, part.kind, file); err != nil {
				return err
			}
			return index.add("index-of-"+part.folder, strings.TrimSuffix(path.Base(file.path), ".txt"), file.path+": "+file.about)
		}}
		err := part.fill(ctx, files)
		if err == nil {
			err = files.flush()
		}
		if err == nil {
			err = index.flush()
		}
		if c.counts[part.kind].found += found; err != nil {
			return fmt.Errorf("copying the %s: %w", part.folder, err)
		}
	}
	return c.save(ctx, blocks, textFile{path: indexPath, text: contents})
}

func addSections(s *series, sections []section) error {
	for _, section := range slices.SortedFunc(slices.Values(sections), func(a, b section) int { return strings.Compare(a.label, b.label) }) {
		if err := addWhole(s, section.label, section.label, section.text); err != nil {
			return err
		}
	}
	return nil
}

// addWhole gives a text files of its own.
func addWhole(s *series, name, title, text string) error {
	if err := s.add(name, title, text); err != nil {
		return err
	}
	return s.flush()
}

func addDated(s *series, date time.Time, note, text string) error {
	stamp := date.UTC().Format(timeFormat)
	return s.add(date.UTC().Format(time.DateOnly), stamp, fmt.Sprintf("[%s]%s\n%s\n", stamp, note, text))
}

func (c *agentCopy) addPassages(ctx context.Context, s *series) error {
	for passage, err := range c.v1.AgentPassages(ctx, c.old.ID) {
		if err != nil {
			return err
		}
		note := ""
		if len(passage.Tags) > 0 {
			note = " tags: " + strings.Join(slices.Sorted(slices.Values(passage.Tags)), ", ")
		}
		if err := addDated(s, passage.CreatedAt, note, passage.Text); err != nil {
			return err
		}
	}
	return nil
}

func (c *agentCopy) addDocuments(ctx context.Context, s *series) error {
	for _, folder := range slices.SortedFunc(slices.Values(c.old.Folders), func(a, b client.FolderRef) int { return strings.Compare(a.Name, b.Name) }) {
		for document, err := range c.v1.Documents(ctx, folder.ID) {
			if err == nil {
				err = addWhole(s, slug(document.Name), oneLine(folder.Name+"/"+document.Name), document.Text)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *agentCopy) addMessages(ctx context.Context, s *series) error {
	for message, err := range c.v1.History(ctx, c.old.ID) {
		if err == nil {
			err = addDated(s, message.Date, "", message.Text)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// removeStale takes away the files of earlier runs whose content V1 has deleted, or that now have another name.
func (c *agentCopy) removeStale(ctx context.Context) error {
	for _, file := range slices.Sorted(maps.Keys(c.record.Files)) {
		if !strings.HasPrefix(file, historyFolder+"/") || c.saved[file] {
			continue
		}
		live, err := c.read(ctx, file)
		if err != nil {
			return err
		}
		if live != nil && c.record.wrote(file, *live) {
			c.pending = append(c.pending, pendingWrite{FileWrite: appserver.FileWrite{Path: file, From: live}})
		}
		delete(c.record.Files, file)
	}
	return nil
}
