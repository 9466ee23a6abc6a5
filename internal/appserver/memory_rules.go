package appserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"terraform-provider-letta/internal/api"
)

const (
	// maxFileBytes is the most that the server reads from git. It leaves a larger file out of the prompt, in silence.
	maxFileBytes = 1 << 20
	// These three are the default limits of the new layout.
	MaxFileCharacters   = 20_000
	MaxPromptCharacters = 65_536
	maxFolderDepth      = 2
	limitsFile          = ".memfs.config.json"
)

var (
	// Git quotes a name that is not ASCII, and the server then leaves the file out of the prompt.
	// It also takes a path for a pattern, so that * or [ could reach other files.
	pathSegment = regexp.MustCompile(`^[\w.@+=,-]([\w.@+=, -]*[\w.@+=,-])?$`)
	// These two are the patterns of the server's pre-commit hook.
	checkedMarkdown = regexp.MustCompile(`^(memory/)?(system|reference)/.*\.md$`)
	flatSkill       = regexp.MustCompile(`^(memory/)?skills/[^/]+\.md$`)

	replacementPattern = regexp.MustCompile("\\$[$&'`]")
)

// IsMod reports whether a path is under mods/, where code runs in the server's own process.
// The server's file system may ignore case.
func IsMod(path string) bool {
	return strings.HasPrefix(strings.ToLower(path), "mods/")
}

// CheckPath refuses a path that the server would refuse, rewrite, or store to no effect.
func CheckPath(path string) error {
	for segment := range strings.SplitSeq(path, "/") {
		switch {
		case segment == "" || segment == "." || strings.HasPrefix(segment, ".."):
			return fmt.Errorf(`%q must be a plain relative path to a file, as in "reference/prices.md", with no empty, "." or ".." part`, path)
		case strings.EqualFold(segment, ".git"):
			return fmt.Errorf("%q is inside git's own folder, which is not memory. Choose another path", path)
		case !pathSegment.MatchString(segment):
			return fmt.Errorf("the server cannot handle the name %q. Use ASCII letters, digits and . _ - + = , @ and put / between folders", segment)
		}
	}
	switch {
	case checkedMarkdown.MatchString(path) && strings.Contains(path, " "):
		return fmt.Errorf("the server cannot commit Markdown with a space in its path under system/ or reference/. Use %q", strings.ReplaceAll(path, " ", "-"))
	case flatSkill.MatchString(path):
		return fmt.Errorf("a skill is a folder. Use %q", strings.TrimSuffix(path, ".md")+"/SKILL.md")
	case path == limitsFile:
		return fmt.Errorf("the server lets no client commit %s. Change it in the memory's git repository, on the server's host", path)
	case slices.Contains([]string{"system", "reference", "skills", "mods"}, path):
		return fmt.Errorf("%q is a folder. Name a file in it", path)
	case strings.HasPrefix(path, "system/") && !strings.HasSuffix(path, ".md"):
		return fmt.Errorf("only files that end in .md reach the prompt from system/. Rename %q, or put it in another folder", path)
	}
	return nil
}

// LayoutError is a file that would have no effect, or an unwanted one, in an agent's layout.
type LayoutError struct{ reason string }

func (e *LayoutError) Error() string { return e.reason }

// CheckPlace returns a *LayoutError for a path that belongs to the other layout.
func (l Layout) CheckPlace(path string) error {
	switch {
	case l == NewLayout && strings.HasPrefix(path, "system/"):
		return &LayoutError{fmt.Sprintf("the agent has the new memory layout, with a %s at its root, so %s is not in its prompt", indexFile, path)}
	case l == OldLayout && path == indexFile:
		return &LayoutError{fmt.Sprintf("the agent has the old memory layout, and a %s at its root would take all of system/ out of its prompt", indexFile)}
	}
	return nil
}

// isChecked reports whether the server checks a file's frontmatter.
func (l Layout) isChecked(path string) bool {
	if l == NewLayout {
		return isListed(path)
	}
	return checkedMarkdown.MatchString(path)
}

// AsStored is the text that is written for content. The server's check of frontmatter fails on Windows
// line ends and a byte order mark, which it drops from the prompt in any case.
func (l Layout) AsStored(path, content string) string {
	if !l.isChecked(path) {
		return content
	}
	return PlainText(content)
}

// PlainText drops a byte order mark and Windows line ends.
func PlainText(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n")
}

// CheckSize refuses a text that is too large for any memory file.
func CheckSize(content string) error {
	if len(content) > maxFileBytes {
		return fmt.Errorf("the text has %d bytes, and the server cannot read back more than %d. Split it into several files", len(content), maxFileBytes)
	}
	return nil
}

// CheckFile refuses a file that the server would refuse, or that would not reach the model as it is.
func (l Layout) CheckFile(path, content string) error {
	content = l.AsStored(path, content)
	if err := cmp.Or(l.CheckPlace(path), CheckSize(content), l.checkFrontmatter(path, content)); err != nil {
		return err
	}
	// The server puts memory into the prompt with JavaScript's replaceAll, which takes these for patterns.
	if pattern := replacementPattern.FindString(content); pattern != "" && l.InPrompt(path) {
		return fmt.Errorf("the server would replace the %s in the text when it builds the prompt. Put the text in the agent's memory argument, "+
			"which keeps it whole, or put a space after the dollar sign", pattern)
	}
	if name := SkillOf(path); strings.EqualFold(path, skillFolder(name)+SkillFile) && string(WithWholeDescription([]byte(content))) != content {
		return errors.New("the model would get only a part of the skill's description. Write the description on one line, or use a letta_app_skill")
	}
	return nil
}

// CheckLimits refuses a file that is past the default limits of the layout. A write is left to the
// server's own check, since an agent's .memfs.config.json can raise them.
func (l Layout) CheckLimits(path, content string) error {
	switch length := utf8.RuneCountInString(l.AsStored(path, content)); {
	case l != NewLayout || !isListed(path):
	case length > MaxFileCharacters:
		return fmt.Errorf("the text has %d characters, and the limit for a Markdown file is %d. Split it into several files", length, MaxFileCharacters)
	case strings.Count(path, "/") > maxFolderDepth:
		return fmt.Errorf("Markdown can be at most %d folders deep. Choose a shorter path", maxFolderDepth)
	}
	return nil
}

// HasOwnLimits reports whether an agent's memory has a file that changes the default limits.
func (c *Client) HasOwnLimits(ctx context.Context, agentID string) (bool, error) {
	limits, err := c.onDisk(ctx, fileKey{agentID, limitsFile})
	return limits != nil, err
}

// checkFrontmatter goes line by line, as the server does. It is not YAML.
func (l Layout) checkFrontmatter(path, content string) error {
	if !l.isChecked(path) {
		return nil
	}
	required, allowed, example := []string{"description"}, []string{"description", "limit"}, ""
	if l == NewLayout {
		required, example = []string{"name", "description"}, "  name: Prices\n"
		allowed = required
	}
	example = ":\n\n  ---\n" + example + "  description: What the file is for\n  ---\n  The text"
	lines := strings.Split(content, "\n")
	length := slices.Index(lines[1:], "---")
	switch isIndex := l == NewLayout && strings.HasSuffix("/"+path, "/"+indexFile); {
	case isIndex && lines[0] == "---":
		return fmt.Errorf("a %s has no frontmatter. Remove the lines from --- to ---", indexFile)
	case isIndex:
		return nil
	case lines[0] != "---":
		return errors.New("the text must start with frontmatter, with nothing before it" + example)
	case length < 0:
		return errors.New("the frontmatter has no end. Close it with a line that is exactly ---")
	}
	var keys []string
	for _, line := range lines[1 : 1+length] {
		key, value, _ := strings.Cut(line, ":")
		key = strings.TrimSpace(key)
		switch continues := strings.HasPrefix(line, " ") || strings.HasPrefix(line, "\t"); {
		case line == "" || (continues && l == OldLayout):
			continue
		case continues && !slices.Contains(allowed, key):
			return errors.New("in the agent's memory layout, each value of the frontmatter must be on one line" + example)
		case key == "read_only":
			return errors.New("the server lets no client set read_only. Remove it: a file with `content` is read-only for the agent's memory tool")
		case !slices.Contains(allowed, key):
			return fmt.Errorf("the frontmatter has the key %q, and the agent's memory layout allows only %s. Remove the key, or move it into the text",
				key, strings.Join(allowed, " and "))
		case slices.Contains(required, key) && strings.TrimSpace(value) == "":
			return fmt.Errorf("the frontmatter's %s is empty. Write it on the same line", key)
		}
		keys = append(keys, key)
	}
	if missing := api.Without(required, keys); len(missing) > 0 {
		return fmt.Errorf("in the agent's memory layout, the frontmatter needs a %s%s", missing[0], example)
	}
	return nil
}
