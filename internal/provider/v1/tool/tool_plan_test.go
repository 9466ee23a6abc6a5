package tool_test

import (
	"fmt"
	"testing"

	"terraform-provider-letta/internal/acctest"
)

func TestPlansOfATool(t *testing.T) {
	source := func(name, docstring string) string {
		return fmt.Sprintf(`"source_code": %q`, fmt.Sprintf("def %s() -> str:\n    '''%s'''\n    return 'x'\n", name, docstring))
	}
	const schema = `{"name": "ping", "description": "Answer.", "parameters": {"type": "object", "properties": {}, "required": []}}`
	live := `{"id": "@tool1", "name": "ping", "description": "Answer.", "tool_type": "custom", "source_type": "python", "return_char_limit": 50000, ` +
		source("ping", "Answer.") + `, "json_schema": ` + schema + "}"
	answers := acctest.Answers{"/tools/@tool1": live, "/tools/": "[" + live + "]"}
	const imported = `"id": "@tool1"`
	acctest.RunPlanCases(t, "letta_tool", answers, []acctest.PlanCase{
		{Name: "a new tool", Config: source("pong", "Reply."), Planned: `"name": "pong", "description": "Reply.", "wrapped": true`},
		{Name: "a source that is not known", Config: `"source_code": "?"`, Planned: `"name": "?"`},
		{Name: "a name in use", Config: source("ping", "Answer."), Diagnostics: []string{`Error: Tool "ping" already exists`}},
		{Name: "an import", State: imported, Config: source("ping", "Answer."), Planned: `"wrapped": false, "description": null, "json_schema": null`},
		{Name: "an edit of an import", State: imported, Config: source("ping", "Reply."), Planned: `"id": "@tool1", "wrapped": true, "description": "Reply."`},
		{Name: "a syntax error", Config: source("pong", "Reply."),
			Answers:     acctest.Answers{"/tools/generate-schema": `{"detail": "unmatched ')' (<unknown>, line 2)"}`},
			Diagnostics: []string{"Error: Syntax error in the tool's source. The server's Python cannot parse line 2"}},
		{Name: "a description beside a schema", State: imported, Config: source("ping", "Answer.") + fmt.Sprintf(`, "description": "Other.", "json_schema": %q`, schema),
			Diagnostics: []string{"Warning: The model will not see this description"}},
		{Name: "a credential in the docstring", Config: source("pong", "Calls with sk-live-hush."), Diagnostics: []string{
			`Error: The description of the tool "pong" seems to hold a credential`, `Error: The json_schema of the tool "pong" seems to hold a credential`}},
		{Name: "a destroy that others feel", State: imported,
			Answers:     acctest.Answers{"/agents/": `[{"id": "@agent1", "name": "ada", "tools": [{"id": "@tool1"}]}]`},
			Diagnostics: []string{`Warning: Agents lose the tool "ping"`}},
	})
}
