package export_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-letta/internal/acctest"
	"terraform-provider-letta/internal/devserver"
	"terraform-provider-letta/internal/devserver/devtest"
)

func TestAccExportFleet(t *testing.T) {
	t.Parallel()
	scripts := acctest.NewWorkspaceOn(t, devtest.PrivateServer(t, devserver.Options{}))
	a := scripts.API
	const users = 60
	lookup, refund := newTool(a, acctest.ToolSource("lookup", "x")), newTool(a, acctest.ToolSource("refund", "x"), `"default_requires_approval": true`)
	policy := a.Post("/blocks/", `{"label": "policy", "value": "Be fair.", "read_only": true}`).Text("id")
	members := acctest.InParallel(users+1, func(i int) string {
		return a.NewAgent(embedding, fmt.Sprintf(`"name": "learned-%d", "tags": ["customer", "user-%[1]d"], "metadata": {"user": "learned-%[1]d", "plan": "learned-"},
			"system": "Help one customer.", "secrets": {"SERVICE_KEY": "hush", "USER_TOKEN": "hush-%[1]d"}, "tool_ids": %[2]s, "block_ids": [%[3]q],
			"model_settings": {"provider_type": "openai", "temperature": 0.3, "strict": false, "parallel_tool_calls": false},
			"include_base_tool_rules": false, "tool_rules": [{"type": "max_count_per_step", "tool_name": "lookup", "max_count_limit": 2}],
			"memory_blocks": [{"label": "human", "value": "learned-%[1]d"}, {"label": "persona", "value": "Be brief.", "read_only": true}]`,
			i, asJSON([]string{lookup, refund}), policy))
	})
	for _, name := range []string{"support", "triage"} {
		a.NewAgent(fmt.Sprintf(`"name": %q, "system": "You are %[1]s.", "tool_ids": [%q], "block_ids": [%q], "memory_blocks": [{"label": "human", "value": "learned-"}]`, name, lookup, policy))
	}
	a.NewAgent(`"name": "scratch", "tags": ["test"], "block_ids": ["` + a.Post("/blocks/", `{"label": "scratch", "value": "learned-", "tags": ["x"]}`).Text("id") + `"]`)

	// Some users have more of their own, and one has been deleted.
	for kind, id := range map[string]string{
		"archives":           a.Post("/archives/", `{"name": "learned-archive"}`).Text("id"),
		"folders":            a.Post("/folders/", `{"name": "learned-folder", `+embedding+`}`).Text("id"),
		"core-memory/blocks": a.Post("/blocks/", `{"label": "diary", "value": "learned-", "read_only": true, "tags": ["learned-"]}`).Text("id"),
		"tools":              newTool(a, acctest.ToolSource("own", "learned-")),
	} {
		a.Patch("/agents/"+members[0]+"/"+kind+"/attach/"+id, "")
	}
	a.Delete("/agents/" + members[users])

	ws := scripts.Sibling()
	proxy := ws.ThroughProxy()
	ws.Export(1, "-out", ".", "-exclude-tag", "test").
		Has("59 agents have the same model and tools", "export -out . -fleet customer -exclude-tag test", "-exclude-tag test -all", "Nothing was exported")
	ws.Export(1, "-out", ".", "-fleet", "customer", "-fleet", "Staff").Has(`The fleet "Staff" would have no member`)
	ws.Export(0, "-out", ".", "-fleet", "customer", "-exclude-tag", "test").Has("1 letta_fleet", "2 letta_agent",
		`The agents "scratch": They have an excluded tag`, `The blocks "diary", "human" (60), "persona" (60), "scratch": Only members`,
		`The blocks "human", "persona": No agent holds them`, `The archives "learned-archive"`, `The folders "learned-folder"`, `The tools "own"`,
		`letta_fleet.customer: the text of "human", secrets_wo (SERVICE_KEY)`)
	isFitToCommit(ws)
	fileOf(ws, "fleets.tf").Has(`match_tags = ["customer"]`, `exclude_tags = ["test"]`, `system = "Help one customer."`, "temperature = 0.3", "max_count_limit = 2",
		"tool_ids = [letta_tool.lookup.id, letta_tool.refund.id]", "block_ids = [letta_block.policy.id]", `persona = { value = "Be brief." }`).
		Lacks("requires_approval", "builtin_tools")
	lines := 0
	for name, content := range filesIn(ws) {
		if strings.HasSuffix(name, ".tf") && name != "imports.tf" {
			lines += strings.Count(content, "\n")
		}
	}
	if t.Logf("the export has %d lines:\n%s", lines, ws.ReadFile("fleets.tf")); lines >= 200 {
		t.Error("the export is too long")
	}

	ws.Expect(0, "apply", "-auto-approve").Has("5 imported, 1 added, 0 changed, 0 destroyed").Lacks("Warning: The fleet")
	if writes := acctest.Matching("/agents/|/blocks/block", acctest.WritesIn(proxy.Take())); len(writes) > 0 {
		t.Fatalf("the adoption sent %v", writes)
	}
	a.Delete("/agents/" + members[0])
	ws.Remove("imports.tf")
	ws.PlanIsEmpty()
}
