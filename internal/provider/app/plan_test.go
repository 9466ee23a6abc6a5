package app_test

import (
	"testing"

	"terraform-provider-letta/internal/acctest"
)

// These are the decisions that a plan makes with no answer from a server.
func runOffline(t *testing.T, typeName string, cases []acctest.PlanCase) {
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			if c.State != "" {
				c.Diagnostics = append(c.Diagnostics, "Warning: Drift was not checked")
			}
			c.Run(t, typeName, `"app_server_url": "?"`)
		})
	}
}

func TestPlansOfAnAgent(t *testing.T) {
	const config = `"name": "ada", "model": "openai/gpt-4o-mini"`
	const stored = `"id": "agent-local-1", "deletion_protection": true, ` + config
	runOffline(t, "letta_app_agent", []acctest.PlanCase{
		{Name: "a new agent", Config: config + `, "memory": {"persona": {"value": "Ada."}}`, Planned: `"id": "?", "deletion_protection": true`},
		{Name: "new memory", State: stored, Config: config + `, "memory": {"human": {"initial_value": "New."}}`, Planned: `"id": "agent-local-1"`},
		{Name: "a model that is not known", Config: `"name": "ada", "model": "?"`, Planned: `"model": "?"`},
		{Name: "a protected destroy", State: stored, Diagnostics: []string{"Error: Protected from deletion"}},
	})
}

func TestPlansOfAMemoryFile(t *testing.T) {
	file := func(path, more string) string {
		return `"agent_id": "agent-local-00000000-0000-4000-8000-000000000001", "path": "` + path + `"` + more
	}
	const ours, theirs, id = `, "content": "Ours."`, `, "initial_content": "Start."`, `, "id": "old"`
	runOffline(t, "letta_app_memory_file", []acctest.PlanCase{
		{Name: "our text", Config: file("notes/a.md", ours), Planned: `"deletion_protection": false`},
		{Name: "the agent's text", Config: file("notes/a.md", theirs), Planned: `"deletion_protection": true`},
		{Name: "no text", Config: file("notes/a.md", ""), Diagnostics: []string{"Error: Missing text"}},
		{Name: "a new mod", Config: file("mods/a.js", ours), Diagnostics: []string{"Error: A mod would not run in the required sandbox"}},
		{Name: "a mod that is there", State: file("mods/a.js", ours+id), Config: file("mods/a.js", ours),
			Diagnostics: []string{"Warning: A mod would not run in the required sandbox"}},
		{Name: "a move of learned text", State: file("notes/a.md", theirs+id), Config: file("notes/b.md", theirs),
			Planned: `"id": "agent-local-00000000-0000-4000-8000-000000000001/notes/b.md"`},
		{Name: "a move among the mods", State: file("notes/a.md", theirs+id), Config: file("mods/a.js", theirs),
			Diagnostics: []string{"Error: A mod would not run in the required sandbox"}},
		{Name: "a new owner", State: file("notes/a.md", theirs+id), Config: file("notes/a.md", ours), Planned: `"deletion_protection": false`},
		{Name: "a protected destroy", State: file("notes/a.md", theirs+id+`, "deletion_protection": true`), Diagnostics: []string{"Error: Protected from deletion"}},
	})
}
