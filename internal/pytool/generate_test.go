package pytool

import (
	"fmt"
	"slices"
	"strings"

	"pgregory.net/rapid"
)

// generatedTool is a source file with one tool, and the texts that its docstring was made from.
type generatedTool struct {
	source, description string
	arguments           map[string]string
}

// toolGenerator draws tools. With plain set, it keeps to what Letta's own derivation gets right.
type toolGenerator struct {
	*rapid.T
	plain bool
}

func generatedTools(count int, plain bool) []generatedTool {
	generator := rapid.Custom(func(t *rapid.T) generatedTool { return toolGenerator{t, plain}.tool() })
	tools := make([]generatedTool, count)
	for seed := range tools {
		tools[seed] = generator.Example(seed)
	}
	return tools
}

func (g toolGenerator) oneOf(choices ...string) string {
	return rapid.SampledFrom(choices).Draw(g.T, "choice")
}

// fancy gives one of the choices, or always the first for a plain tool.
func (g toolGenerator) fancy(choices ...string) string {
	if g.plain {
		return choices[0]
	}
	return g.oneOf(choices...)
}

func (g toolGenerator) sentence() string {
	words := rapid.SliceOfN(rapid.SampledFrom(strings.Fields(`id (see) größe 数 #1 it's "quoted" <b> a,b def`)), 1, 5)
	return "The " + strings.Join(words.Draw(g.T, "words"), " ") + "."
}

func (g toolGenerator) annotation(depth int) string {
	form := g.oneOf("str", "int", "float", "bool", "dict", "list[%s]", "List[%s]",
		g.fancy("str", "typing.List[%s]", "t.Dict[str, %s]", "dict[str, Any]", "L['a', \"b)\"]", "Literal[1, -2]", "Annotated[%s, 0]"))
	switch {
	case !strings.Contains(form, "%s"):
		return form
	case depth == 0:
		return "str"
	}
	return fmt.Sprintf(form, g.annotation(depth-1))
}

func (g toolGenerator) parameter(name string, withDefault bool) string {
	annotation, value := g.annotation(3), ""
	if withDefault {
		annotation = fmt.Sprintf(g.oneOf("%s", "Optional[%s]", g.fancy("%s", "%s | None", "Union[None, %s]")), annotation)
		value = g.oneOf(" = ", "=") + g.oneOf("None", "-1.5e3", `"a, b: c)"`, "[1, (2, 3)]", "{'a': 1}", `'''#'''`,
			g.fancy("0", "2 * 10", "lambda p, q=1: p", `f"{1:>{2}},"`, "dict(p=1)", "1 if 2 == 3 else 4"))
	}
	return name + ": " + fmt.Sprintf(g.fancy("%s", "%q", "(%s)"), annotation) + value
}

func (g toolGenerator) signature(names []string) string {
	firstDefault := rapid.IntRange(0, len(names)).Draw(g.T, "first default")
	var items []string
	for i, name := range names {
		items = append(items, g.parameter(name, i >= firstDefault))
	}
	if star := g.fancy("", "*", "*rest"); star != "" && len(items) > 0 {
		items = slices.Insert(items, rapid.IntRange(0, len(items)-1).Draw(g.T, "star"), star)
	}
	if state := g.oneOf("", `agent_state: "AgentState"`); state != "" {
		items = slices.Insert(items, 0, state)
	}
	if extra := g.oneOf("", "**extra"); extra != "" {
		items = append(items, extra)
	}
	return strings.Join(items, g.oneOf(", ", ",\n    ", ",  # not (this, one\n", " \\\n ,"))
}

func (g toolGenerator) docstring(tool generatedTool, names []string) string {
	styles := []struct{ heading, entry, ending string }{
		{"Args:\n", g.oneOf("    %s: %s\n", "    %s (str, optional): %s\n"), "\nReturns:\n    Something.\n"},
		{"Parameters\n----------\n", "%s : str\n    %s\n", "\nReturns\n-------\nstr\n    Something.\n"},
		{"", g.oneOf(":param %s: %s\n", ":param str %s: %s\n"), ":returns: Something.\n"},
	}
	style := rapid.SampledFrom(styles).Draw(g.T, "style")
	text := g.oneOf("", "\n") + tool.description + "\n\n"
	if len(names) > 0 {
		text += style.heading
	}
	for _, name := range rapid.Permutation(names).Draw(g.T, "order") {
		wrap := "\n    "
		if style.heading == "Args:\n" {
			wrap += "    "
		}
		text += fmt.Sprintf(style.entry, name, strings.ReplaceAll(tool.arguments[name], "\n", wrap))
	}
	quote := g.oneOf(`"""`, `'''`)
	return g.oneOf("", "r") + quote + strings.ReplaceAll(text+g.oneOf("", style.ending), "\n", "\n    ") + quote
}

func (g toolGenerator) tool() generatedTool {
	name := g.oneOf("lookup", "find_2", "match", "Défaut")
	names := rapid.SliceOfNDistinct(rapid.SampledFrom(strings.Fields("a b2 order_id case größe _c args")), 0, 5, rapid.ID).Draw(g.T, "names")
	tool := generatedTool{description: g.sentence() + g.oneOf("", "\n\n"+g.sentence()+"\n"+g.sentence()), arguments: map[string]string{}}
	for _, name := range names {
		tool.arguments[name] = g.sentence() + g.oneOf("", "\n"+g.sentence())
	}
	tool.source = "import typing, typing as t\nfrom typing import *\nfrom typing import Literal as L\n" +
		g.oneOf("", "TEXT = '''\ndef decoy(): pass\n'''\n", "def _before(z): pass\n") +
		g.oneOf("", "@final\n", "@(lambda f:\n  f)\n") +
		g.fancy("", "async ") + "def " + name + "(" + g.signature(names) + ")" + g.oneOf(":", " -> dict[str, int]:  # why") +
		"\n    " + g.docstring(tool, names) + "\n" +
		g.fancy("", "    def inner(z): pass\n", "    return f'{helper()}'\ndef helper(): 'Help.'\n", "class C:\n    def method(self): pass\n")
	return tool
}
