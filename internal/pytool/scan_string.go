package pytool

import "strings"

func isStringPrefix(word string) bool {
	switch strings.ToLower(word) {
	case "r", "u", "b", "br", "rb", "f", "fr", "rf", "t", "tr", "rt":
		return true
	}
	return false
}

// openingQuote gives the one or three quote characters that text starts with.
func openingQuote(text string) string {
	if strings.HasPrefix(text, `"""`) || strings.HasPrefix(text, `'''`) {
		return text[:3]
	}
	return text[:1]
}

func unterminated(line int, quote string) error {
	return syntaxError(line, "the string that starts here never ends. Add the closing %s.", quote)
}

func (s *scanner) scanString(prefixSize int) error {
	prefix := strings.ToLower(s.rest[:prefixSize])
	quote := openingQuote(s.rest[prefixSize:])
	start := prefixSize + len(quote)
	if strings.ContainsAny(prefix, "ft") {
		f := formatString{scanner: s, quote: quote, raw: strings.Contains(prefix, "r"), start: s.line}
		s.emit(formatToken, start)
		return f.scanText()
	}
	for i := start; i < len(s.rest); i++ {
		switch {
		case s.rest[i] == '\\':
			i++
		case s.rest[i] == '\n' && len(quote) == 1:
			return unterminated(s.line, quote)
		case strings.HasPrefix(s.rest[i:], quote):
			s.emit(stringToken, i+len(quote))
			return nil
		}
	}
	return unterminated(s.line, quote)
}

// formatString scans an f-string or a t-string. Its fields are code: they can refer to functions
// and, since Python 3.12, hold the string's own quotes.
type formatString struct {
	*scanner
	quote string
	raw   bool
	start int // the line of the opening quote
}

func (f formatString) scanText() error {
	for f.rest != "" {
		switch {
		case strings.HasPrefix(f.rest, f.quote):
			f.skip(len(f.quote))
			return nil
		case f.rest[0] == '\n' && len(f.quote) == 1:
			return unterminated(f.start, f.quote)
		case strings.HasPrefix(f.rest, "{{"):
			f.skip(2)
		case f.rest[0] == '{':
			if err := f.scanField(); err != nil {
				return err
			}
		default:
			f.skipCharacter()
		}
	}
	return unterminated(f.start, f.quote)
}

func (f formatString) skipCharacter() {
	switch {
	case f.rest[0] != '\\' || len(f.rest) == 1 || f.rest[1] == '{' || f.rest[1] == '}':
		f.skip(1)
	case !f.raw && strings.HasPrefix(f.rest, `\N{`):
		name, _, _ := strings.Cut(f.rest, "}")
		f.skip(min(len(name)+1, len(f.rest)))
	default:
		f.skip(2)
	}
}

func (f formatString) scanField() error {
	if err := f.openBracket(); err != nil {
		return err
	}
	for depth := len(f.open); len(f.open) >= depth; {
		if f.rest == "" {
			return f.unclosedField()
		}
		if f.rest[0] == ':' && len(f.open) == depth {
			return f.scanFormatSpec()
		}
		if err := f.scanToken(); err != nil {
			return err
		}
	}
	return nil
}

func (f formatString) scanFormatSpec() error {
	for f.rest != "" && !strings.HasPrefix(f.rest, f.quote) {
		switch f.rest[0] {
		case '}':
			return f.closeBracket()
		case '{':
			if err := f.scanField(); err != nil {
				return err
			}
		default:
			f.skipCharacter()
		}
	}
	return f.unclosedField()
}

func (f formatString) unclosedField() error {
	return syntaxError(f.start, "a `{` in this f-string is never closed. Add the `}`, or write `{{` for a brace.")
}
