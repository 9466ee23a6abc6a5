package app_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-letta/internal/acctest"
	"terraform-provider-letta/internal/appserver"
)

func TestAccAppMovingGuide(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	app := ws.UsePrivateAppServer()
	ws.CopyExample("moving-to-the-app-server/seed")
	step := func(name string) string {
		config := acctest.ReadText(t, acctest.InRepository("examples", "moving-to-the-app-server", name, "main.tf"))
		config = strings.Replace(config, `["human", `, `["human", "a/b", "a-b", `, 1)
		return strings.ReplaceAll(config, `= "support"`, `= "support_UNIQ"`)
	}
	old := ws.API.NewAgent(`"name": "support_UNIQ"`, `"memory_blocks": [
		{"label": "persona", "value": "I am patient.", "description": "Who I am:\nin two lines."},
		{"label": "human", "value": "Nothing yet."},
		{"label": "a/b", "value": "With a slash."},
		{"label": "a-b", "value": "With a hyphen."},
		{"label": "open orders", "value": "---\nOrder 7 is late.", "description": ""}]`)
	ws.API.Learn(old, "human", "Her name is Zoé.")

	ws.Apply(step("seed")).Has("3 added")
	agent := ws.ID("letta_app_agent.support")
	app.DefaultConversation(agent).PromptHas("Who I am: in two lines.", "I am patient.", "Her name is Zoé.", "open-orders", "Order 7 is late.", "With a slash.", "With a hyphen.")
	expectResult(t, app.Call(agent, "lookup_order", `{"order_id": "A-1"}`), "Order A-1 has shipped.")

	learned := acctest.MemoryText("Her name is Zoé. She has moved.")
	app.WriteFile(agent, acctest.PromptPath("human"), learned)

	v1 := ws.ThroughProxy()
	ws.Apply(step("keep")).Has("0 added, 1 changed, 0 destroyed")
	app.DefaultConversation(agent).PromptHas("Her name is Zoé. She has moved.", "I am patient.")
	if requests := v1.Take(); len(requests) > 0 || strings.Contains(ws.ReadFile("terraform.tfstate"), "Zoé") {
		t.Fatalf("the copied text is still in the state, or the V1 server was sent %v", requests)
	}
}

func TestAppServerGuideNamesTheTestedVersion(t *testing.T) {
	guide := acctest.ReadText(t, acctest.InRepository("templates/guides/app-server.md.tmpl"))
	if want := fmt.Sprintf("npm install --global @letta-ai/letta-code@%s\n", appserver.TestedVersion); !strings.Contains(guide, want) {
		t.Fatalf("the guide lacks %q", want)
	}
}

// The resources' examples are validated with all the others. This one is in a guide too.
func TestAccAppServerGuide(t *testing.T) {
	t.Parallel()
	ws := acctest.NewBareWorkspace(t)
	app := ws.UseAppServer()
	ws.CopyExample("resources/letta_app_memory_file")
	ws.Remove("import-by-string-id.tf")
	ws.Remove("import-by-identity.tf")
	if app.Server.Version == appserver.OldestVersion {
		ws.Write("")
		ws.Expect(1, "plan").Has(`the frontmatter has the key "name"`)
		return
	}
	ws.Apply("").Has("3 added")
	agent := ws.ID("letta_app_agent.support")
	app.DefaultConversation(agent).PromptHas("`refunds`: Use when a customer")
	expectResult(t, app.Call(agent, "Memory", `{"path": "reference/prices.md"}`), "Shipping costs 5 euros")
}
