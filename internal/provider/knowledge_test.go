package provider

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// knowledgeConfig has one of each resource for documents, archives, MCP servers and model providers,
// all named knowledge. Versions 1 and 2 differ in each that can change in place.
func knowledgeConfig(ws *workspace, version int) string {
	versioned := func(format string) string { return fmt.Sprintf(format, version) }
	return strings.Join([]string{
		ws.modelProviderConfig("knowledge", []string{"knowledge-UNIQ", versioned("knowledge-%d-UNIQ")}, versioned(`api_key_wo = "sk-stand-in-%d"`)),
		ws.mcpConfig("knowledge", []string{"knowledge_UNIQ", versioned("knowledge_%d_UNIQ")}, versioned(`env_wo = { TOKEN = "token-%d" }`)),
		folderConfig("knowledge", versioned(`description = "Version %d."`), "force_destroy = true"),
		archiveConfig("knowledge", testEmbedding, versioned(`description = "Version %d."`), "deletion_protection = false"),
		agentConfig("knowledge", testEmbedding, `model = letta_model_provider.knowledge.model_handles["knowledge-UNIQ"]`,
			"tool_ids = values(letta_mcp_server.knowledge.tool_ids)"),
		attachmentConfig("folder", "knowledge", "knowledge"),
		attachmentConfig("archive", "knowledge", "knowledge"),
		versioned(`resource "letta_folder_file" "knowledge" {
  folder_id = letta_folder.knowledge.id
  name      = "guides/knowledge_UNIQ.md"
  content   = "The answer is in version %d."
}
`),
	}, "")
}

// knowledgeObjects lists what the server has of knowledgeConfig, one "kind name" for each object, in order.
func knowledgeObjects(ws *workspace) []string {
	ws.t.Helper()
	var objects []string
	collect := func(kind, path, key string) (ids []string) {
		for _, object := range ws.api.get(path).list("") {
			name := object.text(key)
			if strings.Contains(name, "knowledge") && strings.Contains(name, ws.unique("UNIQ")) {
				objects, ids = append(objects, kind+" "+name), append(ids, object.text("id"))
			}
		}
		return ids
	}
	collect("agent", "/agents/?name=knowledge_UNIQ", "name")
	collect("archive", "/archives/?name=knowledge_UNIQ", "name")
	collect("mcp_server", "/mcp-servers/", "server_name")
	collect("mcp_tool", "/tools/?after=tool-00000000-0000-4000-8000-000000000000&tool_types=external_mcp&limit=1000", "name")
	collect("model_provider", "/providers/?name=knowledge_UNIQ", "name")
	for _, folder := range collect("folder", "/folders/?name=UNIQ", "name") {
		collect("file", "/folders/"+folder+"/files", "original_file_name")
	}
	slices.Sort(objects)
	return objects
}

func (w *workspace) hasKnowledge(version int) {
	w.t.Helper()
	want := strings.Split(w.unique(fmt.Sprintf("agent knowledge_UNIQ,archive knowledge_UNIQ,file guides/knowledge_UNIQ.md,folder knowledge_UNIQ,"+
		"mcp_server knowledge_UNIQ,mcp_tool knowledge_%d_UNIQ,mcp_tool knowledge_UNIQ,model_provider knowledge_UNIQ", version)), ",")
	if got := knowledgeObjects(w); !slices.Equal(got, want) {
		w.t.Fatalf("the server has %q, want %q", got, want)
	}
	agent := w.id("letta_agent.knowledge")
	w.api.promptHas(agent, fmt.Sprintf("in version %d.", version), fmt.Sprintf("<description>Version %d.", version))
	w.api.sendsKey(agent, fmt.Sprintf("sk-stand-in-%d", version))
	w.api.toolReturns(agent, "knowledge_UNIQ", fmt.Sprintf("has token-%d", version))
	w.api.get("/archives/?agent_id="+agent).holds("description", fmt.Sprintf("Version %d.", version))
}

func (w *workspace) hasNoKnowledge() {
	w.t.Helper()
	if left := knowledgeObjects(w); len(left) > 0 {
		w.t.Fatalf("the server still has %q", left)
	}
}

// losingFirstAnswers lets each distinct write reach the server, and drops its first answer.
func losingFirstAnswers() spoiler {
	var seen sync.Map
	return func(w http.ResponseWriter, r *http.Request, forward http.Handler) bool {
		if _, again := seen.LoadOrStore(r.Method+r.URL.String(), true); again || r.Method == http.MethodGet {
			return false
		}
		forward.ServeHTTP(httptest.NewRecorder(), r)
		w.WriteHeader(http.StatusBadGateway)
		return true
	}
}

func TestAccKnowledgeSurvivesLostAnswers(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	proxy := ws.throughProxy()
	for version := 1; version <= 2; version++ {
		proxy.spoilWith(losingFirstAnswers())
		ws.apply(knowledgeConfig(ws, version))
		ws.hasKnowledge(version)
	}
	proxy.spoilWith(losingFirstAnswers())
	ws.destroy()
	ws.hasNoKnowledge()
}

func TestAccUnconfirmedKnowledgeIsMadeOnce(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	proxy := ws.throughProxy()
	// Each kind's create acts, and from then on neither it nor its list answers.
	var dark sync.Map
	goDark := func(pattern string) {
		proxy.spoilWith(func(w http.ResponseWriter, r *http.Request, forward http.Handler) bool {
			kind := strings.Split(r.URL.Path, "/")[2]
			if len(matching(pattern, []string{operationOf(r)})) > 0 {
				forward.ServeHTTP(httptest.NewRecorder(), r)
				dark.Store(kind, true)
			} else if _, isDark := dark.Load(kind); !isDark {
				return false
			}
			w.WriteHeader(http.StatusBadGateway)
			return true
		})
	}
	ws.settings = "max_retries = 0"
	goDark(`^POST /v1/(folders|archives|mcp-servers|providers)/$`)
	if out := ws.applyFails(knowledgeConfig(ws, 1)); strings.Count(out.text, "The server may have made the object") != 4 {
		t.Fatalf("want four unconfirmed creates:\n%s", out.text)
	}
	dark.Clear()
	goDark(`^POST .*/upload$`)
	ws.expect(1, "apply", "-auto-approve", "-target=letta_folder_file.knowledge").has("The server may have made the object")
	proxy.spoilWith(nil)
	ws.repair()
	ws.hasKnowledge(1)
	ws.destroy()
}
