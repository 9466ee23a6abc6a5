package pytool

import "strings"

type tokenKind uint8

const (
	nameToken tokenKind = iota // keywords too
	numberToken
	stringToken // with its prefix and quotes
	formatToken // the start of an f-string; each of its fields follows, between braces
	operatorToken
)

type token struct {
	text string
	line int32
	kind tokenKind
}

// tokens is a run of tokens in which brackets are balanced.
type tokens []token

// at gives the text of token i, or "" when there is none.
func (ts tokens) at(i int) string {
	if i < 0 || i >= len(ts) {
		return ""
	}
	return ts[i].text
}

func (ts tokens) isName(i int) bool {
	return i < len(ts) && ts[i].kind == nameToken
}

func (ts tokens) line() int {
	return int(ts[0].line)
}

// nesting is 1 for an opening bracket and -1 for a closing one.
func (t token) nesting() int {
	switch t.text {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}

// index finds text outside brackets and outside a lambda's parameters. It gives -1 if there is none.
func (ts tokens) index(text string) int {
	depth, lambdas := 0, 0
	for i, t := range ts {
		switch {
		case depth > 0:
		case lambdas == 0 && t.text == text:
			return i
		case t.text == "lambda":
			lambdas++
		case t.text == ":" && lambdas > 0:
			lambdas--
		}
		depth += t.nesting()
	}
	return -1
}

func (ts tokens) cut(text string) (before, after tokens, found bool) {
	i := ts.index(text)
	if i < 0 {
		return ts, nil, false
	}
	return ts[:i], ts[i+1:], true
}

// split cuts at every separator. A trailing separator adds no part.
func (ts tokens) split(separator string) []tokens {
	var parts []tokens
	for len(ts) > 0 {
		var part tokens
		part, ts, _ = ts.cut(separator)
		parts = append(parts, part)
	}
	return parts
}

// group takes the bracket that ts starts with, and gives what is in it and what follows it.
func (ts tokens) group(open string) (inside, after tokens, ok bool) {
	if ts.at(0) != open {
		return nil, ts, false
	}
	depth := 0
	for i, t := range ts {
		if depth += t.nesting(); depth == 0 {
			return ts[1:i], ts[i+1:], true
		}
	}
	return nil, ts, false
}

// dottedName takes a name such as typing.Optional from the start.
func (ts tokens) dottedName() (name string, after tokens) {
	if !ts.isName(0) {
		return "", ts
	}
	end := 1
	for ts.at(end) == "." && ts.isName(end+1) {
		end += 2
	}
	return ts[:end].String(), ts[end:]
}

// String writes the tokens much as people do.
func (ts tokens) String() string {
	var out strings.Builder
	for _, t := range ts {
		switch t.text {
		case "|":
			out.WriteString(" | ")
		case ",":
			out.WriteString(", ")
		default:
			out.WriteString(t.text)
		}
	}
	return out.String()
}
