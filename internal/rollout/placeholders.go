package rollout

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Placeholder gives the text that stands for a key of a member's metadata.
func Placeholder(key string) string {
	return "{{" + key + "}}"
}

// fill makes one pass, so that a value which looks like a placeholder stays text.
func fill(template string, keys []string, metadata map[string]string) string {
	if len(keys) == 0 {
		return template
	}
	var pairs []string
	for _, key := range keys {
		pairs = append(pairs, Placeholder(key), metadata[key])
	}
	return strings.NewReplacer(pairs...).Replace(template)
}

// Fill gives a template as one member should have it.
func (s Spec) Fill(template string, metadata map[string]string) string {
	return fill(template, s.Placeholders, metadata)
}

// unfill guesses the template that a member's text was made from. It replaces only whole words, so
// that the user "Al" leaves "Always" alone.
func unfill(text string, keys []string, metadata map[string]string) string {
	// A value may be a part of a longer one.
	keys = slices.SortedStableFunc(slices.Values(keys), func(a, b string) int { return len(metadata[b]) - len(metadata[a]) })
	var template strings.Builder
	for at := 0; at < len(text); {
		i := slices.IndexFunc(keys, func(key string) bool { return hasWordAt(text, at, metadata[key]) })
		if i < 0 {
			template.WriteByte(text[at])
			at++
			continue
		}
		template.WriteString(Placeholder(keys[i]))
		at += len(metadata[keys[i]])
	}
	return template.String()
}

func hasWordAt(text string, at int, word string) bool {
	if word == "" || !strings.HasPrefix(text[at:], word) {
		return false
	}
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at+len(word):])
	return !joinsWords(before) && !joinsWords(after)
}

// joinsWords is false for the scripts that are written without spaces.
func joinsWords(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsDigit(r)) && !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}

func missingKeys(keys []string, metadata map[string]string) []string {
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
		_, has := metadata[key]
		return has
	})
}
