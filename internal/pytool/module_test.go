package pytool

import "testing"

func TestPick(t *testing.T) {
	const helper = "\ndef helper(): pass\n"
	for name, source := range map[string]string{
		"call":              "def tool(): helper()" + helper,
		"f-string":          "def tool(): return f'{helper()}'" + helper,
		"default":           "def tool(agent_id=helper()): pass" + helper,
		"decorator":         helper + "@helper\ndef tool(): pass",
		"private function":  "def tool(): pass\ndef _other(): helper()" + helper,
		"method":            "class C:\n  def helper(self): return helper()\ndef tool(): pass" + helper,
		"class field":       "class C:\n  tool: int\n  def tool(self): pass\ndef tool(): helper()" + helper,
		"recursion":         "def tool(): tool(); helper()" + helper,
		"only public one":   "def tool(): pass\ndef _test(): tool()",
		"top-level use":     "def tool(): helper()" + helper + "print(tool)",
		"overloads":         "@overload\ndef tool(a): ...\n@overload\ndef tool(b): ...\ndef tool(): pass",
		"fallback in a try": "try: import x\nexcept E:\n  def other(): pass\ndef tool(): pass",
	} {
		t.Run(name, func(t *testing.T) {
			if got := mustDerive(t, source, Options{Description: "D."}).Name; got != "tool" {
				t.Errorf("picked %s", got)
			}
		})
	}
}

func TestLookalikesAreNotReferences(t *testing.T) {
	for _, first := range []string{
		"def a(): x.b()",
		"def a(): x(b=1)",
		"def a(): 'b' # b",
		"def a(): f'b {{b}} {x:b}'",
		"def a(b): return b",
		"def a(): x, b = 1, 2; return b",
		"def a(): return [b for b in x]",
		"def a(): return lambda b: b",
		"def a(): return (b := 1) + b",
		"def a():\n  with x as b: return b",
		"def a():\n  from x import b\n  return b",
	} {
		t.Run(first, func(t *testing.T) {
			_, err := Derive(first+"\ndef b(): pass", Options{})
			_ = wantProblem(t, err, 1, "any of `a`, `b`")
		})
	}
}

func TestPickByName(t *testing.T) {
	const source = "def a(): 'Old.'\ndef _b(): 'B.'\nif x:\n  def c(): 'C.'\ndef a():\n  'A.'\n  def inner(): pass"
	for name, want := range map[string]string{"a": "A.", "_b": "B.", "c": "C."} {
		if got := mustDerive(t, source, Options{Name: name}).Description; got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
	_, err := Derive(source, Options{Name: "inner"})
	_ = wantProblem(t, err, 0, "`inner`", "`a`, `_b`, `c`.")
}

func TestNoFunction(t *testing.T) {
	_, err := Derive("tools/lookup.py", Options{})
	_ = wantProblem(t, err, 0, "no top-level function", "file(")

	_, err = Derive("\ndef _a(): pass", Options{})
	_ = wantProblem(t, err, 2, "`_a`", "Set `name`")
}
