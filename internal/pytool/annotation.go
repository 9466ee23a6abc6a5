package pytool

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"strings"
)

const (
	maxTypeDepth = 32
	// An alias or a description can be used many times, so a small file could describe a huge schema.
	maxSchemaBytes = 4 * MaxSourceBytes
)

var (
	errTypeTooDeep  = fmt.Errorf("it refers to itself, or is nested more than %d deep", maxTypeDepth)
	errTypeTooLarge = errors.New("the types are too large once their aliases are written out")
)

// typeReader turns the annotations of one function into JSON schemas.
type typeReader struct {
	scope  map[string]binding
	budget int
	depth  int
	quotes int // how many quoted annotations are being read
}

func newTypeReader(mod *module, fn *function) *typeReader {
	scope := map[string]binding{}
	for _, b := range mod.bindings {
		// A later name can be the target of a quoted annotation, but hides nothing.
		if _, bound := scope[b.name]; b.line < fn.line || !bound && typeForm(b.name) == "" {
			scope[b.name] = b
		}
	}
	return &typeReader{scope: scope, budget: maxSchemaBytes}
}

func (r *typeReader) parameterType(param parameter) (typeSchema, error) {
	const supported = "str, int, float, bool, list, dict or Literal"
	if len(param.annotation) == 0 {
		return typeSchema{}, problemAt(param.line, "Argument has no type",
			"`%s` has no annotation. Annotate it with %s, or give the tool a `json_schema`.%s", param.name, supported, clientHint(param))
	}
	typ, err := r.read(param.annotation)
	if err == nil && (typ.Type == "" || typ.Type == typeNull) {
		err = errors.New("Letta needs exactly one JSON type for each argument")
	}
	if err != nil {
		return typeSchema{}, problemAt(param.line, "Argument type is not supported",
			"no schema can be derived for `%s: %.200s`, because %v. Use %s, or give the tool a `json_schema`.%s",
			param.name, param.annotation, err, supported, clientHint(param))
	}
	return typ, nil
}

func (r *typeReader) read(ts tokens) (typeSchema, error) {
	r.depth++
	defer func() { r.depth-- }()
	for _, t := range ts {
		r.budget -= len(t.text)
	}
	switch {
	case r.depth > maxTypeDepth:
		return typeSchema{}, errTypeTooDeep
	case r.budget < 0:
		return typeSchema{}, errTypeTooLarge
	}
	if members := ts.split("|"); len(members) > 1 {
		return r.readUnion(members)
	}
	if inside, after, ok := ts.group("("); ok && len(after) == 0 {
		return r.read(inside)
	}
	if text, ok := ts.stringValue(); ok {
		return r.readQuoted(text)
	}
	name, rest := ts.dottedName()
	arguments, rest, _ := rest.group("[")
	if name == "" || len(rest) > 0 {
		return typeSchema{}, fmt.Errorf("`%.80s` is not a type", ts)
	}
	if alias := r.scope[name].value; alias != nil && arguments == nil {
		return r.read(alias)
	}
	if head, _, dotted := strings.Cut(name, "."); dotted && r.scope[head].name == "" && r.quotes == 0 {
		return typeSchema{}, fmt.Errorf("`%s` is not imported", head)
	}
	return r.readForm(name, arguments.split(","))
}

func (r *typeReader) readQuoted(text string) (typeSchema, error) {
	r.quotes++
	defer func() { r.quotes-- }()
	lines, err := scan("(" + text + "\n)")
	if err != nil || len(lines) != 1 {
		return typeSchema{}, fmt.Errorf("%.80q is not a type", text)
	}
	inside, after, _ := lines[0].tokens.group("(")
	if len(after) > 0 {
		return typeSchema{}, fmt.Errorf("%.80q is not a type", text)
	}
	return r.read(inside)
}

// resolve follows imports, and names the form of a type. It gives "" for one that we do not know.
func (r *typeReader) resolve(name string) string {
	head, _, _ := strings.Cut(name, ".")
	if b, bound := r.scope[head]; bound {
		if b.imported == "" || b.imported == name {
			return ""
		}
		name = b.imported + name[len(head):]
	}
	// Letta's script starts with `from typing import *`, so those names need no import.
	for _, prefix := range []string{"typing.", "typing_extensions.", "collections.abc.", "builtins.", ""} {
		if short, ok := strings.CutPrefix(name, prefix); ok {
			return typeForm(short)
		}
	}
	return ""
}

func typeForm(name string) string {
	switch name {
	case "str":
		return typeString
	case "int":
		return typeInteger
	case "float":
		return typeNumber
	case "bool":
		return typeBoolean
	case "list", "List", "Sequence":
		return typeArray
	case "dict", "Dict", "Mapping":
		return typeObject
	case "None":
		return typeNull
	case "Any", "Optional", "Union", "Literal", "Annotated":
		return name
	}
	return ""
}

func (r *typeReader) readForm(name string, args []tokens) (typeSchema, error) {
	form, count := r.resolve(name), len(args)
	switch {
	case form == "":
		return typeSchema{}, fmt.Errorf("`%.80s` is not a JSON type", name)
	case form == "Any" && count == 0:
		return typeSchema{}, nil
	case form == "Optional" && count == 1:
		typ, err := r.read(args[0])
		typ.nullable = true
		return typ, err
	case form == "Union" && count > 0:
		return r.readUnion(args)
	case form == "Literal" && count > 0:
		return r.readLiteral(args)
	case form == "Annotated" && count > 1:
		return r.readAnnotated(args[0], args[1:])
	case form == typeArray && count == 0:
		// Model providers refuse an array without items.
		return typeSchema{Type: typeArray, Items: &typeSchema{}}, nil
	case form == typeArray && count == 1:
		items, err := r.read(args[0])
		return typeSchema{Type: typeArray, Items: items.nested()}, err
	case form == typeObject && count == 2:
		return r.readDict(args[0], args[1])
	case count == 0 && form == strings.ToLower(form):
		return typeSchema{Type: form, nullable: form == typeNull}, nil
	}
	return typeSchema{}, fmt.Errorf("`%s` has the wrong number of type arguments", name)
}

func (r *typeReader) readUnion(members []tokens) (typeSchema, error) {
	types := make([]typeSchema, len(members))
	for i, member := range members {
		var err error
		if types[i], err = r.read(member); err != nil {
			return typeSchema{}, err
		}
	}
	return union(types), nil
}

func (r *typeReader) readDict(key, value tokens) (typeSchema, error) {
	keys, err := r.read(key)
	if err != nil {
		return typeSchema{}, err
	}
	if keys.Type != typeString && !keys.isAny() {
		return typeSchema{}, errors.New("the keys of a JSON object are always strings")
	}
	values, err := r.read(value)
	if values.isAny() {
		return typeSchema{Type: typeObject}, err
	}
	return typeSchema{Type: typeObject, Values: values.nested()}, err
}

func (r *typeReader) readLiteral(values []tokens) (typeSchema, error) {
	types := make([]typeSchema, len(values))
	for i, value := range values {
		typ, encoded := literalValue(value)
		if typ != "" {
			types[i] = typeSchema{Type: typ, Enum: []json.RawMessage{encoded}}
			continue
		}
		// None, or another Literal.
		var err error
		if types[i], err = r.read(value); err != nil || types[i].Enum == nil && types[i].Type != typeNull {
			return typeSchema{}, fmt.Errorf("`%.80s` is not a plain string, integer or boolean", value)
		}
	}
	return union(types), nil
}

func literalValue(value tokens) (typ string, encoded json.RawMessage) {
	if text, ok := value.stringValue(); ok {
		encoded, _ = json.Marshal(text) // Every string can be encoded.
		return typeString, encoded
	}
	text := value.String()
	if text == "True" || text == "False" {
		return typeBoolean, json.RawMessage(strings.ToLower(text))
	}
	const longestNumber = 100 // Converting digits takes more than linear time.
	if len(text) <= longestNumber {
		if number, ok := new(big.Int).SetString(text, 0); ok {
			return typeInteger, json.RawMessage(number.String())
		}
	}
	return "", nil
}

// readAnnotated takes a description from Annotated[T, "text"] or Annotated[T, Field(description="text")].
func (r *typeReader) readAnnotated(base tokens, notes []tokens) (typeSchema, error) {
	typ, err := r.read(base)
	for _, note := range notes {
		_, call := note.dottedName()
		arguments, _, _ := call.group("(")
		for _, argument := range arguments.split(",") {
			if argument.at(0) == "description" && argument.at(1) == "=" {
				note = argument[2:]
			}
		}
		if text, ok := note.stringValue(); ok {
			typ.Description = joinLines(cleanLines(text))
		}
	}
	return typ, err
}
