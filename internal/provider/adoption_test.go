package provider

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

func listConfig(noun, label string, filters ...string) string {
	return fmt.Sprintf("list \"letta_%s\" %q {\n  provider = letta\n  limit = 1000\n  config {\n%s\n  }\n}\n", noun, label, strings.Join(filters, "\n"))
}

// adopt applies a configuration that must import this many objects, and do nothing else.
func (w *workspace) adopt(count int) {
	w.t.Helper()
	proxy := w.throughProxy()
	w.expect(0, "apply", "-auto-approve").has(fmt.Sprintf("Plan: %d to import, 0 to add, 0 to change, 0 to destroy.", count))
	w.planIsEmpty()
	if writes := matching("^(POST|PATCH|PUT|DELETE)", proxy.take()); len(writes) > 0 {
		w.t.Fatalf("the adoption sent %v", writes)
	}
	output{w, w.readFile("generated.tf") + w.readFile("terraform.tfstate")}.lacks("hush-UNIQ", "learned-UNIQ", "Be kind.")
}

// generated gives the text of the generated resource that has this name attribute.
func (w *workspace) generated(name string) output {
	w.t.Helper()
	for _, block := range regexp.MustCompile(`(?ms)^resource .*?^}`).FindAllString(w.readFile("generated.tf"), -1) {
		if regexp.MustCompile(`(?m)^  name += "` + w.unique(name)).MatchString(block) {
			return output{w, block}
		}
	}
	w.t.Fatalf("%s was not generated", name)
	return output{}
}

func (w *workspace) editGenerated(name, pattern, replacement string) {
	w.t.Helper()
	block := w.generated(name).text
	edited := regexp.MustCompile(pattern).ReplaceAllLiteralString(block, replacement)
	if edited == block {
		w.t.Fatalf("nothing matches %s in:\n%s", pattern, block)
	}
	w.writeFile("generated.tf", strings.Replace(w.readFile("generated.tf"), block, edited, 1))
}

func TestAccAdoptByQuery(t *testing.T) {
	ws := newRecentWorkspace(t)
	made := ws.api.fillByHand(50)
	const filter = `tags = ["UNIQ"]`
	ws.write("")
	ws.writeFile("adopt.tfquery.hcl", listConfig("agent", "all", filter)+listConfig("tool", "all", filter)+listConfig("block", "all", filter))

	proxy := ws.throughProxy()
	ws.expect(0, "query", "-generate-config-out=generated.tf").lacks("left out", "Not all", "memory_persona", "-sleeptime").
		has("policy (2 agents)", "note_49 (of support_UNIQ)")
	if requests := proxy.take(); len(requests) > 8 || len(matching("^GET", requests)) != len(requests) {
		t.Fatalf("a query needs a few lists and nothing else, and sent %v", requests)
	}
	ws.generated("derived_UNIQ").lacks("json_schema = jsonencode", "description")
	ws.generated("bare_UNIQ").has("json_schema = jsonencode", "Written by hand.")
	ws.generated("large_UNIQ").has("context_window_limit = 500000")
	ws.adopt(len(made.agents) + len(made.tools) + 1 + made.privateBlocks)

	// What the user and the agents do next loses nothing.
	support, builder := made.agents["support"], made.agents["builder"]
	human := ws.api.agent(support).where("blocks", "label", "human").text("id")
	ws.api.toolReturn(builder, `memory {"command": "create", "path": "/memories/plans", "description": "Plans.", "file_text": "Travel."}`)
	ws.editGenerated("support_UNIQ", `"`+human+`",?`, "")
	ws.editGenerated("support_UNIQ", `memory += null`, `memory = { human = { initial_value = "Nothing yet." } }`)
	ws.editGenerated("derived_UNIQ", `city: str\)`, "city: str, days: int = 1)")
	ws.editGenerated("differs_UNIQ", `return \\"x`, `return \"edited`)
	ws.repair().has("0 added, 3 changed, 0 destroyed")

	agent := ws.api.agent(support).is("secrets.value", `["hush-UNIQ"]`).is("metadata.count", "3")
	agent.where("blocks", "label", "human").is("id", fmt.Sprintf("%q", human)).is("value", `"Nothing yet.\nlearned-UNIQ"`)
	if held := len(agent.list("blocks")); held != made.privateBlocks+2 {
		t.Fatalf("the agent holds %d blocks", held)
	}
	ws.api.agent(builder).holds("blocks.label", "human", "plans")
	ws.api.get("/tools/"+made.tools["derived"]).is("json_schema.parameters.properties.days.type", `"integer"`)
	ws.api.get("/tools/"+made.tools["differs"]).is("json_schema.parameters.properties.zone.minimum", "0.1")
	ws.expect(1, "plan", "-destroy").has("Protected from deletion")
}

// This way works on every CLI.
func TestAccAdoptByImportBlocks(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	made := ws.api.fillByHand(1)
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
	ws.write(config)

	ws.expect(0, "plan", "-generate-config-out=generated.tf")
	ws.generated("derived_UNIQ").lacks("json_schema = jsonencode", "Look up ${x} and %{y}.\"\n")
	ws.adopt(len(made.agents) + len(made.tools) + 1)
	ws.api.agent(made.agents["support"]).is("secrets.value", `["hush-UNIQ"]`)
}
