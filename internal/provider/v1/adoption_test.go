package v1_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"terraform-provider-letta/internal/acctest"
)

func listConfig(noun, label string, filters ...string) string {
	return fmt.Sprintf("list \"letta_%s\" %q {\n  provider = letta\n  limit = 1000\n  config {\n%s\n  }\n}\n", noun, label, strings.Join(filters, "\n"))
}

// adopt applies a configuration that must import this many objects, and do nothing else.
func adopt(w *acctest.Workspace, count int) {
	w.T.Helper()
	proxy := w.ThroughProxy()
	w.Expect(0, "apply", "-auto-approve").Has(fmt.Sprintf("Plan: %d to import, 0 to add, 0 to change, 0 to destroy.", count))
	w.PlanIsEmpty()
	if writes := acctest.WritesIn(proxy.Take()); len(writes) > 0 {
		w.T.Fatalf("the adoption sent %v", writes)
	}
	acctest.Output{Workspace: w, Text: w.ReadFile("generated.tf") + w.ReadFile("terraform.tfstate")}.Lacks("hush-UNIQ", "learned-UNIQ", "Be kind.")
}

// generated gives the text of the generated resource that has this name attribute.
func generated(w *acctest.Workspace, name string) acctest.Output {
	w.T.Helper()
	for _, block := range regexp.MustCompile(`(?ms)^resource .*?^}`).FindAllString(w.ReadFile("generated.tf"), -1) {
		if regexp.MustCompile(`(?m)^  name += "` + w.Unique(name)).MatchString(block) {
			return acctest.Output{Workspace: w, Text: block}
		}
	}
	w.T.Fatalf("%s was not generated", name)
	return acctest.Output{}
}

func editGenerated(w *acctest.Workspace, name, pattern, replacement string) {
	w.T.Helper()
	block := generated(w, name).Text
	edited := regexp.MustCompile(pattern).ReplaceAllLiteralString(block, replacement)
	if edited == block {
		w.T.Fatalf("nothing matches %s in:\n%s", pattern, block)
	}
	w.WriteFile("generated.tf", strings.Replace(w.ReadFile("generated.tf"), block, edited, 1))
}

func TestAccAdoptByQuery(t *testing.T) {
	ws := acctest.NewRecentWorkspace(t)
	made := fillByHand(ws.API, 50)
	const filter = `tags = ["UNIQ"]`
	ws.Write("")
	ws.WriteFile("adopt.tfquery.hcl", listConfig("agent", "all", filter)+listConfig("tool", "all", filter)+listConfig("block", "all", filter))

	proxy := ws.ThroughProxy()
	// Finding a block's holders takes a page for each 200 agents, those of other tests included.
	var laterPages atomic.Int64
	proxy.SpoilWith(func(_ http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		if r.URL.Path == "/v1/agents/" && r.URL.Query().Has("after") {
			laterPages.Add(1)
		}
		return false
	})
	ws.Expect(0, "query", "-generate-config-out=generated.tf").Lacks("left out", "Not all", "memory_persona", "-sleeptime").
		Has("policy (2 agents)", "note_49 (of support_UNIQ)")
	if requests := proxy.Take(); len(requests)-int(laterPages.Load()) > 8 || len(acctest.Matching(`^GET /v1/[a-z]+/(embedding)?$`, requests)) != len(requests) {
		t.Fatalf("a query needs a few lists and nothing else, and sent %v", requests)
	}
	generated(ws, "derived_UNIQ").Lacks("json_schema = jsonencode", "description")
	generated(ws, "bare_UNIQ").Has("json_schema = jsonencode", "Written by hand.")
	generated(ws, "large_UNIQ").Has("context_window_limit = 500000")
	adopt(ws, len(made.agents)+len(made.tools)+1+made.privateBlocks)

	// What the user and the agents do next loses nothing.
	support, builder := made.agents["support"], made.agents["builder"]
	human := ws.API.Agent(support).Where("blocks", "label", "human").Text("id")
	ws.API.ToolReturn(builder, `memory {"command": "create", "path": "/memories/plans", "description": "Plans.", "file_text": "Travel."}`)
	editGenerated(ws, "support_UNIQ", `"`+human+`",?`, "")
	editGenerated(ws, "support_UNIQ", `memory += null`, `memory = { human = { initial_value = "Nothing yet." } }`)
	editGenerated(ws, "derived_UNIQ", `city: str\)`, "city: str, days: int = 1)")
	editGenerated(ws, "differs_UNIQ", `return \\"x`, `return \"edited`)
	ws.Repair().Has("0 added, 3 changed, 0 destroyed")

	agent := ws.API.Agent(support).Is("secrets.value", `["hush-UNIQ"]`).Is("metadata.count", "3")
	agent.Where("blocks", "label", "human").Is("id", fmt.Sprintf("%q", human)).Is("value", `"Nothing yet.\nlearned-UNIQ"`)
	if held := len(agent.List("blocks")); held != made.privateBlocks+2 {
		t.Fatalf("the agent holds %d blocks", held)
	}
	ws.API.Agent(builder).Holds("blocks.label", "human", "plans")
	ws.API.Get("/tools/"+made.tools["derived"]).Is("json_schema.parameters.properties.days.type", `"integer"`)
	ws.API.Get("/tools/"+made.tools["differs"]).Is("json_schema.parameters.properties.zone.minimum", "0.1")
	ws.Expect(1, "plan", "-destroy").Has("Protected from deletion")
}

// This way works on every CLI.
func TestAccAdoptByImportBlocks(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	made := fillByHand(ws.API, 1)
	// Only a query can leave out a prompt that Terraform would write as jsonencode.
	delete(made.agents, "thinker")
	importing := func(noun, label, id string) string {
		return fmt.Sprintf("import {\n  to = letta_%s.%s\n  id = %q\n}\n", noun, label, id)
	}
	config := importing("block", "policy", made.policy)
	for name, id := range made.agents {
		config += importing("agent", name, id)
	}
	for name := range made.tools {
		config += importing("tool", name, name+"_UNIQ")
	}
	ws.Write(config)

	ws.Expect(0, "plan", "-generate-config-out=generated.tf")
	generated(ws, "derived_UNIQ").Lacks("json_schema = jsonencode", "Look up ${x} and %{y}.\"\n")
	adopt(ws, len(made.agents)+len(made.tools)+1)
	ws.API.Agent(made.agents["support"]).Is("secrets.value", `["hush-UNIQ"]`)
}
