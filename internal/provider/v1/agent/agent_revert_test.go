package agent_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"terraform-provider-letta/internal/acctest"
)

const gateway = "https://gateway.example.com/v1"

func TestAccRevertUndoesWhatTheConfigurationGave(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	proxy := ws.ThroughProxy()
	objects := acctest.ToolConfig("tool") + acctest.BlockConfig("policy", "policy", `value = "Be kind."`)
	commit := []string{`system = "A bad prompt."`, "tool_ids = [letta_tool.tool.id]", "block_ids = [letta_block.policy.id]", `builtin_tools = ["web_search"]`,
		`tool_rules = [{ type = "requires_approval", tool_name = letta_tool.tool.name }]`, `secrets_wo = { TOKEN = "x" }`, `env = { MODE = "fast" }`,
		acctest.Set("model_endpoint", gateway)}
	reverted := objects + acctest.ProtectedAgentConfig("edited") + acctest.ProtectedAgentConfig("born")
	ws.Apply(objects + acctest.ProtectedAgentConfig("edited") + acctest.ProtectedAgentConfig("born", commit...))
	edited, born := ws.ID("letta_agent.edited"), ws.ID("letta_agent.born")
	stock := ws.API.Agent(edited)
	isStock := func(id string) {
		t.Helper()
		live := ws.API.Agent(id).Holds("tools.name", stock.Texts("tools.name")...).Holds("tool_rules").Holds("blocks").Holds("secrets")
		for _, path := range []string{"system", "llm_config.model_endpoint"} {
			if live.Text(path) != stock.Text(path) {
				t.Errorf("%s is %.80q, want %.80q", path, live.Text(path), stock.Text(path))
			}
		}
		ws.API.PromptHas(id, "!A bad prompt.", "!Be kind.")
	}

	committed := objects + acctest.ProtectedAgentConfig("edited", commit...) + acctest.ProtectedAgentConfig("born", commit...)
	ws.Apply(committed)
	ws.API.Agent(edited).Is("llm_config.model_endpoint", fmt.Sprintf("%q", gateway)).Holds("tools.name", "web_search", "tool_UNIQ").Holds("secrets.key", "TOKEN", "MODE")
	ws.Apply(reverted).Has("Secrets will be removed", "0 added, 2 changed, 0 destroyed")
	isStock(edited)
	isStock(born)
	ws.API.Get("/agents/?show_hidden_agents=true&name=terraform-defaults-" + born).Holds("id")

	// A commit whose apply fails half-way is reverted too.
	proxy.Fail("/blocks/attach/", http.StatusForbidden)
	ws.ApplyFails(committed)
	proxy.SpoilWith(nil)
	ws.Apply(reverted)
	isStock(edited)
}

func TestAccWhatTheConfigurationNeverGaveIsKept(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	ws.Apply(acctest.ProtectedAgentConfig("agent"))
	agent, tool := ws.ID("letta_agent.agent"), ws.API.NewTool("refund_UNIQ")
	notes, human := ws.API.Post("/blocks/", `{"label": "notes", "value": "Learned."}`).Text("id"), ws.API.Post("/blocks/", `{"label": "human"}`).Text("id")
	ws.API.Patch("/agents/"+agent, fmt.Sprintf(`{"system": "Theirs.", "secrets": {"THEIRS": "hush"}, "block_ids": [%q, %q], "tool_ids": [%q]}`, notes, human, tool))
	ws.API.Patch("/agents/"+agent+"/tools/approval/refund_UNIQ", `{"requires_approval": true}`)

	const adopt = "memory = { human = {} }"
	refusal := ws.PlanFails(acctest.ProtectedAgentConfig("agent", adopt, `secrets_wo = { OURS = "hush" }`, "tool_rules = []", "block_ids = []", "tool_ids = []")).
		Has("- THEIRS", "- requires_approval refund_UNIQ", notes+" (notes)", tool+" (refund_UNIQ)").Lacks("hush", human)
	if count := strings.Count(refusal.Text, "Error: Setting "); count != 4 {
		t.Fatalf("want 4 refusals, got %d:\n%s", count, refusal.Text)
	}

	ours := acctest.ToolConfig("ours")
	ws.Apply(ours + acctest.ProtectedAgentConfig("agent", adopt, `system = "Ours."`, `secrets_wo = { OURS = "x", THEIRS = "hush" }`,
		fmt.Sprintf("block_ids = [%q]\ntool_ids = [%q, letta_tool.ours.id]", notes, tool),
		`tool_rules = [{ type = "requires_approval", tool_name = "refund_UNIQ" }, { type = "exit_loop", tool_name = letta_tool.ours.name }]`))
	ws.Apply(ours + acctest.ProtectedAgentConfig("agent"))
	ws.API.Agent(agent).Is("system", `"Theirs."`).Holds("secrets.key", "THEIRS").Holds("blocks.id", notes, human).
		Holds("tools.id", tool).Holds("tool_rules.type", "requires_approval")
}

func TestAccAgentGetsOnlyKnowledgeThatItCanSearch(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	const small, large = `embedding = "openai/text-embedding-3-small"`, `embedding = "openai/text-embedding-3-large"`
	const folder, links = "resource \"letta_folder\" \"docs\" {\nname = \"docs_UNIQ\"\n" + small + "\n}\n", "folder_ids = [letta_folder.docs.id]"
	const refused = "The agent cannot search this folder"
	attachment := acctest.AttachmentConfig("folder", "attached", "docs") + acctest.AttachmentConfig("archive", "attached", "cases") +
		"resource \"letta_archive\" \"cases\" {\nname = \"cases_UNIQ\"\n" + small + "\n}\n"

	ws.PlanFails(folder + acctest.ProtectedAgentConfig("exact", links)).Has(refused)
	ws.Apply(folder + attachment + acctest.ProtectedAgentConfig("exact", small, links) + acctest.ProtectedAgentConfig("attached", small))
	ws.PlanFails(folder+attachment+acctest.ProtectedAgentConfig("exact", large, links)+acctest.ProtectedAgentConfig("attached", large)).
		Has(refused, "with letta_agent.exact,", "with letta_agent_folder_attachment.docs,", "Give the agent "+small, "The agent cannot search this archive")

	// Uploading that many files would take minutes.
	files := make([]string, 1001)
	for i := range files {
		files[i] = fmt.Sprintf(`{"id": "file-%d", "original_file_name": "%[1]d.md"}`, i)
	}
	ws.ThroughProxy().SpoilWith(func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		if !strings.HasSuffix(r.URL.Path, "/files") {
			return false
		}
		if r.URL.Query().Has("after") {
			files = nil
		}
		w.Header().Set("Content-Type", "application/json")
		_, err := fmt.Fprintf(w, "[%s]", strings.Join(files, ","))
		return err == nil
	})
	ws.PlanFails(folder+attachment+acctest.ProtectedAgentConfig("exact", small, links)+acctest.ProtectedAgentConfig("attached", small)+acctest.ProtectedAgentConfig("late", small, links)).
		Has("with letta_agent.late,", "has 1001 files").Lacks("with letta_agent.exact,")
}

func TestAccFleetRefusesARevertThatChangesNoMember(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	ws.Apply(fleetOf(`system = "A bad prompt."`, "model_settings = { temperature = 0.2 }"))
	ws.PlanFails(fleetOf()).Has("Removing system changes no member", "Removing model_settings.temperature changes no member")
}
