package pytool

import (
	"strconv"
	"strings"
)

// stringValue gives the text of one string literal, or of several in a row. It fails for
// anything else, bytes and f-strings included.
func (ts tokens) stringValue() (string, bool) {
	for ts.at(0) == "(" && ts.at(len(ts)-1) == ")" {
		ts = ts[1 : len(ts)-1]
	}
	var out strings.Builder
	for _, t := range ts {
		if t.kind != stringToken {
			return "", false
		}
		start := strings.IndexAny(t.text, `"'`)
		prefix, quote := t.text[:start], openingQuote(t.text[start:])
		body := t.text[start+len(quote) : len(t.text)-len(quote)]
		switch {
		case strings.ContainsAny(prefix, "bB"):
			return "", false
		case strings.ContainsAny(prefix, "rR"):
			out.WriteString(body)
		default:
			unescape(&out, body)
		}
	}
	return out.String(), len(ts) > 0
}

func unescape(out *strings.Builder, body string) {
	for {
		text, escape, found := strings.Cut(body, `\`)
		out.WriteString(text)
		if !found {
			return
		}
		value, size := readEscape(escape)
		out.WriteString(value)
		body = escape[size:]
	}
}

// readEscape reads what follows a backslash. Like Python, it keeps an escape that means nothing.
// It also keeps \N{NAME}, which would need a table of all names and reads well as it is.
func readEscape(text string) (value string, size int) {
	const letters, meanings = `\'"abfnrtv`, "\\'\"\a\b\f\n\r\t\v"
	if i := strings.IndexByte(letters, text[0]); i >= 0 {
		return meanings[i : i+1], 1
	}
	start, base := 1, 16
	switch text[0] {
	case '\n':
		return "", 1
	case 'x':
		size = 3
	case 'u':
		size = 5
	case 'U':
		size = 9
	default:
		start, base = 0, 8
		for size < min(3, len(text)) && text[size] >= '0' && text[size] <= '7' {
			size++
		}
	}
	if size <= len(text) {
		if code, err := strconv.ParseUint(text[start:size], base, 21); err == nil {
			return string(rune(code)), size
		}
	}
	return `\`, 0
}
