package provider

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// copyAdoptionExample gives the files unique names to refer to, and makes the guide's tool and agent by hand.
func (w *workspace) copyAdoptionExample(files ...string) (agentID string) {
	w.t.Helper()
	w.copyExample("adopt")
	unique := strings.NewReplacer(`= "support"`, `= "support_UNIQ"`, `= "lookup_order"`, `= "lookup_UNIQ"`, "def lookup_order", "def lookup_UNIQ", "helpdesk", "UNIQ")
	for _, file := range append(files, "tidied/lookup_order.py") {
		w.writeFile(file, unique.Replace(w.readFile(file)))
	}
	tool := w.api.post("/tools/", fmt.Sprintf(`{"source_code": %q, %s}`, w.readFile("tidied/lookup_order.py"), tagged)).text("id")
	return w.api.newAgent(`"name": "support_UNIQ", "secrets": {"TOKEN": "hush-UNIQ"}`, tagged, `"tool_ids": `+jsonList(tool),
		`"memory_blocks": [{"label": "human", "value": "learned-UNIQ"}, {"label": "persona", "value": "Be kind.", "read_only": true}]`)
}

// narrowQuery keeps the guide's query to this test's objects, since the server is shared.
func (w *workspace) narrowQuery(file string) {
	w.t.Helper()
	query := regexp.MustCompile(`(?s)list "letta_(\w+)".*?\n}`).ReplaceAllStringFunc(w.readFile(file), func(block string) string {
		filter := `name = "kept_UNIQ"`
		if regexp.MustCompile(`letta_(agent|tool|block)`).MatchString(block) {
			filter = `tags = ["UNIQ"]`
		}
		if !strings.Contains(block, "config {") {
			block = strings.TrimSuffix(block, "}") + "config {\n}\n}"
		}
		return strings.Replace(block, "config {", "config {\n"+filter, 1)
	})
	w.writeFile(file, query)
}

func TestAccAdoptionGuide(t *testing.T) {
	ws := newRecentWorkspace(t)
	agent := ws.copyAdoptionExample("tidied/main.tf")
	ws.api.post("/blocks/", `{"label": "policy", "value": "Be kind.", `+tagged+`}`)
	ws.api.patch("/blocks/"+ws.api.agent(agent).text("blocks.0.id"), "{"+tagged+"}")
	folder := ws.api.post("/folders/", `{"name": "kept_UNIQ", `+withEmbedding+`}`).text("id")
	archive := ws.api.post("/archives/", `{"name": "kept_UNIQ", `+withEmbedding+`}`).text("id")
	ws.newMCPServer("kept_UNIQ", "find_UNIQ")
	ws.api.patch("/agents/"+agent+"/folders/attach/"+folder, "")
	ws.api.patch("/agents/"+agent+"/archives/attach/"+archive, "")
	ws.narrowQuery("adopt.tfquery.hcl")

	ws.expect(0, "query", "-generate-config-out=generated.tf")
	ws.adopt(6)

	rest := regexp.MustCompile(`(?ms)^(import|resource "letta_(agent|tool)") .*?^}`).ReplaceAllString(ws.readFile("generated.tf"), "")
	ws.writeFile("generated.tf", rest)
	ws.writeFile("main.tf", ws.readFile("tidied/main.tf"))
	ws.writeFile("lookup_order.py", ws.readFile("tidied/lookup_order.py"))
	proxy := ws.throughProxy()
	ws.repair().has("0 added, 1 changed, 0 destroyed")
	if writes := writesIn(proxy.take()); len(writes) > 0 {
		t.Fatalf("tidying up sent %v", writes)
	}
	ws.api.agent(agent).holds("blocks.value", "learned-UNIQ", "Be kind.")
}

func TestAccAdoptionGuideWithAnAgentFile(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	original := ws.copyAdoptionExample("import-blocks/imports.tf")
	exported, err := json.Marshal(ws.api.get("/agents/" + original + "/export").value)
	if err != nil {
		t.Fatal(err)
	}
	output{ws, string(exported)}.lacks("hush-UNIQ")
	ws.writeFile("support.af", strings.ReplaceAll(string(exported), "has shipped", "is lost"))
	ws.api.delete("/agents/" + original)

	load := exec.CommandContext(t.Context(), filepath.Join(ws.dir, "load-agent-file.sh"), "support.af", ws.unique("support_UNIQ"))
	load.Dir, load.Env = ws.dir, ws.command().Env
	if text, err := load.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, text)
	}

	ws.writeFile("imports.tf", ws.readFile("import-blocks/imports.tf"))
	ws.expect(0, "plan", "-generate-config-out=generated.tf")
	ws.generated("lookup_UNIQ").has("has shipped")
	ws.adopt(2)
	ws.api.agent(ws.id("letta_agent.support")).holds("blocks.value", "learned-UNIQ", "Be kind.")
}
