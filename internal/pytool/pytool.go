// Package pytool reads a Letta tool's name and JSON schema from its Python source, and prepares its
// requirements for the sandbox's shell. It runs no Python and does no I/O.
//
// It is not a full parser. It tokenizes the whole file, and reads only what a schema needs: the
// names that the module binds, and one function's signature and docstring.
package pytool

import (
	"encoding/json"
	"fmt"
	"strings"
)

const (
	// MaxSourceBytes is the size of the largest source that is read.
	MaxSourceBytes = 4 << 20

	// These two are Python's own limits, so they refuse nothing that would run.
	maxBrackets = 200
	maxBlocks   = 100
)

// Options adjust what Derive reads from the source.
type Options struct {
	// Name picks the function. When empty, it is the one top-level public function that no other refers to.
	Name string
	// Description replaces the docstring's description. With it, no docstring is needed.
	Description string
}

// Tool is what Letta needs to know about a function.
type Tool struct {
	Name, Description string
	Schema            json.RawMessage
	Warnings          []Problem
}

// Derive finds the tool in Python source and builds its schema. Any error is a *Problem.
func Derive(source string, opts Options) (Tool, error) {
	mod, err := readModule(source)
	if err != nil {
		return Tool{}, err
	}
	fn, err := mod.pick(opts.Name)
	if err != nil {
		return Tool{}, err
	}
	doc := parseDocstring(fn.docstring())
	if opts.Description != "" {
		doc.description = opts.Description
	}
	if doc.description == "" {
		return Tool{}, problemAt(fn.line, "Tool has no description",
			"the model needs to be told what `%s` does. Begin the function with a docstring that says so, "+
				"or set `description`. If another function is the tool, set `name`.", fn.name)
	}
	params, warnings, err := deriveParameters(mod, fn, doc)
	if err != nil {
		return Tool{}, err
	}
	schema, err := json.Marshal(toolSchema{Name: fn.name, Description: doc.description, Parameters: params})
	if err != nil {
		return Tool{}, fmt.Errorf("encode the schema of %s: %w", fn.name, err)
	}
	warnings = append(warnings, nameWarnings(source, "def", fn.name, fn.line)...)
	warnings = append(warnings, mod.scriptWarnings()...)
	return Tool{Name: fn.name, Description: doc.description, Schema: schema, Warnings: warnings}, nil
}

func deriveParameters(mod *module, fn *function, doc docstring) (parametersSchema, []Problem, error) {
	schema := parametersSchema{Type: typeObject, Required: []string{}}
	params, warnings, err := fn.modelParameters()
	if err != nil {
		return schema, nil, err
	}
	types := newTypeReader(mod, fn)
	for _, param := range params {
		typ, err := types.parameterType(param)
		if err != nil {
			return schema, nil, err
		}
		if text := doc.arguments[param.name]; text != "" {
			typ.Description = text
		}
		if types.budget -= len(typ.Description); types.budget < 0 {
			return schema, nil, problemAt(param.line, "Schema is too large",
				"the arguments' types and descriptions come to more than %d MB. Shorten them.", maxSchemaBytes>>20)
		}
		if typ.Description == "" {
			warnings = append(warnings, undescribed(param, doc.style))
		}
		if !param.hasDefault {
			schema.Required = append(schema.Required, param.name)
			if typ.nullable {
				warnings = append(warnings, *problemAt(param.line, "Optional argument has no default",
					"`%s` may be None, but a call without it would fail, so the model must always give it. "+
						"Add `= None` to let the model leave it out.", param.name))
			}
		}
		schema.Properties = append(schema.Properties, property{param.name, typ})
	}
	clashes, err := mod.checkGlobals(fn, params)
	return schema, append(warnings, clashes...), err
}

func undescribed(param parameter, style docStyle) Problem {
	example := strings.ReplaceAll(style.example(), "NAME", param.name)
	return *problemAt(param.line, "Argument has no description",
		"the model is not told what `%s` is for. Add it to the docstring:\n\n%s", param.name, example)
}
