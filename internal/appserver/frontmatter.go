package appserver

import (
	"cmp"
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"
)

// The server reads frontmatter line by line, with a parser of its own that knows only a part of YAML.

var frontmatter = regexp.MustCompile(`(?s)\A\x{FEFF}?---\r?\n(.*?\n)---(?:\r?\n|\z)`)

// field is one key of a file's frontmatter, with the indented lines that follow it.
type field struct {
	start, end int
	// written is what follows the key, and value is what that means in YAML, on one line.
	written, value string
}

func fieldOf(text, key string) field {
	bounds := frontmatter.FindStringSubmatchIndex(text)
	if bounds == nil {
		return field{}
	}
	at := regexp.MustCompile(`(?m)^` + key + `:(.*\n(?:(?:[ \t].*|\r?)\n)*)`).FindStringSubmatchIndex(text[bounds[2]:bounds[3]])
	if at == nil {
		return field{}
	}
	found := field{start: bounds[2] + at[0], end: bounds[2] + at[1], written: strings.TrimSpace(text[bounds[2]+at[2] : bounds[2]+at[3]])}
	// Plain text is taken as it is, since authors often put a colon or a # in it, which YAML would not allow.
	found.value = found.written
	var parsed map[string]string
	if strings.IndexAny(found.written, `"'|>`) == 0 && yaml.Unmarshal([]byte(text[found.start:found.end]), &parsed) == nil {
		found.value = parsed[key]
	}
	found.value = oneLine(found.value)
	return found
}

func oneLine(text string) string {
	return strings.Join(strings.Fields(text), " ")
}

// WithWholeDescription puts the description of a SKILL.md on one line, if the server would pass on only a
// part of it. The model gets the first line alone, and nothing of a text that starts below its key.
func WithWholeDescription(content []byte) []byte {
	text := string(content)
	description := fieldOf(text, "description")
	firstLine, _, _ := strings.Cut(text[description.start:description.end], "\n")
	seen := oneLine(strings.TrimPrefix(firstLine, "description:"))
	if description.value == "" || seen == description.value || seen == `"`+description.value+`"` || seen == "'"+description.value+"'" {
		return content
	}
	folded := "description: >-\n  " + description.value + "\n"
	if oneLine(folded) == oneLine(text[description.start:description.end]) && !strings.Contains(strings.ReplaceAll(description.written, "\r", ""), "\n\n") {
		return content
	}
	return []byte(text[:description.start] + folded + text[description.end:])
}

// Name is what the model knows the skill by.
func (files SkillFiles) Name(folder string) string {
	for path, content := range files {
		if strings.EqualFold(path, SkillFile) {
			return cmp.Or(fieldOf(string(content), "id").value, fieldOf(string(content), "name").value, folder)
		}
	}
	return folder
}
