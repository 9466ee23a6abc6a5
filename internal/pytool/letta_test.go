package pytool

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"terraform-provider-letta/internal/devserver"
	"terraform-provider-letta/internal/devserver/devtest"
)

type letta struct{ *devserver.Server }

func TestAgainstLetta(t *testing.T) {
	server := devtest.Server(t)
	l := letta{server}
	t.Run("Python agrees", func(t *testing.T) { agreesWithPython(t, server.Python) })
	t.Run("pydantic agrees", func(t *testing.T) { agreesWithPydantic(t, server.Python) })
	t.Run("the server agrees", l.agrees)
	t.Run("accepted types run", l.runsAcceptedTypes)
	t.Run("refused tools would go wrong", l.failsRefusedTools)
	t.Run("wrapped tools run", l.runsWrappedTools)
	t.Run("a plain tool needs no package", func(t *testing.T) { runsWithoutPackages(t, server.Python) })
}

func (l letta) post(t *testing.T, path string, body any) []byte {
	t.Helper()
	encoded, err := json.Marshal(body)
	if err != nil {
		t.Fatal(err)
	}
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, l.URL+path, bytes.NewReader(encoded))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+l.Password)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s, %v: %s\n%s", path, response.Status, err, answer, encoded)
	}
	return answer
}

func (l letta) run(t *testing.T, source string, schema []byte, arguments string) string {
	t.Helper()
	answer := l.post(t, "/v1/tools/run", struct {
		Name      string          `json:"name"`
		Source    string          `json:"source_code"`
		Schema    json.RawMessage `json:"json_schema"`
		Arguments json.RawMessage `json:"args"`
	}{"tool", source, schema, json.RawMessage(arguments)})
	return decode[struct {
		Text string `json:"tool_return"`
	}](t, answer).Text
}

func (l letta) agrees(t *testing.T) {
	for seed, tool := range generatedTools(100, true) {
		want := decode[decodedSchema](t, l.post(t, "/v1/tools/generate-schema", map[string]string{"code": tool.source}))
		if diff := cmp.Diff(want, decode[decodedSchema](t, mustDerive(t, tool.source, Options{}).Schema)); diff != "" {
			t.Fatalf("seed %d:\n%s\n%s", seed, tool.source, diff)
		}
	}
}

func (l letta) runsAcceptedTypes(t *testing.T) {
	for _, c := range []struct{ signature, arguments, want string }{
		{
			"a: str, b: int, c: float, d: bool, e: list[str], *, f: int, g: dict = None",
			`{"a": "x", "b": 1, "c": 2, "d": false, "e": ["k"], "f": 3}`,
			`['x', 1, 2.0, False, ['k'], 3, None]`,
		},
		{
			"a: str, b: int, c: float, d: 'bool', e: list[dict[str, Any]], *, f: Annotated[int, 'F.'], g: dict = None",
			`{"a": "x'\"\n", "b": 1, "c": 2, "d": false, "e": [{"k": null}], "f": 3}`,
			`['x\'"\n', 1, 2.0, False, [{'k': None}], 3, None]`,
		},
		{
			"agent_id, a: Literal['1'], b: Optional[str], c: int | float, d: Sequence[int | None], e: Mapping[str, bool], f: Literal[2], g: list",
			`{"a": "1", "b": "2", "c": 1.5, "d": [1, null], "e": {"k": true}, "f": 2, "g": [1, "x"]}`,
			`['1', '2', 1.5, [1, None], {'k': True}, 2, [1, 'x']]`,
		},
	} {
		source := "def tool(" + c.signature + "):\n  'D.'\n  return repr([a, b, c, d, e, f, g])"
		tool := mustDerive(t, source, Options{})
		if got := l.run(t, tool.Source, tool.Schema, c.arguments); got != c.want {
			t.Errorf("%s: got %s, want %s", c.signature, got, c.want)
		}
	}
}

func (l letta) failsRefusedTools(t *testing.T) {
	for source, want := range map[string]string{
		"def tool(self, a: int): 'D.'":           "missing 1 required positional argument: 'self'",
		"def tool(a: int, /): 'D.'":              "positional-only",
		"def tool(a: int, *, agent_state): 'D.'": "missing 1 required keyword-only argument: 'agent_state'",
	} {
		if _, err := Derive(source, Options{}); err == nil {
			t.Errorf("%s is accepted", source)
		}
		if got := l.run(t, source, schemaOf(`"a": {"type": "integer"}`, `"a"`), `{"a": 1}`); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
}
