package pytool

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
)

func FuzzPytool(f *testing.F) {
	for _, name := range []string{"modern_types.py", "saved_on_windows.py", "indented_heredoc.py", "class_with_method.py", "def_in_a_string.py"} {
		f.Add(sample(f, name))
	}
	for _, name := range []string{"args_class.py", "base_tool.py", "field_limits.py", "model_argument.py", "relative_import.py", "setup_script.py"} {
		f.Add(classSample(f, name))
	}
	for _, source := range generatedModels(3) {
		f.Add(source)
	}
	f.Add("from m import Root as R\ntry: from . import a\nexcept: import asyncio\nclass A(R, B.C):\n  class Config: alias_generator = f\ndef tool(a: A): asyncio.run(a)")
	f.Add("import a\nfrom pydantic import BaseModel\nclass Root(BaseModel): pass\ndef tool(a: Root): 'D.'")
	f.Add(annotated(`Annotated[dict[str, list["Color | int"]], Field(description="\x41\N{DASH}")]`))
	f.Add("def f(a: int, /, *b, c=lambda d: 1):\n  '''D.\n  Parameters\n  ---\n  a\n   A.\n  :param c: C.'''\n  return f'{a!r:{c}} {f'{b}'}'")
	f.Add("export async function tool(a: Map<string, 1>, /* c */ b = ')') {}")
	f.Add(`a[b]>=1; os_name == 'c'`)
	f.Add(string(schemaOf(propertyAB, `"a"`)))
	f.Fuzz(func(t *testing.T, text string) {
		normal := Normalize(text)
		if again := Normalize(normal); again != normal {
			t.Errorf("Normalize is not idempotent: %q, then %q", normal, again)
		}
		lineEnds := strings.Count(text, "\n") + strings.Count(text, "\r") - strings.Count(text, "\r\n")
		if strings.Count(normal, "\n") != lineEnds {
			t.Errorf("Normalize moved lines: %q", normal)
		}

		tool, err := Derive(text, Options{})
		var p *Problem
		switch {
		case err != nil && (!errors.As(err, &p) || p.Line > lineEnds+1):
			t.Errorf("bad error: %v", err)
		case err == nil && !json.Valid(tool.Schema):
			t.Errorf("bad schema: %s", tool.Schema)
		case err == nil:
			if _, err := Derive(text, Options{Schema: tool.Schema}); err != nil {
				t.Errorf("a derived schema is refused: %v", err)
			}
		}

		_, _ = Derive(text, Options{ArgsClass: "Root", Description: "D."})
		_, _, _ = Unwrap(text + "\n" + wrapperNotice)
		if tool, err := Derive(text, Options{Modules: map[string]string{"m": text}, Description: "D."}); err == nil {
			if source, opts, ok := Unwrap(tool.Source); !ok || source != normal || opts.Modules["m"] != normal {
				t.Errorf("the wrapper gave back %q and %q", source, opts.Modules)
			}
		}

		_, _ = checkSchema(text, schemaOf(propertyAB, `"a"`), true)
		_, _ = checkSchema("def tool(a): pass", []byte(text), false)
		if r, err := ParsePip(text); err == nil && r.Pip() != text {
			t.Errorf("pip requirement came back as %q", r.Pip())
		}
		if r, err := ParseNpm(text); err == nil && r.Npm() != text {
			t.Errorf("npm requirement came back as %q", r.Npm())
		}
	})
}
