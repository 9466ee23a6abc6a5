package provider

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

const archivalTools = `builtin_tools = ["archival_memory_insert", "archival_memory_search"]`

// archiveConfig declares letta_archive.LABEL, named LABEL_UNIQ.
func archiveConfig(label string, arguments ...string) string {
	return fmt.Sprintf("resource \"letta_archive\" %q {\nname = \"%[1]s_UNIQ\"\n%s\n}\n", label, strings.Join(arguments, "\n"))
}

func (a *lettaAPI) remember(agentID, text string) {
	a.t.Helper()
	a.toolReturn(agentID, fmt.Sprintf(`archival_memory_insert {"content": %q}`, text))
}

func TestAccArchiveLifecycle(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	agent := agentConfig("agent", testEmbedding, archivalTools)
	linkTo := func(label string) string {
		return strings.Replace(attachmentConfig("archive", "agent", label), `"`+label+`"`, `"link"`, 1)
	}
	spare := archiveConfig("spare", "deletion_protection = false")
	ws.apply(agent + spare + linkTo("notes") + archiveConfig("notes", testEmbedding, `description = "Cases."`))
	agentID, notes := ws.id("letta_agent.agent"), ws.id("letta_archive.notes")
	ws.api.get("/archives/"+notes).is("description", `"Cases."`).is("embedding_config.handle", `"openai/text-embedding-3-small"`)
	ws.api.get("/archives/"+ws.id("letta_archive.spare")).is("description", `""`).is("embedding_config", "null")
	ws.api.remember(agentID, "The customer likes teal.")

	ws.planFails(agent + spare).has("Protected from deletion")
	ws.planFails(agent + spare + linkTo("notes") + archiveConfig("notes", `embedding = "openai/text-embedding-3-large"`)).has("This would replace the archive")

	renamed := strings.Replace(archiveConfig("notes", "deletion_protection = false"), "notes_UNIQ", "cases_UNIQ", 1)
	ws.apply(agent + spare + linkTo("spare") + renamed).has("1 added, 1 changed, 1 destroyed").lacks("already has an archive")
	ws.api.get("/archives/"+notes).is("name", `"cases_UNIQ"`).is("description", `""`).is("embedding_config.handle", `"openai/text-embedding-3-small"`)
	ws.api.promptHas(agentID, "!total memories")

	ws.api.patch("/archives/"+notes, `{"name": "by hand", "description": "By hand."}`)
	ws.api.delete("/archives/" + ws.id("letta_archive.spare"))
	ws.apply(agent + spare + linkTo("notes") + renamed).has("2 added, 1 changed, 0 destroyed")
	ws.api.promptHas(agentID, "1 total memories")
	if found := ws.api.toolReturn(agentID, `archival_memory_search {"query": "customer"}`); !strings.Contains(found, "teal") {
		t.Errorf("the memory is lost: %s", found)
	}

	ws.api.delete("/agents/" + agentID)
	ws.repair().has("2 added, 0 changed")
	ws.destroy()
	ws.api.isGone("/archives/" + notes)
}

func TestAccArchiveNeverDisplacesAnAgentsOwn(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	agent := ws.api.newAgent(`"embedding": "openai/text-embedding-3-small", "tools": ["archival_memory_insert"]`)
	ws.api.remember(agent, "Learned before Terraform.")
	own := ws.api.get("/archives/?agent_id=" + agent).text("0.id")

	ws.applyFails(archiveConfig("notes", "deletion_protection = false")+fmt.Sprintf(`
resource "letta_agent_archive_attachment" "link" {
  agent_id   = %q
  archive_id = letta_archive.notes.id
}`, agent)).has("Warning: The agent already has an archive", "Error: The agent already has an archive",
		`to = letta_archive.<name> id = "`+own+`"`, `to = letta_agent_archive_attachment.<name> id = "`+agent+"/"+own+`"`)
	ws.api.get("/archives/?agent_id="+agent).holds("id", own)
	ws.destroy()

	ws.adoptsAsItIs(generatedImport("letta_archive.own", own) + generatedImport("letta_agent_archive_attachment.link", agent+"/"+own))
	ws.expect(1, "destroy", "-auto-approve").has("Protected from deletion")
	ws.api.get("/archives/?agent_id="+agent).holds("id", own)
}

func TestAccUnfinishedArchiveIsReplaced(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	proxy := ws.throughProxy()
	proxy.fail(`^PATCH /v1/archives/`, http.StatusInternalServerError)
	ws.applyFails(archiveConfig("notes"))
	ws.api.get("/archives/?name=notes_UNIQ").holds("id")

	proxy.fail(`^(PATCH|DELETE) /v1/archives/`, http.StatusInternalServerError)
	ws.applyFails(archiveConfig("notes")).has("removing the unfinished archive failed too")
	proxy.spoilWith(nil)
	ws.repair().has("1 added, 0 changed, 1 destroyed")
	ws.api.get("/archives/?name=notes_UNIQ").holds("description", "")
}
