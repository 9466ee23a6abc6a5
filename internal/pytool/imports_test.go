package pytool

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestImports(t *testing.T) {
	const source = `from __future__ import annotations
import json, google.cloud.storage as gcs
from lib.money import cents
try:
    import fast
    from . import settings
    def later(): import unguarded_by_the_outer_try
except (KeyError, ImportError):
    import slow
finally:
    import always
if TYPE_CHECKING: import for_types
else: import other_way
with contextlib.suppress(ImportError): import optional
def tool():
    'D.'
    try: import other_error
    except KeyError: pass
    if later(): import for_some_inputs
    if sys.version_info < (3, 11): import tomli
    "import text"
`
	tool := mustDerive(t, source, Options{Modules: map[string]string{
		"lib": "import in_package", "lib.money": "\nimport babel, json, lib.money", "unused": "import unneeded",
	}})
	want := []Import{
		{"always", 11, ""}, {"babel", 2, "lib.money"}, {"for_some_inputs", 19, ""}, {"google", 2, ""}, {"in_package", 1, "lib"},
		{"json", 2, ""}, {"other_error", 17, ""}, {"unguarded_by_the_outer_try", 7, ""},
	}
	if diff := cmp.Diff(want, tool.Imports); diff != "" {
		t.Error(diff)
	}

	_, err := Derive("import a\ndef tool(): 'D.'", Options{Modules: map[string]string{"a": "def f():\n  from .. import b"}})
	_ = wantProblem(t, err, 2, "Module `a`", "`import b`")
}

func TestModuleProblems(t *testing.T) {
	for name, want := range map[string]string{
		"json": "already has", "pydantic.mine": "already has", "money.py": "no path", "lib/money": "no path", "": "no path", "a'''": "no path",
	} {
		_, err := Derive(plainTool, Options{Modules: map[string]string{name: ""}})
		_ = wantProblem(t, err, 0, want)
	}
	_, err := Derive(plainTool, Options{Modules: map[string]string{"money": "\ndef f()"}})
	_ = wantProblem(t, err, 2, "Module `money`", "colon")
	_, err = Derive(plainTool, Options{Modules: map[string]string{"a": strings.Repeat("#", MaxSourceBytes)}})
	_ = wantProblem(t, err, 0, "too large")
}

func TestMissing(t *testing.T) {
	imports := []Import{{Name: "bs4"}, {Name: "json"}, {Name: "tavily"}}
	inSandbox := func(module string) bool { return module == "json" || module == "httpx" }
	for requirements, want := range map[string]string{
		"":                                    "bs4 tavily",
		"BeautifulSoup4==4.13":                "tavily",
		"httpx[http2] tavily_python>=1":       "bs4",
		"beautifulsoup4 tavily-python":        "",
		"beautifulsoup4 some-unknown-package": "",
		"some-unknown-package":                "bs4 tavily",
	} {
		if got := (Tool{Imports: Missing(imports, strings.Fields(requirements), inSandbox)}).ImportNames(); !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("with %q, got %v", requirements, got)
		}
	}
	if Provides("letta-client", "letta") || !Provides("letta-client", "letta_client") {
		t.Error("letta and letta-client are mixed up")
	}
}

func TestTopLevelWork(t *testing.T) {
	const prelude = "import os, re, httpx, logging; from pathlib import Path; from dotenv import load_dotenv\n"
	for _, line := range []string{
		"c = httpx.Client()", "load_dotenv()", "print(1)", "x = {'a': _load()}", "x = Path('a').read_text()", "with open('a') as f: pass",
		"client.tools.upsert(tool)", "if os.getenv('A'): tool()", "db = Store()\nclass Store:\n  def __init__(self): pass",
	} {
		wantWarning(t, mustDerive(t, prelude+line+"\ndef _load(): pass\ndef tool(): 'D.'", Options{}), 2, "before each call")
	}
	for _, line := range []string{
		"A = 1", "P = re.compile('a')", "K = os.environ.get('K', '').strip()", "log = logging.getLogger(__name__); log.setLevel(1)",
		"f = lambda: httpx.get('')", "T = TypeVar('T')", "@httpx.thing(1)\ndef _f(a=g()): h()", "class C: x = f()\nc = C()", "X = [i for i in (1, 2) if (i)]",
		"if __name__ == '__main__':\n  print(tool())",
	} {
		if tool := mustDerive(t, prelude+line+"\ndef tool(): 'D.'", Options{}); len(tool.Warnings) > 0 {
			t.Errorf("%s: %v", line, tool.Warnings)
		}
	}
	wantWarning(t, mustDerive(t, "import m\ndef tool(): 'D.'", Options{Modules: map[string]string{"m": "f()\ng()\nh()"}}), 1, "Module `m`", "lines: 2, 3.")
}

func TestNestedEventLoops(t *testing.T) {
	for body, line := range map[string]int{
		"import asyncio\n  asyncio.run(f())":                          3,
		"from asyncio import run as go\n  go(f())":                    3,
		"import asyncio\n  new_loop().run_until_complete(f())":        3,
		"import subprocess\n  subprocess.run(f()); run(f())":          0,
		"import asyncio, nest_asyncio\n  asyncio.run(f())":            0,
		"import asyncio\nif __name__ == '__main__': asyncio.run(f())": 0,
	} {
		got := mustDerive(t, "def tool():\n  "+body, Options{Description: "D."}).KernelWarnings
		if len(got) != min(line, 1) || line > 0 && got[0].Line != line {
			t.Errorf("%s: %v", body, got)
		}
	}
}
