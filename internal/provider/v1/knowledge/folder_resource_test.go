package knowledge_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"terraform-provider-letta/internal/acctest"
)

const testEmbedding = `embedding = "openai/text-embedding-3-small"`

// folderConfig declares letta_folder.LABEL, named LABEL_UNIQ.
func folderConfig(label string, arguments ...string) string {
	return fmt.Sprintf("resource \"letta_folder\" %q {\nname = \"%[1]s_UNIQ\"\n%s\n%s\n}\n", label, testEmbedding, strings.Join(arguments, "\n"))
}

func newFolder(a *acctest.LettaAPI, name string, fields ...string) string {
	a.T.Helper()
	fields = append(fields, fmt.Sprintf(`"name": %q, "embedding": "openai/text-embedding-3-small"`, name))
	return a.Post("/folders/", "{"+strings.Join(fields, ", ")+"}").Text("id")
}

// adoptsAsItIs generates configuration for the import blocks, and applies it as imports alone.
func adoptsAsItIs(w *acctest.Workspace, imports string) (generated string) {
	w.T.Helper()
	w.Write(imports)
	w.Expect(0, "plan", "-generate-config-out=generated.tf")
	w.Write(strings.ReplaceAll(imports, "provider = letta", ""))
	w.Expect(0, "apply", "-auto-approve").Has(fmt.Sprintf("%d imported, 0 added, 0 changed, 0 destroyed", strings.Count(imports, "import {")))
	return w.ReadFile("generated.tf")
}

// generatedImport is ImportConfig for a resource that has no block yet, and so no provider.
func generatedImport(address, id string) string {
	return fmt.Sprintf("import {\n  provider = letta\n  to = %s\n  id = %q\n}\n", address, id)
}

func TestAccFolderLifecycle(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	// A name that holds ours must not pass for it.
	newFolder(ws.API, "other docs_UNIQ")
	agent := acctest.AgentConfig("agent", testEmbedding, "folder_ids = [letta_folder.docs.id]")
	file := fileConfig("faq", "faq.md", `content = "Refunds take nine days."`)
	ws.Apply(agent + file + folderConfig("docs", `description = "Old purpose."`, `instructions = "Old advice."`, `metadata = { team = "support" }`))
	folder, agentID := ws.ID("letta_folder.docs"), ws.ID("letta_agent.agent")
	ws.API.Get("/folders/"+folder).Is("metadata.team", `"support"`)
	conversation := ws.API.NewConversation(agentID)
	ws.API.PromptHas(agentID, "Old purpose.", "Old advice.", `name="docs_UNIQ/faq.md"`)

	renamed := strings.Replace(folderConfig("docs", `instructions = "New advice."`), "docs_UNIQ", "help_UNIQ", 1)
	ws.Apply(agent + file + renamed).Has("0 added, 1 changed").Lacks("known after apply")
	ws.API.Get("/folders/"+folder).Is("description", `""`).Keys("metadata", "terraform_create_id")
	ws.API.PromptHas(conversation, `<directory name="help_UNIQ">`, "New advice.", "!Old purpose.", "!Old advice.")
	fileIsFound(ws.API, agentID, "nine days")

	ws.API.Patch("/folders/"+folder, `{"description": "By hand.", "instructions": "", "metadata": {"by": "hand"}}`)
	ws.API.Patch("/agents/"+agentID+"/folders/detach/"+folder, "")
	ws.Repair().Has("0 added, 2 changed")
	ws.API.PromptHas(conversation, "New advice.", "!By hand.", "Refunds take nine days.")
	fileIsFound(ws.API, agentID, "nine days")
	files(ws.API, folder).Holds("content", "Refunds take nine days.")

	ws.ApplyFails(agent+file+strings.Replace(renamed, "help_UNIQ", "other docs_UNIQ", 1)).Has("already exists", "to = letta_folder.<name>")

	ws.Write(agent + file + renamed)
	ws.API.Delete("/folders/" + folder)
	ws.Repair().Has("2 added, 1 changed")

	larger := strings.Replace(renamed, "3-small", "3-large", 1)
	agent = strings.Replace(agent, "3-small", "3-large", 1)
	ws.Apply(agent + file + larger).Has("2 added, 1 changed, 2 destroyed").Lacks("already exists")
	fileIsFound(ws.API, agentID, "nine days")

	// The folder goes before its agent is changed, and takes the file tools with it.
	folder = ws.ID("letta_folder.docs")
	ws.API.Upload(folder, "by-hand.txt", "Not managed.")
	ws.ApplyFails(acctest.AgentConfig("agent")).Has("is not empty", "still holds by-hand.txt", "force_destroy = true")
	files(ws.API, folder).Holds("original_file_name", "by-hand.txt")
	ws.Apply(acctest.AgentConfig("agent") + strings.Replace(larger, "instructions", "force_destroy = true\ninstructions", 1))
	ws.Apply(acctest.AgentConfig("agent"))
	ws.API.IsGone("/folders/" + folder)
	ws.API.Agent(agentID).Holds("tools.name", "conversation_search", "memory_insert", "memory_replace")
	ws.API.PromptHas(conversation, "!help_UNIQ")
}

func TestAccFolderRefusalsAndImport(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	folder := newFolder(ws.API, "docs_UNIQ", `"description": "Theirs.", "metadata": {"count": 3}`)
	ws.API.Upload(folder, "guides/start.md", "Begin here.\n")
	agent := ws.API.NewAgent(fmt.Sprintf(`"folder_ids": [%q]`, folder))

	ws.ApplyFails(folderConfig("docs")+strings.Replace(folderConfig("typo"), "3-small", "3-smal", 1)).
		Has(`Folder "docs_UNIQ" already exists`, `id = "docs_UNIQ"`, "Unknown embedding", "The nearest are: openai/text-embedding-3-small")

	adoptsAsItIs(ws, generatedImport("letta_folder.docs", "docs_UNIQ")+
		generatedImport("letta_folder_file.start", folder+"/guides/start.md")+
		generatedImport("letta_agent_folder_attachment.link", agent+"/"+folder))
	ws.Resource("letta_folder.docs").Is("force_destroy", "false").Is("metadata.count", `"3"`)
	ws.Resource("letta_folder_file.start").Is("content", `"Begin here.\n"`)

	// This is how Letta Cloud is documented to answer.
	ws.ThroughProxy().SpoilWith(func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		if !strings.Contains(r.URL.Path, "/folders/") {
			return false
		}
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(w, `{"error": "This API route is deprecated and no longer supported."}`)
		return true
	})
	ws.Expect(1, "plan").Has("Letta has retired this feature", `Cannot read folder "docs_UNIQ"`)
}

func TestAccFolderSparesTheBlockOfASleeptimeAgent(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	agent := acctest.AgentConfig("agent", testEmbedding, "enable_sleeptime = true", `memory = { docs_UNIQ = { initial_value = "Learned text." } }`)
	folders := folderConfig("docs") + folderConfig("plain")
	ws.Apply(agent + folders + acctest.AttachmentConfig("folder", "agent", "docs") + acctest.AttachmentConfig("folder", "agent", "plain"))
	agentID, docs, plain := ws.ID("letta_agent.agent"), ws.ID("letta_folder.docs"), ws.ID("letta_folder.plain")

	// A message would wake the companion, which is slow.
	keepsTheBlock := func() {
		t.Helper()
		ws.API.Agent(agentID).Is("enable_sleeptime", "true").Holds("sources").Where("blocks", "label", "docs_UNIQ").Is("value", `"Learned text."`)
	}

	// A kill in the middle of the detach leaves the block, and the next apply finishes, even with the edit reverted.
	proxy, attached := ws.ThroughProxy(), agent+folders+acctest.AttachmentConfig("folder", "agent", "docs")+acctest.AttachmentConfig("folder", "agent", "plain")
	unwatched := strings.Replace(attached, "enable_sleeptime = true", "enable_sleeptime = true\nlifecycle { ignore_changes = [enable_sleeptime] }", 1)
	ws.Write(agent + folders + acctest.AttachmentConfig("folder", "agent", "plain"))
	ws.KillAt(proxy, "/folders/detach/", "apply", "-auto-approve")
	ws.API.Agent(agentID).Where("blocks", "label", "docs_UNIQ").Is("value", `"Learned text."`)
	ws.Write(unwatched)
	ws.Repair().Has("recompile_pending = true -> false")
	ws.API.Agent(agentID).Is("enable_sleeptime", "true").Holds("sources.id", docs, plain)

	ws.Apply(agent + folders)
	keepsTheBlock()

	// Letta's own delete would take the block with one folder, and fail for the other.
	ws.API.Patch("/agents/"+agentID+"/folders/attach/"+docs, "")
	ws.API.Patch("/agents/"+agentID+"/folders/attach/"+plain, "")
	ws.Apply(agent)
	ws.API.IsGone("/folders/" + docs)
	ws.API.IsGone("/folders/" + plain)
	keepsTheBlock()
	ws.Destroy()
}
