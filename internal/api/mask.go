package api

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxDetailRunes = 600
	// ShortestSecret is the least that is masked. Masking less would garble a message, and show the
	// value by where the gaps fall.
	ShortestSecret = 4
	masked         = "***"
)

var (
	// Each language and encoder escapes these in its own way.
	escapable = regexp.MustCompile(`['"\\]|[^ -~]`)
	plainRun  = regexp.MustCompile(`[A-Za-z0-9]{4,}`)
	word      = regexp.MustCompile(`\S+`)
)

// Mask hides the secrets in a text. One that may come back escaped cannot be matched in every
// spelling, so any word that has an escape, or a part of it, is hidden as well.
func Mask(text string, secrets []string) string {
	var traces []string
	// The longest first, since one secret may be a part of another.
	for _, secret := range slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return len(b) - len(a) }) {
		// A value that was read from a file ends in a line break, which an echo may drop.
		if secret = strings.TrimSpace(secret); len(secret) < ShortestSecret {
			continue
		}
		quoted := strconv.Quote(secret)
		text = strings.NewReplacer(secret, masked, quoted[1:len(quoted)-1], masked).Replace(text)
		if strings.ContainsAny(text, `%+\`) {
			text = encodings(secret).ReplaceAllLiteralString(text, masked)
		}
		if escapable.MatchString(secret) {
			traces = append(append(traces, `\`), plainRun.FindAllString(secret, -1)...)
		}
	}
	if traces == nil {
		return text
	}
	return word.ReplaceAllStringFunc(text, func(word string) string {
		if slices.ContainsFunc(traces, func(trace string) bool { return strings.Contains(word, trace) }) {
			return masked
		}
		return word
	})
}

// encodings matches a secret in a URL or in JSON. Encoders differ in which characters they escape, and in the case of hex digits.
func encodings(secret string) *regexp.Regexp {
	var pattern strings.Builder
	for _, r := range secret {
		forms := regexp.QuoteMeta(string(r))
		switch {
		case r == ' ':
			forms += `|\+`
		case r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)):
			pattern.WriteString(forms)
			continue
		}
		percent := strings.ReplaceAll(fmt.Sprintf(" % x", string(r)), " ", "%")
		fmt.Fprintf(&pattern, `(?:\\?(?:%s)|(?i:%s|\\u%04x))`, forms, percent, r)
	}
	return regexp.MustCompile(pattern.String())
}

// Redact makes a server's message safe to show: one short line, with no secret or control character.
func Redact(text string, secrets []string) string {
	text = strings.Join(strings.FieldsFunc(Mask(text, secrets), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
	if runes := []rune(text); len(runes) > maxDetailRunes {
		return string(runes[:maxDetailRunes]) + "..."
	}
	return text
}
