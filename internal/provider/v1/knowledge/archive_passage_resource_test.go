package knowledge_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"terraform-provider-letta/internal/acctest"
)

// passageConfig declares letta_archive_passage.LABEL in letta_archive.notes.
func passageConfig(label, text string, arguments ...string) string {
	return fmt.Sprintf("resource \"letta_archive_passage\" %q {\narchive_id = letta_archive.notes.id\ntext = %q\n%s\n}\n", label, text, strings.Join(arguments, "\n"))
}

func passages(a *acctest.LettaAPI, archive string) acctest.Document {
	a.T.Helper()
	return a.Post("/passages/search", fmt.Sprintf(`{"archive_id": %q}`, archive))
}

func TestAccArchivePassageLifecycle(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	proxy := ws.ThroughProxy()
	base := acctest.AgentConfig("agent", testEmbedding, archivalTools) + acctest.AttachmentConfig("archive", "agent", "notes") +
		archiveConfig("notes", testEmbedding, "deletion_protection = false")
	const own, hours = "The customer likes teal.", "We open at nine.\r\n"
	proxy.SpoilWith(losingFirstAnswers())
	ws.Apply(base + passageConfig("returns", "Returns are free.", `tags = ["policy"]`) + passageConfig("hours", hours))
	proxy.SpoilWith(nil)
	agent, archive := ws.ID("letta_agent.agent"), ws.ID("letta_archive.notes")
	conversation := ws.API.NewConversation(agent)
	ws.API.PromptHas(agent, "2 total memories")
	passages(ws.API, archive).Where("", "passage.text", "Returns are free.").Holds("passage.tags", "policy")
	if found := ws.API.ToolReturn(agent, `archival_memory_search {"query": "returns", "top_k": 1}`); !strings.Contains(found, "Returns are free.") {
		t.Errorf("the agent found %s", found)
	}

	remember(ws.API, agent, own)
	ws.API.Delete("/archives/" + archive + "/passages/" + ws.ID("letta_archive_passage.hours"))
	ws.Apply(base + passageConfig("returns", "Returns are free.") + passageConfig("hours", hours)).Has("2 added, 0 changed, 1 destroyed")
	passages(ws.API, archive).Holds("passage.text", own, hours, "Returns are free.").Where("", "passage.text", "Returns are free.").Holds("passage.tags")
	ws.API.PromptHas(conversation, "3 total memories")

	ws.Write(base + passageConfig("hours", hours))
	ws.KillAt(proxy, "/recompile$", "apply", "-auto-approve")
	ws.Repair()
	ws.API.PromptHas(conversation, "2 total memories")

	ws.PlanFails(base + passageConfig("hours", " \n")).Has("only white space")
	plain := ws.API.Post("/archives/", `{"name": "plain_UNIQ"}`).Text("id")
	ws.PlanFails(base + strings.Replace(passageConfig("hours", hours), "letta_archive.notes.id", `"`+plain+`"`, 1)).Has("This archive has no embedding")
	ws.PlanFails(base + passageConfig("hours", hours) + passageConfig("other", own) + acctest.ImportConfig("letta_archive_passage.other", archive+"/teal")).
		Has("ARCHIVE_ID/PASSAGE_ID")
	ws.Apply(base + passageConfig("hours", "We open at ten.")).Has("1 added, 0 changed, 1 destroyed")
	passages(ws.API, archive).Holds("passage.text", own, "We open at ten.")

	ws.API.Delete("/archives/" + archive)
	ws.Repair().Has("3 added")
	ws.API.Patch("/agents/"+ws.API.NewAgent(`"name": "stranger_UNIQ"`)+"/archives/attach/"+ws.ID("letta_archive.notes"), "")
	ws.Destroy().Has(`Agents lose the archive "notes_UNIQ"`, "stranger_UNIQ")
}

func TestAccManyPassagesPlanInAFewRequests(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	archive := ws.API.Post("/archives/", `{"name": "notes_UNIQ", `+acctest.WithEmbedding+`}`).Text("id")
	// The first 100 stand for what agents stored on the day before.
	var batch []string
	for i := range 600 {
		stored := time.Date(2025, 1, 1+min(i/100, 1), 9, 0, i, 0, time.UTC)
		batch = append(batch, fmt.Sprintf(`{"text": "Fact %d.", "created_at": %q}`, i-100, stored.Format(time.RFC3339)))
	}
	ids := make([]string, 600)
	for _, passage := range ws.API.Post("/archives/"+archive+"/passages/batch", `{"passages": [`+strings.Join(batch, ",")+`]}`).List("") {
		number, _ := strconv.Atoi(strings.Trim(passage.Text("text"), "Fact ."))
		ids[number+100] = passage.Text("id")
	}
	proxy := ws.ThroughProxy()
	config := fmt.Sprintf(`resource "letta_archive_passage" "fact" {
  count      = 500
  archive_id = %q
  text       = "Fact ${count.index}."
}
`, archive)
	ws.Write(config + fmt.Sprintf(`import {
  for_each = %s
  to       = letta_archive_passage.fact[each.key]
  id       = "%s/${each.value}"
}`, acctest.JSONList(ids[100:]...), archive))
	ws.Expect(0, "apply", "-auto-approve").Has("500 imported, 0 added, 0 changed")
	proxy.AtMost(t, 10, "importing 500 passages")
	ws.Write(config)
	ws.PlanIsEmpty()
	proxy.AtMost(t, 8, "planning 500 passages")
}
