package pytool

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func mustDerive(t *testing.T, source string, opts Options) Tool {
	t.Helper()
	tool, err := Derive(source, opts)
	if err != nil {
		t.Fatalf("Derive: %v\n%s", err, source)
	}
	return tool
}

// wantProblem checks that err is a *Problem of that line, whose text holds each of the parts.
func wantProblem(t *testing.T, err error, line int, parts ...string) *Problem {
	t.Helper()
	var p *Problem
	if !errors.As(err, &p) {
		t.Fatalf("got %v, want a problem with %q", err, parts)
	}
	if p.Line != line {
		t.Errorf("line = %d, want %d: %v", p.Line, line, p)
	}
	for _, part := range parts {
		if !strings.Contains(p.Error(), part) {
			t.Errorf("%q lacks %q", p, part)
		}
	}
	return p
}

func wantWarning(t *testing.T, tool Tool, line int, parts ...string) {
	t.Helper()
	if len(tool.Warnings) != 1 {
		t.Fatalf("warnings = %v, want one with %q", tool.Warnings, parts)
	}
	_ = wantProblem(t, &tool.Warnings[0], line, parts...)
}

type decodedSchema struct {
	Name, Description string
	Parameters        struct {
		Type       string
		Properties map[string]map[string]any
		Required   []string
	}
}

func decode[T any](t *testing.T, data []byte) T {
	t.Helper()
	var value T
	if err := json.Unmarshal(data, &value); err != nil {
		t.Fatalf("%v in %s", err, data)
	}
	return value
}

func sample(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", "tools", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestSamples(t *testing.T) {
	expected := decode[map[string]struct {
		Name, Error, Warning string
		Properties           map[string]map[string]any
		Required             []string
	}](t, []byte(sample(t, "expected.json")))
	for file, want := range expected {
		if want.Error != "" {
			continue
		}
		t.Run(file, func(t *testing.T) {
			tool := mustDerive(t, sample(t, file), Options{})
			got := decode[decodedSchema](t, tool.Schema)
			for _, p := range got.Parameters.Properties {
				delete(p, "description")
			}
			if diff := cmp.Diff(
				[]any{want.Name, want.Name, want.Properties, want.Required, want.Warning != ""},
				[]any{tool.Name, got.Name, got.Parameters.Properties, got.Parameters.Required, len(tool.Warnings) > 0},
			); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestSampleProblems(t *testing.T) {
	_, err := Derive(sample(t, "two_candidates.py"), Options{})
	_ = wantProblem(t, err, 1, "`open_door`, `close_door`", "Set `name`")

	_, err = Derive(sample(t, "syntax_error.py"), Options{})
	_ = wantProblem(t, err, 3, "Line 3", "colon")

	tool := mustDerive(t, sample(t, "undocumented_argument.py"), Options{})
	wantWarning(t, tool, 1, "Line 1", "`cents`", "Args:\n        cents: ")
}

func TestSchemaIsExact(t *testing.T) {
	tool := mustDerive(t, sample(t, "modern_types.py"), Options{})
	want := `{"name":"find_tickets","description":"Find tickets.","parameters":{"type":"object","properties":{` +
		`"state":{"type":"string","description":"Which tickets.","enum":["open","closed"]},` +
		`"owner":{"type":"string","description":"Whose tickets,\nby login."},` +
		`"filters":{"type":"object","description":"More conditions."},` +
		`"limit":{"type":"integer","description":"How many at most."}},"required":["state"]}}`
	if diff := cmp.Diff(want, string(tool.Schema)); diff != "" {
		t.Error(diff)
	}
}

func TestDescription(t *testing.T) {
	const bare = "\ndef f(): pass"
	_, err := Derive(bare, Options{})
	_ = wantProblem(t, err, 2, "docstring", "`description`")

	for _, source := range []string{bare, "def f(): 'Old.'"} {
		tool := mustDerive(t, source, Options{Description: "New."})
		if got := decode[decodedSchema](t, tool.Schema); tool.Description != "New." || got.Description != "New." {
			t.Errorf("got %q and %s", tool.Description, tool.Schema)
		}
	}
}
