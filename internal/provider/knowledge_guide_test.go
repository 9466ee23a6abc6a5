package provider

import (
	"path/filepath"
	"testing"
)

func TestAccKnowledgeGuide(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	ws.copyExample("knowledge")
	ws.env = append(ws.env, "TF_VAR_openai_key=sk-stand-in-shop", "TF_VAR_python="+ws.api.server.Python,
		"TF_VAR_stock_server="+filepath.Join(ws.dir, "stock_server.py"), "TF_VAR_protected=false")
	// The example's names are fixed, so a failure must not leave them taken.
	defer ws.run("destroy", "-auto-approve")
	ws.apply(ws.readFile("main.tf")).has("8 added").lacks("sk-stand-in-shop", "Unknown model")

	agent, folder, archive := ws.id("letta_agent.shop"), ws.id("letta_folder.handbook"), ws.id("letta_archive.cases")
	ws.api.sendsKey(agent, "sk-stand-in-shop")
	ws.api.toolReturns(agent, `check_stock {"product": "kettle"}`, "12 in stock")
	ws.api.fileIsFound(agent, "within 30 days")
	ws.api.remember(agent, "Teapots sell out in December.")
	ws.api.get("/agents/"+agent+"/archival-memory").holds("archive_id", archive)
	ws.planIsEmpty()

	ws.destroy()
	ws.api.isGone("/agents/" + agent)
	ws.api.isGone("/folders/" + folder)
	ws.api.isGone("/archives/" + archive)
	ws.api.files(folder).holds("id")
	ws.api.mcpServerNamed("stock").is("", "null")
	ws.api.toolNamed("check_stock").is("", "null")
	ws.api.get("/providers/?name=shop-openai").holds("id")
}
