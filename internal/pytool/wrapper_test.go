package pytool

import (
	"encoding/json"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// awkwardText is made of what could end or alter a Python string.
func awkwardText(random *rand.Rand) string {
	pieces := []string{"'", "'''", `"""`, `\`, `\n`, " ", "é", "\f", "\u2028", "{", "%s", `\N{DASH}`}
	var text strings.Builder
	for range random.IntN(8) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func TestUnwrapGivesBackWhatWasWrapped(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		source := "async def f(agent_id, a: int): 'D.' # " + awkwardText(random)
		want := Options{Name: "größe", Function: "f", Modules: map[string]string{"a.b": "#" + awkwardText(random), "c": ""}}
		deployed := mustDerive(t, "\uFEFF"+source, want).Source
		gotSource, got, ok := Unwrap(deployed)
		if diff := cmp.Diff([]any{source, want, true}, []any{gotSource, got, ok}); diff != "" {
			t.Fatal(diff)
		}
		for _, edited := range []string{source, deployed + "print(1)\n", strings.Replace(deployed, `"source"`, `"other"`, 1), wrapperNotice} {
			if _, _, ok := Unwrap(edited); ok {
				t.Fatalf("this passes for a wrapper:\n%s", edited)
			}
		}
	}
}

func TestUnwrapReadsAnyRuntime(t *testing.T) {
	released := sample(t, "../released/wrapper-0.2.0.txt")
	for _, deployed := range []string{released, strings.Replace(released, "import sys", "import later", 1)} {
		source, opts, ok := Unwrap(deployed)
		if !ok || source != sample(t, "../released/echo.py") || opts.Function != "echo_UNIQ" {
			t.Errorf("got %q, %+v, %t", source, opts, ok)
		}
	}
}

func TestClientSide(t *testing.T) {
	tool, err := ClientSide(schemaOf(`"a": {"anyOf": []}`, ""))
	if err != nil || tool.Name != "tool" || !IsClientSide("tool", tool.Source) || IsClientSide("tool", plainTool) {
		t.Errorf("got %+v, %v", tool, err)
	}
	_, err = ClientSide([]byte(`{"name": "a b", "parameters": {"type": "object"}}`))
	_ = wantProblem(t, err, 0, "Invalid tool name")
}

func TestNULInASchema(t *testing.T) {
	_, err := Derive(plainTool, Options{Schema: schemaOf(`"a": {"type": "string", "description": "\\\u0000"}`, "")})
	_ = wantProblem(t, err, 0, "NUL")
	mustDerive(t, plainTool, Options{Schema: schemaOf(`"a": {"type": "string", "description": "\\u0000"}`, "")})
}

const strictModel = classPrelude + `import datetime
class E(Enum): X = 'x'
class M(BaseModel, strict=True):
  day: datetime.date
  e: E
  n: int = Field(ge=1)
`

// runsWithoutPackages starts Python without its site-packages, and calls the tool as run_code_with_tools can.
func runsWithoutPackages(t *testing.T, interpreter string) {
	const plain = "def plain(a: str, b: str, c: Annotated[list[int], 'C.'] = [1], d: int | None = 2):\n  'D.'\n  return [a, b, c, d]"
	const dated = "import datetime\ndef dated(a: datetime.date): 'D.'"
	script := mustDerive(t, plain, Options{}).Source + mustDerive(t, dated, Options{}).Source +
		"print(plain('1.10', b=None, c=None, d=None), flush=True)\ndated(a='2026-01-02')"
	output, _ := exec.CommandContext(t.Context(), interpreter, "-I", "-S", "-c", script).CombinedOutput()
	if got := string(output); !strings.HasPrefix(got, "['1.10', None, [1], None]\n") || !strings.Contains(got, "No module named 'pydantic'") {
		t.Errorf("got %s", got)
	}
}

func (l letta) runsWrappedTools(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var awkward string
	for range 40 {
		awkward += awkwardText(random)
	}
	awkward += "'"
	quoted, _ := json.Marshal(awkward)
	for name, c := range map[string]struct {
		source          string
		opts            Options
		arguments, want string
	}{
		"text stays text": {
			"def f(a: str, b: str, c: str = 'kept', d: str | None = 'x'): return repr([a, b, c, d])", Options{},
			`{"a": "1.10", "b": 75001, "c": null, "d": null}`, `['1.10', '75001', 'kept', None]`,
		},
		"null for a required argument": {"def f(a: str, b: list[str]): return repr([a, b])", Options{}, `{"a": null, "b": []}`, `[None, []]`},
		"plain types are checked":      {"def f(a: Literal['x']): return a", Options{}, `{"a": "y"}`, "Input should be 'x'"},
		"a strict model": {
			strictModel + "def f(a: M): return repr(a)", Options{}, `{"a": {"day": "2026-01-02", "e": "x", "n": 1}}`,
			"M(day=datetime.date(2026, 1, 2), e=<E.X: 'x'>, n=1)",
		},
		"a strict model stays strict": {
			strictModel + "def f(a: M): return 'ran'", Options{}, `{"a": {"day": "2026-01-02", "e": "x", "n": "1"}}`, "should be a valid integer",
		},
		"a strict args_class": {
			strictModel + "def f(day, e, n): return 'ran'", Options{ArgsClass: "M"}, `{"day": "2026-01-02", "e": "x", "n": 1}`, "ran",
		},
		"a decorator without functools.wraps": {
			classPrelude + "class M(BaseModel): n: int\ndef logged(g): return lambda *a, **k: 'logged ' + g(*a, **k)\n" +
				"@logged\n@logged\ndef f(a: M, b: int = Field(3)): return repr([a, b])",
			Options{}, `{"a": {"n": 1}}`, "logged logged [M(n=1), 3]",
		},
		"a decorator that supplies an argument": {
			"def with_b(g): return lambda **k: g(b='supplied', **k)\n@with_b\ndef f(a: dict, b: 'no type'): return b",
			Options{Schema: schemaOf(propertyA, `"a"`)}, `{"a": {}}`, "supplied",
		},
		"it runs as a module": {
			"from __future__ import annotations\nfrom datetime import date\nif __name__ == '__main__': raise SystemExit\n" +
				"def f(date: Optional[int], dict: int, exec: int = 0) -> Unknown: return f(date - 1, dict + 1) if date else f'{dict} {client}'",
			Options{}, `{"date": 2, "dict": 1, "exec": 1}`, "3 None",
		},
		"async, with the agent": {
			"import asyncio\nasync def f(agent_id: 'Unknown', a: Annotated[int, 'A.']): return await asyncio.sleep(0, f'{agent_id} {a}')",
			Options{}, `{"a": 1}`, "None 1",
		},
		"classes of each kind": {
			classPrelude + "import datetime\nclass E(Enum): X = 1\n@dataclass\nclass D: e: E\nclass T(TypedDict): d: D\n" +
				"def f(a: T, b: datetime.date, c: int = Field(3, alias='z'), d: int = Field(4, alias='y')): return repr([a, b, c, d])",
			Options{}, `{"a": {"d": {"e": 1}}, "b": "2026-01-02", "d": 5}`, `[{'d': D(e=<E.X: 1>)}, datetime.date(2026, 1, 2), 3, 5]`,
		},
		"args_class decides": {
			classPrelude + "class A(BaseModel):\n  a: int = Field(alias='first')\n  b: str = 'class'\ndef f(a, b='function'): return repr([a, b])",
			Options{ArgsClass: "A"}, `{"first": 1, "b": null}`, `[1, 'class']`,
		},
		"args_class is enforced": {
			classPrelude + "class A(BaseModel): a: int = Field(ge=1)\ndef f(a): return a", Options{ArgsClass: "A"}, `{"a": 0}`, "greater than or equal to 1",
		},
		"an instance of args_class": {
			classPrelude + "@dataclass\nclass A: a: int\ndef f(all: A, **more): return repr(all)", Options{ArgsClass: "A"}, `{"a": 1}`, "A(a=1)",
		},
		"the fields of a dataclass": {
			classPrelude + "@pydantic.dataclasses.dataclass\nclass A: a: int = Field(alias='z')\ndef f(a): return [a]", Options{ArgsClass: "A"}, `{"z": 1}`, "[1]",
		},
		"modules, in any order": {
			"import a\ndef f(t: str):\n  import inspect, lib.z\n  return inspect.getsource(lib.z) == '#' + t + '\\n' and a.VALUE",
			Options{Modules: map[string]string{"a": "from lib.y import VALUE", "lib.y": "VALUE = 'same'", "lib.z": "#" + awkward}},
			`{"t": ` + string(quoted) + `}`, "same",
		},
		"a traceback has the author's lines": {
			"import traceback\ndef f():\n  try: 1 / 0\n  except Exception: return traceback.format_exc()", Options{}, `{}`,
			"\"tool.py\", line 3, in f\n    try: 1 / 0",
		},
	} {
		c.opts.Function, c.opts.Name, c.opts.Description = "f", "tool", "D."
		tool := mustDerive(t, c.source, c.opts)
		if got := l.run(t, tool.Source, tool.Schema, c.arguments); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
