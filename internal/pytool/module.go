package pytool

import (
	"strings"
	"unicode/utf8"
)

// module is what a source file puts in its global scope.
type module struct {
	functions  []*function // in order; a name can come more than once
	bindings   []binding
	statements []statement     // those outside functions and classes
	referred   map[string]bool // the global names that a function or a class uses, other than its own
}

type function struct {
	name        string
	line        int
	conditional bool // defined under an `if`, a `try` or the like
	header      statement
	body        []statement
}

func checkText(source string) error {
	if len(source) > MaxSourceBytes {
		return problem("Source is too large",
			"The source has %d bytes, and the limit is 4 MB (%d). Move data or library code into a package, "+
				"and list that in the tool's requirements.", len(source), MaxSourceBytes)
	}
	number := 0
	for line := range strings.Lines(source) {
		number++
		if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return problemAt(number, "Source is not UTF-8 text", "it holds a NUL or another encoding's bytes. Save the file as UTF-8.")
		}
	}
	return nil
}

func readModule(source string) (*module, error) {
	if err := checkText(source); err != nil {
		return nil, err
	}
	lines, err := scan(Normalize(source))
	if err != nil {
		return nil, err
	}
	statements, err := readStatements(lines)
	if err != nil {
		return nil, err
	}
	mod := &module{referred: map[string]bool{}}
	for first, body := range scopes(statements) {
		mod.statements = append(mod.statements, first)
		mod.bindings = append(mod.bindings, first.bindings()...)
		if !first.isDefinition() {
			continue
		}
		words := first.afterAsync()
		if !words.isName(1) {
			return nil, syntaxError(words.line(), "`%s` must be followed by a name. Add one.", words.at(0))
		}
		if first.keyword() == "def" {
			mod.functions = append(mod.functions, &function{words.at(1), words.line(), first.depth > 0, first, body})
		}
	}
	noteReferences(mod.referred, statements)
	return mod, nil
}

// function gives the last definition of a name, which is the one that runs.
func (m *module) function(name string) *function {
	var last *function
	for _, fn := range m.functions {
		if fn.name == name {
			last = fn
		}
	}
	return last
}

func (m *module) functionNames(keep func(*function) bool) []string {
	var names []string
	seen := map[string]bool{}
	for _, fn := range m.functions {
		if keep(fn) && !seen[fn.name] {
			seen[fn.name] = true
			names = append(names, fn.name)
		}
	}
	return names
}

func (m *module) allFunctionNames() []string {
	return m.functionNames(func(*function) bool { return true })
}

// pick finds the tool's function, by its name if one is given.
func (m *module) pick(name string) (*function, error) {
	if name != "" {
		if fn := m.function(name); fn != nil {
			return fn, nil
		}
		return nil, problem("Tool function not found",
			"`name` is `%s`, but the source has no top-level function of that name. Letta calls the function by "+
				"the tool's name, so change one of the two. Top-level functions: %s.", name, listNames(m.allFunctionNames()))
	}
	isPublic := func(fn *function) bool { return !fn.conditional && !strings.HasPrefix(fn.name, "_") }
	candidates := m.functionNames(func(fn *function) bool { return isPublic(fn) && !m.referred[fn.name] })
	if len(candidates) == 0 {
		candidates = m.functionNames(isPublic)
	}
	switch {
	case len(candidates) == 1:
		return m.function(candidates[0]), nil
	case len(candidates) > 1:
		return nil, problemAt(m.function(candidates[0]).line, "Several functions could be the tool",
			"the tool could be any of %s. Set `name` to the one that you mean.", listNames(candidates))
	case len(m.functions) > 0:
		return nil, problemAt(m.functions[0].line, "Tool function not found",
			"each function has a leading underscore or is inside a block: %s. Set `name` to the one that is the tool.",
			listNames(m.allFunctionNames()))
	}
	return nil, problem("Tool function not found",
		"The source defines no top-level function. Give the text of a Python file that has one, as in "+
			"file(\"tool.py\"). For TypeScript, set `source_type` and `json_schema`.")
}

func (f *function) docstring() string {
	if len(f.body) == 0 {
		return ""
	}
	text, _ := f.body[0].tokens.stringValue()
	return text
}
