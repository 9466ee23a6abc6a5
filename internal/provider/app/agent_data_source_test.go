package app_test

import (
	"slices"
	"testing"

	"terraform-provider-letta/internal/acctest"
	"terraform-provider-letta/internal/api"
)

func TestAccAppAgentDataSource(t *testing.T) {
	t.Parallel()
	ws := acctest.NewBareWorkspace(t)
	ws.UseAppServer()
	ws.WriteFile("refunds/SKILL.md", skillText("Refunds."))
	config := acctest.AppAgentConfig("agent", `system = "Be brief."`, `tags = ["a"]`) + acctest.AppSecretConfig("TOKEN", `value_wo = "hush-hush"`) +
		acctest.AppToolConfig("tool", acctest.PythonReturning("lookup", "1")) + skillConfig("refunds") + acctest.AppFileConfig("notes", "notes.txt", `content = "x"`) + `
resource "letta_app_agent" "twin" {
  count = 2
  name  = "twin_UNIQ"
  model = "openai/gpt-4o-mini"
}
`
	ws.Write(config)
	ws.Expect(0, "apply", "-auto-approve")
	ws.Apply(config + `
data "letta_app_agent" "named" { name = "agent_UNIQ" }
data "letta_app_agent" "twin" { id = letta_app_agent.twin[0].id }`)
	ws.Resource("data.letta_app_agent.named").Is("id", `"`+ws.ID("letta_app_agent.agent")+`"`).Is("system", `"Be brief."`).Is("context_window_limit", "128000").
		Holds("tags", "a").Holds("tools", "lookup").Holds("skills", "refunds").Holds("secret_keys", "TOKEN")
	if files := ws.Resource("data.letta_app_agent.named").Texts("memory_files"); !slices.Equal(api.Without(files, []string{"MEMORY.md"}), []string{"notes.txt"}) {
		t.Fatalf("the memory files are %v", files)
	}
	ws.Resource("data.letta_app_agent.twin").Is("name", `"twin_UNIQ"`).Holds("tools")

	ws.PlanFails(config+`
data "letta_app_agent" "twin" { name = "twin_UNIQ" }
data "letta_app_agent" "part" { name = "UNIQ" }`).Has(ws.ID("letta_app_agent.twin[0]"), ws.ID("letta_app_agent.twin[1]"), "data.letta_app_agent.part")
}

func TestAccAppAgentList(t *testing.T) {
	ws, app := recentWorkspace(t)
	for _, fields := range []string{
		`"name": "a_UNIQ", "tags": ["UNIQ", "prod"], "system": "Be brief.", "compaction_settings": {"mode": "all"}`,
		`"name": "b_UNIQ", "tags": ["UNIQ", "prod"], "system": ""`,
		`"name": "c_UNIQ", "tags": ["UNIQ"]`,
	} {
		app.Send("agent_create", `"body": {"model": "openai/gpt-4o-mini", %s}`, fields)
	}
	ws.Write("")
	ws.WriteFile("main.tfquery.hcl", "list \"letta_app_agent\" \"prod\" {\n  provider = letta\n  config {\n    tags = [\"UNIQ\", \"prod\"]\n  }\n}\n")
	ws.Expect(0, "query", "-generate-config-out=generated.tf").Has("a_UNIQ", "b_UNIQ").Lacks("c_UNIQ")
	ws.Expect(0, "apply", "-auto-approve").Has("2 imported, 0 added, 0 changed")
	ws.PlanIsEmpty()
}
