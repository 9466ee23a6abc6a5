package provider

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

const testEmbedding = `embedding = "openai/text-embedding-3-small"`

// folderConfig declares letta_folder.LABEL, named LABEL_UNIQ.
func folderConfig(label string, arguments ...string) string {
	return fmt.Sprintf("resource \"letta_folder\" %q {\nname = \"%[1]s_UNIQ\"\n%s\n%s\n}\n", label, testEmbedding, strings.Join(arguments, "\n"))
}

func (a *lettaAPI) newFolder(name string, fields ...string) string {
	a.t.Helper()
	fields = append(fields, fmt.Sprintf(`"name": %q, "embedding": "openai/text-embedding-3-small"`, name))
	return a.post("/folders/", "{"+strings.Join(fields, ", ")+"}").text("id")
}

// adoptsAsItIs generates configuration for the import blocks, and applies it as imports alone.
func (w *workspace) adoptsAsItIs(imports string) (generated string) {
	w.t.Helper()
	w.write(imports)
	w.expect(0, "plan", "-generate-config-out=generated.tf")
	w.write(strings.ReplaceAll(imports, "provider = letta", ""))
	w.expect(0, "apply", "-auto-approve").has(fmt.Sprintf("%d imported, 0 added, 0 changed, 0 destroyed", strings.Count(imports, "import {")))
	return w.readFile("generated.tf")
}

// generatedImport is importConfig for a resource that has no block yet, and so no provider.
func generatedImport(address, id string) string {
	return fmt.Sprintf("import {\n  provider = letta\n  to = %s\n  id = %q\n}\n", address, id)
}

func TestAccFolderLifecycle(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	// A name that holds ours must not pass for it.
	ws.api.newFolder("other docs_UNIQ")
	agent := agentConfig("agent", testEmbedding, "folder_ids = [letta_folder.docs.id]")
	file := fileConfig("faq", "faq.md", `content = "Refunds take nine days."`)
	ws.apply(agent + file + folderConfig("docs", `description = "Old purpose."`, `instructions = "Old advice."`, `metadata = { team = "support" }`))
	folder, agentID := ws.id("letta_folder.docs"), ws.id("letta_agent.agent")
	ws.api.get("/folders/"+folder).is("metadata.team", `"support"`)
	conversation := ws.api.newConversation(agentID)
	ws.api.promptHas(agentID, "Old purpose.", "Old advice.", `name="docs_UNIQ/faq.md"`)

	renamed := strings.Replace(folderConfig("docs", `instructions = "New advice."`), "docs_UNIQ", "help_UNIQ", 1)
	ws.apply(agent + file + renamed).has("0 added, 1 changed").lacks("known after apply")
	ws.api.get("/folders/"+folder).is("description", `""`).is("metadata.team", "null")
	ws.api.promptHas(conversation, `<directory name="help_UNIQ">`, "New advice.", "!Old purpose.", "!Old advice.")
	ws.api.fileIsFound(agentID, "nine days")

	ws.api.patch("/folders/"+folder, `{"description": "By hand.", "instructions": "", "metadata": {"by": "hand"}}`)
	ws.api.patch("/agents/"+agentID+"/folders/detach/"+folder, "")
	ws.repair().has("0 added, 2 changed")
	ws.api.promptHas(conversation, "New advice.", "!By hand.", "Refunds take nine days.")
	ws.api.fileIsFound(agentID, "nine days")
	ws.api.files(folder).holds("content", "Refunds take nine days.")

	ws.applyFails(agent+file+strings.Replace(renamed, "help_UNIQ", "other docs_UNIQ", 1)).has("already exists", "to = letta_folder.<name>")

	ws.write(agent + file + renamed)
	ws.api.delete("/folders/" + folder)
	ws.repair().has("2 added, 1 changed")

	larger := strings.Replace(renamed, "3-small", "3-large", 1)
	agent = strings.Replace(agent, "3-small", "3-large", 1)
	ws.apply(agent + file + larger).has("2 added, 1 changed, 2 destroyed").lacks("already exists")
	ws.api.fileIsFound(agentID, "nine days")

	// The folder goes before its agent is changed, and takes the file tools with it.
	folder = ws.id("letta_folder.docs")
	ws.api.upload(folder, "by-hand.txt", "Not managed.")
	ws.applyFails(agentConfig("agent")).has("is not empty", "still holds by-hand.txt", "force_destroy = true")
	ws.api.files(folder).holds("original_file_name", "by-hand.txt")
	ws.apply(agentConfig("agent") + strings.Replace(larger, "instructions", "force_destroy = true\ninstructions", 1))
	ws.apply(agentConfig("agent"))
	ws.api.isGone("/folders/" + folder)
	ws.api.agent(agentID).holds("tools.name", "conversation_search", "memory_insert", "memory_replace")
	ws.api.promptHas(conversation, "!help_UNIQ")
}

func TestAccFolderRefusalsAndImport(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	folder := ws.api.newFolder("docs_UNIQ", `"description": "Theirs.", "metadata": {"count": 3}`)
	ws.api.upload(folder, "guides/start.md", "Begin here.\n")
	agent := ws.api.newAgent(fmt.Sprintf(`"folder_ids": [%q]`, folder))

	ws.applyFails(folderConfig("docs")+strings.Replace(folderConfig("typo"), "3-small", "3-smal", 1)).
		has(`Folder "docs_UNIQ" already exists`, `id = "docs_UNIQ"`, "Unknown embedding", "The nearest are: openai/text-embedding-3-small")

	ws.adoptsAsItIs(generatedImport("letta_folder.docs", "docs_UNIQ") +
		generatedImport("letta_folder_file.start", folder+"/guides/start.md") +
		generatedImport("letta_agent_folder_attachment.link", agent+"/"+folder))
	ws.resource("letta_folder.docs").is("force_destroy", "false").is("metadata.count", `"3"`)
	ws.resource("letta_folder_file.start").is("content", `"Begin here.\n"`)

	// This is how Letta Cloud is documented to answer.
	ws.throughProxy().spoilWith(func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		if !strings.Contains(r.URL.Path, "/folders/") {
			return false
		}
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(w, `{"error": "This API route is deprecated and no longer supported."}`)
		return true
	})
	ws.expect(1, "plan").has("Letta has retired this feature", `Cannot read folder "docs_UNIQ"`)
}

func TestAccFolderSparesTheBlockOfASleeptimeAgent(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	agent := agentConfig("agent", testEmbedding, "enable_sleeptime = true", `memory = { docs_UNIQ = { initial_value = "Learned text." } }`)
	folders := folderConfig("docs") + strings.Replace(folderConfig("plain"), "3-small", "3-large", 1)
	ws.apply(agent + folders + attachmentConfig("folder", "agent", "docs") + attachmentConfig("folder", "agent", "plain")).
		has(`to work in the folder "plain_UNIQ"`).lacks(`to work in the folder "docs_UNIQ"`)
	agentID, docs, plain := ws.id("letta_agent.agent"), ws.id("letta_folder.docs"), ws.id("letta_folder.plain")

	// A message would wake the companion, which is slow.
	keepsTheBlock := func() {
		t.Helper()
		ws.api.agent(agentID).holds("sources").where("blocks", "label", "docs_UNIQ").is("value", `"Learned text."`)
	}

	ws.apply(agent + folders)
	keepsTheBlock()

	// Letta's own delete would take the block with one folder, and fail for the other.
	ws.api.patch("/agents/"+agentID+"/folders/attach/"+docs, "")
	ws.api.patch("/agents/"+agentID+"/folders/attach/"+plain, "")
	ws.apply(agent)
	ws.api.isGone("/folders/" + docs)
	ws.api.isGone("/folders/" + plain)
	keepsTheBlock()
	ws.destroy()
}
