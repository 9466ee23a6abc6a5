package export

import (
	"bytes"
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

const (
	// maxInlineBytes is the longest text, list or object that stands on one line.
	maxInlineBytes = 110
	// maxEncodedBytes is the longest JSON that is written as a call of jsonencode.
	maxEncodedBytes = 1000
)

// leading has the arguments that a reader looks for first.
var leading = []string{"name", "match_tags", "exclude_tags", "label", "key", "path", "type", "tool_name", "description", "model", "embedding", "source_code", "system"}

var plainKey = regexp.MustCompile(`^[A-Za-z_][\w-]*$`)

// exponent finds a number that jsonencode would write out in full, which can take minutes.
var exponent = regexp.MustCompile(`\d[eE][-+]?\d`)

// place is where a value stands in its resource.
type place struct {
	// argument and key are the innermost of each.
	argument, key string
	// inJSON says that null is a value here, and that names are the user's.
	inJSON bool
}

func (at place) fileName() string {
	if at.key == "" {
		return at.argument + ".txt"
	}
	return at.argument + "_{key}.txt"
}

// expressions writes values as a person would.
type expressions struct {
	// reference gives what to write instead of a text, or nil.
	reference func(at place, text string) hcl.Traversal
	// keep stores a long text, and gives its path.
	keep func(at place, text string) string
}

func (e expressions) of(value cty.Value, at place) hclwrite.Tokens {
	switch ty := value.Type(); {
	case value.IsNull(), ty == cty.Bool, ty == cty.Number:
		return hclwrite.TokensForValue(value)
	case ty == cty.String:
		return e.text(value.AsString(), at)
	case ty.IsObjectType(), ty.IsMapType():
		return e.object(value, at)
	}
	var items []hclwrite.Tokens
	for _, element := range value.AsValueSlice() {
		items = append(items, e.of(element, at))
	}
	// A set of IDs is in the order of the IDs, which are no longer in sight.
	if value.Type().IsSetType() {
		slices.SortFunc(items, func(a, b hclwrite.Tokens) int { return bytes.Compare(a.Bytes(), b.Bytes()) })
	}
	return tuple(items)
}

func (e expressions) object(value cty.Value, at place) hclwrite.Tokens {
	values := value.AsValueMap()
	names, areArguments := slices.Sorted(maps.Keys(values)), value.Type().IsObjectType() && !at.inJSON
	if areArguments {
		names = argumentsSet(value)
	}
	var entries []hclwrite.ObjectAttrTokens
	var items []hclwrite.Tokens
	for _, name := range names {
		inner := at
		if areArguments {
			inner.argument = name
		} else {
			inner.key = name
		}
		entry := hclwrite.ObjectAttrTokens{Name: key(name), Value: e.of(values[name], inner)}
		entries, items = append(entries, entry), append(items, slices.Concat(entry.Name, token(hclsyntax.TokenEqual, "="), entry.Value))
	}
	if !fitsOnALine(items) {
		return hclwrite.TokensForObject(entries)
	}
	line := hclwrite.TokensForTuple(items)
	return slices.Concat(token(hclsyntax.TokenOBrace, "{"), line[1:len(line)-1], token(hclsyntax.TokenCBrace, "}"))
}

func (e expressions) text(text string, at place) hclwrite.Tokens {
	if traversal := e.reference(at, text); traversal != nil {
		return hclwrite.TokensForTraversal(traversal)
	}
	if value, ok := decodedJSON(text); ok && !at.inJSON {
		at.inJSON = true
		return hclwrite.TokensForFunctionCall("jsonencode", e.of(value, at))
	}
	if len(text) <= maxInlineBytes && !strings.Contains(text, "\n") && isShort(quoted(text)) {
		return literal(text)
	}
	return fileCall(e.keep(at, text))
}

// decodedJSON gives the object or list of which jsonencode makes exactly this text.
func decodedJSON(text string) (cty.Value, bool) {
	var value ctyjson.SimpleJSONValue
	if len(text) > maxEncodedBytes || exponent.MatchString(text) || value.UnmarshalJSON([]byte(text)) != nil || value.IsNull() || value.Type().IsPrimitiveType() {
		return cty.NilVal, false
	}
	again, err := value.MarshalJSON()
	return value.Value, err == nil && string(again) == text
}

// argumentsSet names an object's arguments that are not null, with what identifies it first.
func argumentsSet(object cty.Value) []string {
	values := object.AsValueMap()
	maps.DeleteFunc(values, func(_ string, value cty.Value) bool { return value.IsNull() })
	rank := func(name string) int {
		switch {
		case strings.HasSuffix(name, "_id"):
			return -1
		case slices.Contains(leading, name):
			return slices.Index(leading, name)
		case values[name].Type().IsPrimitiveType():
			return len(leading)
		}
		return len(leading) + 1
	}
	return slices.SortedFunc(maps.Keys(values), func(a, b string) int { return cmp.Or(rank(a)-rank(b), strings.Compare(a, b)) })
}

func key(name string) hclwrite.Tokens {
	// An object that starts with `for` would be a loop.
	if plainKey.MatchString(name) && name != "for" && len(name) <= maxInlineBytes {
		return hclwrite.TokensForIdentifier(name)
	}
	return literal(name)
}

// literal writes a text that cannot go in a file. A long one is joined from pieces.
func literal(text string) hclwrite.Tokens {
	if whole := quoted(text); isShort(whole) {
		return whole
	}
	var pieces []hclwrite.Tokens
	for characters := []rune(text); len(characters) > 0; {
		length := min(len(characters), maxInlineBytes-2)
		for !isShort(quoted(string(characters[:length]))) {
			length /= 2
		}
		pieces, characters = append(pieces, quoted(string(characters[:length]))), characters[length:]
	}
	return hclwrite.TokensForFunctionCall("join", quoted(""), tuple(pieces))
}

func quoted(text string) hclwrite.Tokens {
	return hclwrite.TokensForValue(cty.StringVal(text))
}

// modulePath takes a path from folder.reserve, in which nothing needs escaping.
func modulePath(file string) hclwrite.Tokens {
	return slices.Concat(token(hclsyntax.TokenOQuote, `"`), token(hclsyntax.TokenQuotedLit, "${path.module}/"+file), token(hclsyntax.TokenCQuote, `"`))
}

func fileCall(file string) hclwrite.Tokens {
	return hclwrite.TokensForFunctionCall("file", modulePath(file))
}

func tuple(items []hclwrite.Tokens) hclwrite.Tokens {
	if fitsOnALine(items) {
		return hclwrite.TokensForTuple(items)
	}
	lines := slices.Concat(token(hclsyntax.TokenOBrack, "["), token(hclsyntax.TokenNewline, "\n"))
	for _, item := range items {
		lines = append(lines, slices.Concat(item, token(hclsyntax.TokenComma, ","), token(hclsyntax.TokenNewline, "\n"))...)
	}
	return append(lines, token(hclsyntax.TokenCBrack, "]")...)
}

func fitsOnALine(items []hclwrite.Tokens) bool {
	return isShort(hclwrite.TokensForTuple(items))
}

func isShort(tokens hclwrite.Tokens) bool {
	line := tokens.Bytes()
	return len(line) <= maxInlineBytes && !bytes.Contains(line, []byte("\n"))
}

func token(kind hclsyntax.TokenType, text string) hclwrite.Tokens {
	return hclwrite.Tokens{{Type: kind, Bytes: []byte(text)}}
}
