package pytool

import (
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestDocstringStyles(t *testing.T) {
	for name, text := range map[string]string{
		"Google": `Do it.

		Args:
		    a (dict(str: int), optional): First
		        one: (really).

		    b:
		        Second.
		    **kwargs: Ignored.

		Returns:
		    a: Not an argument.`,
		"Google, loosely": `
		Do it.
		ARGUMENTS:
		- ` + "`a`" + `: First
		  one: (really).
		Keyword Args:
		  b -- Second.
		Returns: whatever.`,
		"NumPy": `Do it.

		Parameters
		----------
		a : {'x', 'y'}, optional
		    First
		    one: (really).

		Other Parameters
		----------------
		b
		    Second.

		See Also
		--------
		a : Not an argument.`,
		"Sphinx": `Do it.

		:param a: First
		    one: (really).
		:type a: str
		:param dict[str, int] b: Second.
		:raises a: Not an argument.
		:returns: Whatever.`,
	} {
		doc := parseDocstring(text)
		got := []string{doc.description, doc.arguments["a"], doc.arguments["b"]}
		if diff := cmp.Diff([]string{"Do it.", "First\none: (really).", "Second."}, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestDocstringDescription(t *testing.T) {
	for literal, want := range map[string]string{
		`"""A wrapped` + "\n  line.\n\n  Note:\n    Kept.\n  " + `"""`:                      "A wrapped\nline.\n\nNote:\n  Kept.",
		`"""D.` + "\n  Args:\n    a: A.\n  Examples:\n    f(1)\n  Returns:\n    R." + `"""`: "D.\n\nExamples:\n  f(1)",
		`"""D.` + "\n  :class:`X` is a role." + `"""`:                                       "D.\n:class:`X` is a role.",
		`("One " 'two.')`: "One two.",
		`"\u00e9 \x41\101 \U0001F600 \d \\ \" a\0"`: `é AA 😀 \d \ " a`,
		`r"a\n"; pass`: `a\n`,
		"'a\\\nb'":     "ab",
	} {
		if got := mustDerive(t, "def f(): "+literal, Options{}).Description; got != want {
			t.Errorf("%s: got %q, want %q", literal, got, want)
		}
	}
}

func TestNotADocstring(t *testing.T) {
	for _, body := range []string{`f"a"`, `b"a"`, `"a".upper()`, `("a") + ("b")`, `pass; "a"`, `" "`, `"Args:\n  a: A."`} {
		_, err := Derive("def f(): "+body, Options{})
		_ = wantProblem(t, err, 1, "no description")
	}
}

func TestWarningFollowsTheStyle(t *testing.T) {
	for doc, want := range map[string]string{
		`D.`:                        "Args:\n        a: ",
		`D.\nReturns\n-------\nint`: "----------\n    a\n",
		`D.\n:returns: R.`:          ":param a: ",
	} {
		wantWarning(t, mustDerive(t, "def f(\n  a: int): '"+doc+"'", Options{}), 2, want)
	}
}

func TestSharedDescriptionCannotMultiply(t *testing.T) {
	var names []string
	for i := range 1000 {
		names = append(names, "a"+strconv.Itoa(i))
	}
	_, err := Derive("def f("+strings.Join(names, ": int, ")+": int): '''D.\nParameters\n---\n"+
		strings.Join(names, ", ")+"\n  "+strings.Repeat("a", 20_000)+"'''", Options{})
	_ = wantProblem(t, err, 1, "too large")
}
