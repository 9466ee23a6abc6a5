// Package pytool reads a Letta tool's name, JSON schema and imports from its Python source, writes the source
// that is deployed, and prepares requirements for the sandbox's shell. It runs no Python and does no I/O.
//
// It is not a full parser. It tokenizes the whole file, and reads only what a schema needs: the
// names that the module binds, one function's signature and docstring, and the classes that they lead to.
package pytool

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
)

const (
	// MaxSourceBytes is the size of the largest source that is read, with its modules.
	MaxSourceBytes = 4 << 20

	// These two are Python's own limits, so they refuse nothing that would run.
	maxBrackets = 200
	maxBlocks   = 100
)

// Options adjust what Derive reads from the source.
type Options struct {
	// Name is the tool's name. Without Function it also picks the function.
	Name string
	// Function picks the function or the BaseTool class. With neither it nor Name, that is the one
	// top-level public function that no other refers to.
	Function string
	// ArgsClass names the class that describes the arguments.
	ArgsClass string
	// Modules are the sources that the tool can import, by name.
	Modules map[string]string
	// Description replaces the docstring's description. With it, no docstring is needed.
	Description string
	// Schema is a tool schema that the user wrote. It is checked and kept, and replaces Name and Description.
	Schema []byte
	// ArgsSchema is a JSON Schema of the arguments, whose descriptions fill in those that the source lacks.
	ArgsSchema []byte
}

// Tool is what Letta needs to know about a function.
type Tool struct {
	Name, Description string
	Schema            json.RawMessage
	// Source is the text to deploy. For Python it is the wrapper: one function of the tool's name, which holds the author's text.
	Source string
	Async  bool
	// Injected names the parameters that the caller fills in: agent_id and agent_state.
	Injected []string
	// Imports are what the sandbox must have, sorted by name.
	Imports  []Import
	Warnings []Problem
	// Faults would give a wrong result. They are not returned as an error, since a tool that has them must still be read and destroyed.
	Faults []Problem
	// KernelWarnings hold only where the tool runs in a Jupyter kernel, as in E2B.
	KernelWarnings []Problem
}

// Derive finds the tool in Python source and builds or checks its schema. Any error is a *Problem.
func Derive(source string, opts Options) (Tool, error) {
	prog, err := readProgram(source, opts.Modules)
	if err != nil {
		return Tool{}, err
	}
	define := derive
	if opts.Schema != nil {
		define = checkPython
	}
	def, err := define(newTypeReader(), prog, opts)
	if err != nil {
		return Tool{}, err
	}
	return def.deploy(prog, opts)
}

// definition is a tool as the model sees it.
type definition struct {
	entry
	description string
	schema      json.RawMessage
	arguments   []argument
	warnings    []Problem
}

func derive(r *typeReader, prog *program, opts Options) (definition, error) {
	e, err := r.pick(prog.main, opts)
	if err != nil {
		return definition{}, err
	}
	doc := parseDocstring(e.fn.docstring())
	list, err := r.readArguments(prog.main, e, doc, opts)
	if err != nil {
		return definition{}, err
	}
	described := readArgsSchema(opts.ArgsSchema)
	description := cmp.Or(opts.Description, e.description, doc.description, e.classDescription, list.description, described.Description)
	if description == "" {
		return definition{}, problemAt(e.fn.line, "Tool has no description",
			"the model needs to be told what `%s` does. Begin the function with a docstring that says so, "+
				"or set `description`. If another function is the tool, set `function`.", e.fn.name)
	}
	parameters, err := r.parametersSchema(list.arguments, described, doc.style)
	if err != nil {
		return definition{}, err
	}
	schema, err := json.Marshal(toolSchema{Name: e.name, Description: description, Parameters: parameters})
	if err != nil {
		return definition{}, fmt.Errorf("encode the schema of %s: %w", e.name, err)
	}
	if HoldsNUL(schema) {
		return definition{}, problemAt(e.fn.line, "Schema holds a NUL character",
			"Letta's database cannot store one. Take it out of the descriptions, values and patterns of `%s`.", e.fn.name)
	}
	return definition{e, description, schema, list.arguments, r.warnings}, nil
}

func (d definition) deploy(prog *program, opts Options) (Tool, error) {
	if err := d.checkGlobals(); err != nil {
		return Tool{}, err
	}
	tool := Tool{Name: d.name, Description: d.description, Schema: d.schema, Warnings: slices.Concat(d.warnings, nameWarnings(d.name, d.line))}
	if d.fn != nil {
		tool.Async, tool.Injected = d.fn.header.tokens.at(0) == "async", d.fn.injected()
	}
	tool.Source = wrapper{
		name: d.name, function: opts.Function, toolClass: d.className(), argsClass: opts.ArgsClass,
		async: tool.Async, injected: tool.Injected, source: prog.main.text, modules: prog.moduleTexts(),
	}.String()
	used, imports, err := prog.imports()
	if err != nil {
		return Tool{}, err
	}
	tool.Imports = imports
	for _, mod := range used {
		tool.Warnings = append(tool.Warnings, mod.topLevelWork()...)
		tool.KernelWarnings = append(tool.KernelWarnings, mod.nestedEventLoops()...)
	}
	return tool, nil
}
