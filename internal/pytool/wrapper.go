package pytool

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// runtimeSource is part of every Python tool, so a change to it is an update of each of them.
//
//go:embed runtime.py
var runtimeSource string

const wrapperNotice = `"""Written by terraform-provider-letta from the source below. An edit made here is undone by the next apply."""`

// wrapper is one function that holds the author's text and runs it as a module. It defines no other
// global, since Letta can join several tools in one script. It uses no bare builtin, since an argument can hide any.
type wrapper struct {
	name, function, toolClass, argsClass string
	async                                bool
	injected                             []string
	source                               string
	modules                              map[string]string
}

func (w wrapper) String() string {
	var out, parameters strings.Builder
	var passed []string
	for _, name := range w.injected {
		// They have no annotation, so Letta leaves the values as they are.
		parameters.WriteString(name + "=None, ")
		passed = append(passed, fmt.Sprintf("%q: %s", name, name))
	}
	def, await := "def", ""
	if w.async {
		def, await = "async def", "await "
	}
	fmt.Fprintf(&out, "%s %s(%s*values, **arguments):\n    %s\n    tool = {\n", def, w.name, &parameters, wrapperNotice)
	fmt.Fprintf(&out, "        \"name\": %q,\n        \"function\": %q,\n        \"tool_class\": %q,\n        \"args_class\": %q,\n",
		w.name, w.function, w.toolClass, w.argsClass)
	fmt.Fprintf(&out, "        \"source\": %s,\n        \"modules\": {\n", textLiteral(w.source))
	for _, name := range slices.Sorted(maps.Keys(w.modules)) {
		fmt.Fprintf(&out, "            %q: %s,\n", name, textLiteral(w.modules[name]))
	}
	fmt.Fprintf(&out, "        },\n    }\n    import builtins\n\n    runtime = {}\n    builtins.exec(%s, runtime)\n", textLiteral(runtimeSource))
	fmt.Fprintf(&out, "    return %sruntime[\"call\"](tool, builtins.globals(), values, arguments, {%s})\n", await, strings.Join(passed, ", "))
	return out.String()
}

// textLiteral writes text as a Python string that people can still read as code.
func textLiteral(text string) string {
	escaped := strings.NewReplacer(`\`, `\\`, `''`, `'\'`).Replace(text + "'")
	// The quote that was added keeps one at the end of the text from closing the string early.
	if body, ok := strings.CutSuffix(escaped, `'\'`); ok {
		escaped = body + `\''`
	}
	return "'''\\\n" + escaped + "''"
}

// Unwrap gives back what a wrapped source was made from. The options have the tool's Name, and Function,
// ArgsClass and Modules as they were given. It reads the wrapper of any version of the provider, so compare
// the text with Derive's to learn whether it is current. It fails if code was added outside the wrapper.
func Unwrap(deployed string) (source string, opts Options, ok bool) {
	if !strings.Contains(deployed, wrapperNotice) {
		return "", Options{}, false
	}
	lines, err := scan(deployed)
	if err != nil || len(lines) < 3 || slices.ContainsFunc(lines[1:], func(line logicalLine) bool { return line.indent == "" }) {
		return "", Options{}, false
	}
	_, literal, _ := lines[2].tokens.cut("=")
	entries := dictEntries(literal)
	text := func(key string) string {
		value, _ := entries[key].stringValue()
		return value
	}
	if source, ok = entries["source"].stringValue(); !ok {
		return "", Options{}, false
	}
	opts = Options{Name: text("name"), Function: text("function"), ArgsClass: text("args_class"), Modules: map[string]string{}}
	for name, value := range dictEntries(entries["modules"]) {
		opts.Modules[name], _ = value.stringValue()
	}
	return source, opts, true
}

func dictEntries(literal tokens) map[string]tokens {
	entries := map[string]tokens{}
	inside, _, _ := literal.group("{")
	for _, entry := range inside.split(",") {
		key, value, _ := entry.cut(":")
		if name, ok := key.stringValue(); ok {
			entries[name] = value
		}
	}
	return entries
}
