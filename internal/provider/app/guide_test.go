package app_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-letta/internal/acctest"
	"terraform-provider-letta/internal/appserver"
)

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
