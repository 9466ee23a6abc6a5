package knowledge_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"terraform-provider-letta/internal/acctest"
)

const archivalTools = `builtin_tools = ["archival_memory_insert", "archival_memory_search"]`

// archiveConfig declares letta_archive.LABEL, named LABEL_UNIQ.
func archiveConfig(label string, arguments ...string) string {
	return fmt.Sprintf("resource \"letta_archive\" %q {\nname = \"%[1]s_UNIQ\"\n%s\n}\n", label, strings.Join(arguments, "\n"))
}

func remember(a *acctest.LettaAPI, agentID, text string) {
	a.T.Helper()
	a.ToolReturn(agentID, fmt.Sprintf(`archival_memory_insert {"content": %q}`, text))
}

func TestAccArchiveLifecycle(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	agent := acctest.AgentConfig("agent", testEmbedding, archivalTools)
	linkTo := func(label string) string {
		return strings.Replace(acctest.AttachmentConfig("archive", "agent", label), `"`+label+`"`, `"link"`, 1)
	}
	spare := archiveConfig("spare", "deletion_protection = false")
	ws.Apply(agent + spare + linkTo("notes") + archiveConfig("notes", testEmbedding, `description = "Cases."`))
	agentID, notes := ws.ID("letta_agent.agent"), ws.ID("letta_archive.notes")
	ws.API.Get("/archives/"+notes).Is("description", `"Cases."`).Is("embedding_config.handle", `"openai/text-embedding-3-small"`)
	ws.API.Get("/archives/"+ws.ID("letta_archive.spare")).Is("description", `""`).Is("embedding_config", "null")
	remember(ws.API, agentID, "The customer likes teal.")

	ws.PlanFails(agent + spare).Has("Protected from deletion")
	ws.PlanFails(agent + spare + linkTo("notes") + archiveConfig("notes", `embedding = "openai/text-embedding-3-large"`)).Has("This would replace the archive")

	renamed := strings.Replace(archiveConfig("notes", "deletion_protection = false"), "notes_UNIQ", "cases_UNIQ", 1)
	ws.Apply(agent + spare + linkTo("spare") + renamed).Has("1 added, 1 changed, 1 destroyed").Lacks("already has an archive")
	ws.API.Get("/archives/"+notes).Is("name", `"cases_UNIQ"`).Is("description", `""`).Is("embedding_config.handle", `"openai/text-embedding-3-small"`)
	ws.API.PromptHas(agentID, "!total memories")

	ws.API.Patch("/archives/"+notes, `{"name": "by hand", "description": "By hand."}`)
	ws.API.Delete("/archives/" + ws.ID("letta_archive.spare"))
	ws.Apply(agent + spare + linkTo("notes") + renamed).Has("2 added, 1 changed, 0 destroyed")
	ws.API.PromptHas(agentID, "1 total memories")
	if found := ws.API.ToolReturn(agentID, `archival_memory_search {"query": "customer"}`); !strings.Contains(found, "teal") {
		t.Errorf("the memory is lost: %s", found)
	}

	ws.API.Delete("/agents/" + agentID)
	ws.Repair().Has("2 added, 0 changed")
	ws.Destroy()
	ws.API.IsGone("/archives/" + notes)
}

func TestAccArchiveNeverDisplacesAnAgentsOwn(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	agent := ws.API.NewAgent(`"embedding": "openai/text-embedding-3-small", "tools": ["archival_memory_insert"]`)
	remember(ws.API, agent, "Learned before Terraform.")
	own := ws.API.Get("/archives/?agent_id=" + agent).Text("0.id")

	ws.PlanFails(archiveConfig("notes", "deletion_protection = false")+fmt.Sprintf(`
resource "letta_agent_archive_attachment" "link" {
  agent_id   = %q
  archive_id = letta_archive.notes.id
}`, agent)).Has("Error: The agent already has an archive",
		`to = letta_archive.<name> id = "`+own+`"`, `to = letta_agent_archive_attachment.<name> id = "`+agent+"/"+own+`"`)
	ws.API.Get("/archives/?agent_id="+agent).Holds("id", own)

	adoptsAsItIs(ws, generatedImport("letta_archive.own", own)+generatedImport("letta_agent_archive_attachment.link", agent+"/"+own))
	ws.Expect(1, "destroy", "-auto-approve").Has("Protected from deletion")
	ws.API.Get("/archives/?agent_id="+agent).Holds("id", own)
}

func TestAccUnfinishedArchiveIsReplaced(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	proxy := ws.ThroughProxy()
	proxy.Fail(`^PATCH /v1/archives/`, http.StatusInternalServerError)
	ws.ApplyFails(archiveConfig("notes"))
	ws.API.Get("/archives/?name=notes_UNIQ").Holds("id")

	proxy.Fail(`^(PATCH|DELETE) /v1/archives/`, http.StatusInternalServerError)
	ws.ApplyFails(archiveConfig("notes")).Has("removing what was made failed too")
	proxy.SpoilWith(nil)
	ws.Repair().Has("1 added, 0 changed, 1 destroyed")
	ws.API.Get("/archives/?name=notes_UNIQ").Holds("description", "")
}
