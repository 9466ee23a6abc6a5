package appserver

import (
	"context"
	"path"
	"slices"
	"strings"
)

// Layout says which of an agent's memory files are in its prompt, and what form they must have. An agent
// keeps its layout when the server is upgraded, so one server can have both.
type Layout int

const (
	// OldLayout has the prompt's files below system/.
	OldLayout Layout = iota + 1
	// NewLayout has them at the root, and an index in each folder.
	NewLayout
)

const (
	// indexFile selects the new layout when it is at the root.
	indexFile = "MEMORY.md"
	// newLayoutSince is the first release that is known to give new agents the new layout.
	newLayoutSince = "0.34.12"
)

// Layout reads an agent's layout from its last commit, as the server does for the prompt.
func (c *Client) Layout(ctx context.Context, agentID string) (Layout, error) {
	if err := c.checkAgentExists(ctx, agentID); err != nil {
		return 0, err
	}
	return c.committedLayout(ctx, agentID)
}

func (c *Client) committedLayout(ctx context.Context, agentID string) (Layout, error) {
	info, err := c.Info(ctx)
	if err != nil || info.Version == OldestVersion {
		return OldLayout, err
	}
	names, err := c.committedIn(ctx, agentID, "")
	if slices.Contains(names, indexFile) {
		return NewLayout, err
	}
	return OldLayout, err
}

// LayoutOfNewAgents is for a plan, when the agent does not exist yet. It is 0 for a release that was not tried.
func (i Info) LayoutOfNewAgents() Layout {
	switch {
	case i.Version == OldestVersion:
		return OldLayout
	case i.atLeast(newLayoutSince) && !i.NewerThanTested():
		return NewLayout
	}
	return 0
}

// InPrompt reports whether the model gets a file's text with every request.
func (l Layout) InPrompt(file string) bool {
	if l == NewLayout {
		return path.Ext(file) == ".md" && !strings.Contains(file, "/")
	}
	return path.Ext(file) == ".md" && strings.HasPrefix(file, "system/")
}

// isListed reports whether adding or removing a file can change the prompt, which lists Markdown files or
// their folders. The server lists skills anew at each turn.
func isListed(file string) bool {
	return path.Ext(file) == ".md" && !strings.HasPrefix(file, "skills/")
}

// LabelOf gives the label under which a file would be in the prompt, in either layout, or "".
func LabelOf(file string) string {
	if label, isMarkdown := strings.CutSuffix(strings.TrimPrefix(file, "system/"), ".md"); isMarkdown && CheckLabel(label) == nil {
		return label
	}
	return ""
}

func (l Layout) pathOf(label string) string {
	if l == NewLayout {
		return label + ".md"
	}
	return "system/" + label + ".md"
}
