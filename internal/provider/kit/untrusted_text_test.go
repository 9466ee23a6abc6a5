package kit

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestScreen(t *testing.T) {
	screen := NewScreen([]string{"pass", "password", "ab+cd/ef==", "two\r\nlines\n", " \x07  "})
	for text, want := range map[string]string{
		"\x1b[31mError\x1b[0m:\tbad": "  > Error: bad",
		`{"key": "two\r\nlines\n"}`:  `  > {"key": ***`,
		"?key=ab%2Bcd/ef%3D%3D":      "  > ?key=***",
		"done ##[error]forged":       "  > done ## [error]forged",
		"password, pass":             "  > ***, ***",
		"pa\u200bss":                 "  > ***",
		"key: two\r\nlines\nnext":    "  > key: ***\n  > next",
		"naïve 日本語":                  "  > naïve 日本語",
		"\x00\n":                     "  (nothing)",
	} {
		if got := screen.Quote(text); got != want {
			t.Errorf("quote(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestScreenMakesAnyTextOneShortLine(t *testing.T) {
	const secret = "s3cr3t-value"
	screen := NewScreen([]string{secret})
	texts := rapid.SliceOfN(rapid.OneOf(rapid.String(), rapid.Just(secret), rapid.Just("\x1b]0;\x9b\xff\n")), 0, 100)
	for seed := range 200 {
		line := screen.Line(strings.Join(texts.Example(seed), ""))
		unprintable := strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsGraphic(r) })
		if unprintable || strings.Contains(line, secret[:6]) || !utf8.ValidString(line) || utf8.RuneCountInString(line) > maxProgressRunes+50 {
			t.Fatalf("seed %d gave %q", seed, line)
		}
	}
}
