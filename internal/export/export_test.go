package export_test

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform-provider-letta/internal/acctest"
	"terraform-provider-letta/internal/devserver"
	"terraform-provider-letta/internal/devserver/devtest"
	"terraform-provider-letta/internal/provider"
)

// notExported has the types that an export never needs, and why.
var notExported = map[string]string{
	"letta_app_fleet":               "it has no import, and TestAccExportAppFleet covers it",
	"letta_agent_tool_attachment":   "the agent's tool_ids has these links",
	"letta_agent_folder_attachment": "the agent's folder_ids has these links",
	"letta_fleet":                   "only -fleet writes one, which TestAccExportFleet tries",
}

// hasEveryType fails when a resource type is added that export does not find, or that the test does not make.
func hasEveryType(w *acctest.Workspace, appServer bool) {
	w.T.Helper()
	schemas, err := providerserver.NewProtocol6(provider.New("test")())().GetProviderSchema(w.T.Context(), &tfprotov6.GetProviderSchemaRequest{})
	if err != nil {
		w.T.Fatal(err)
	}
	for name := range schemas.ResourceSchemas {
		if strings.HasPrefix(name, "letta_app_") == appServer && notExported[name] == "" && !strings.Contains(w.ReadFile("imports.tf"), "to = "+name+".") {
			w.T.Errorf("the export has no %s", name)
		}
	}
}

func exportsTheSameAgain(w *acctest.Workspace) {
	w.T.Helper()
	again := w.Sibling()
	again.Export(0, "-out", ".", "-all")
	if diff := gocmp.Diff(filesIn(w), filesIn(again)); diff != "" {
		w.T.Errorf("a second export differs:\n%s", diff)
	}
}

// A whole server can be exported only while no other test writes to it. LETTA_TEST_AGENTS=300 makes it a large one.
func TestAccExportV1Server(t *testing.T) {
	t.Parallel()
	customers, err := strconv.Atoi(cmp.Or(os.Getenv("LETTA_TEST_AGENTS"), "12"))
	if err != nil {
		t.Fatal(err)
	}
	scripts := acctest.NewWorkspaceOn(t, devtest.PrivateServer(t, devserver.Options{}))
	scripts.Export(1, "-out", "empty").Has("The server holds nothing to export")
	support := fillV1Server(scripts, customers)
	ws := scripts.Sibling()
	proxy := ws.ThroughProxy()

	ws.Export(0, "-out", ".", "-all").Lacks("\x1b").Has("Read ", fmt.Sprint(customers+9, " letta_agent"), "terraform init",
		`hidden": It is hidden`, `Blocks of the agent "builder" (1)`, `Passages of the archive "shared" (1)`, `outside.txt": Invalid file name`, `The model_endpoint of the agent "Support"`,
		"letta_folder_file.handbook_menu_txt: source, in the state alone", "An empty server would lack", `letta_agent.support: the text of "a/b, c&d+e", the text of "human"`, "secrets_wo (TOKEN)")
	isFitToCommit(ws)
	hasEveryType(ws, false)
	exportsTheSameAgain(ws)
	readsAsWrittenByHand(ws)
	if acctest.HasActionsAndQueries(t) {
		isShorterThanAQuery(ws)
	}
	t.Run("one agent", func(t *testing.T) { bringsOnlyWhatIsUsed(t, ws.Sibling()) })

	adopt(ws, 1)
	if writes := acctest.WritesIn(proxy.Take()); len(writes) > 0 {
		t.Fatalf("the adoption sent %v", writes)
	}
	ws.API.Agent(support).Is("secrets.value", `["hush"]`)

	// The files and the variables are live.
	ws.WriteFile("blocks/support/persona.md", "Be briefer.")
	ws.Env = append(ws.Env, `TF_VAR_support_secrets={TOKEN="new"}`)
	ws.Repair().Has("0 added, 1 changed, 0 destroyed")
	ws.API.Agent(support).Is("secrets.value", `["new"]`)
	ws.API.PromptHas(support, "Be briefer.", "learned-from a user")
}

func readsAsWrittenByHand(w *acctest.Workspace) {
	w.T.Helper()
	fileOf(w, "agents.tf").Lacks("deletion_protection", `"UTC"`, "letta_v1_agent", "tool_ids = []").Has(`resource "letta_agent" "customer-0" {
		name = "customer-0"
		model = "openai/gpt-4o-mini"
		system = file("${path.module}/prompts/shared.md")
		block_ids = [letta_block.policy.id]
		memory = { human = {}, persona = {} }
		tags = ["customer", "UNIQ"]
		tool_ids = [letta_tool.bare.id, letta_tool.lookup.id]
	}`, `model = letta_model_provider.team_gateway.model_handles["small"]`, `letta_mcp_server.stock.tool_ids["count_stock"]`,
		`model_endpoint = "https://gateway.example.com/v1"`, "secrets_wo = var.night_shift_secrets",
		`sleeptime_settings = { model = letta_model_provider.team_gateway.model_handles["small"], frequency = 2 }`)
	for _, argument := range []string{"model_endpoint", "sleeptime_settings"} {
		if count := strings.Count(w.ReadFile("agents.tf"), argument); count != 1 {
			w.T.Errorf("%d agents have %s, and only one needs it", count, argument)
		}
	}
	fileOf(w, "tools.tf").Has(`"lookup" { source_code = file("${path.module}/tools/lookup_2.py") }`, `json_schema = file("${path.module}/tools/bare.json")`,
		`modules = { money = file("${path.module}/tools/lib/money.py") }`).Lacks("default_requires_approval = false")
	fileOf(w, "variables.tf").Has("The server has: TOKEN.", "type = map(string) ephemeral = true")
	fileOf(w, "mcp_servers.tf").Has("args_wo = var.leaky_args", "args = [")
	fileOf(w, "archive_passages.tf").Has(`archive_id = letta_archive.faq.id`, `text = "Returns are free."`, `text = "Seeded."`)
	files := filesIn(w)
	for name, want := range map[string]string{
		"tools/lib/money.py": "EURO = '${x}'\n",
		"blocks/policy.md":   awkward, "documents/_/handbook/returns_2.md": awkward, "documents/_/handbook/menu.txt": decomposed,
	} {
		if files[name] != want {
			w.T.Errorf("%s holds %q, want %q. There are: %q", name, files[name], want, slices.Sorted(maps.Keys(files)))
		}
	}
}

func isShorterThanAQuery(w *acctest.Workspace) {
	w.T.Helper()
	query, lists := w.Sibling(), ""
	for _, kind := range []string{"agent", "tool", "block", "folder", "archive", "mcp_server"} {
		lists += fmt.Sprintf("list \"letta_%s\" \"all\" {\n  provider = letta\n  limit = 10000\n}\n", kind)
	}
	query.Write("")
	query.WriteFile("all.tfquery.hcl", lists)
	query.Expect(0, "query", "-generate-config-out=generated.tf")
	theirs, ours := query.ReadFile("generated.tf"), ""
	for name, content := range filesIn(w) {
		if strings.HasSuffix(name, ".tf") {
			ours += content
		}
	}
	ourLines, theirLines := strings.Count(ours, "\n"), strings.Count(theirs, "\n")
	w.T.Logf("the export has %d lines and %d bytes, and the query %d and %d", ourLines, len(ours), theirLines, len(theirs))
	if 3*ourLines > theirLines || 3*len(ours) > len(theirs) {
		w.T.Error("the export is more than a third as long as the query")
	}
}

func bringsOnlyWhatIsUsed(t *testing.T, w *acctest.Workspace) {
	w.T = t
	w.Export(0, "-out", "picked", "-name", "customer-1", "-name", "builder", "-name", "nobody", "-tag", "customer")
	var got []string
	for line := range strings.Lines(w.ReadFile("picked/imports.tf")) {
		if _, address, found := strings.Cut(line, "to = "); found {
			got = append(got, strings.TrimSpace(address))
		}
	}
	want := []string{
		"letta_sandbox_config.e2b", "letta_sandbox_variable.CRM_TOKEN", "letta_sandbox_variable.version",
		"letta_tool.bare", "letta_tool.lookup", "letta_block.policy", "letta_agent.customer-1",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAccExportSaysWhatItCannotAdopt(t *testing.T) {
	t.Parallel()
	scripts := acctest.NewWorkspace(t)
	a := scripts.API
	broken := newTool(a, acctest.ToolSource("broken_UNIQ", "x"), schemaField("broken_UNIQ", ""), `"args_json_schema": {"type": "object"}`)
	guarded := newTool(a, acctest.ToolSource("guarded_UNIQ", "x"), `"default_requires_approval": true`)
	agent := a.NewAgent(`"name": "agent_UNIQ", "tool_ids": ` + asJSON([]string{broken, guarded}))
	a.Patch("/agents/"+agent, `{"tool_rules": []}`)

	ws := scripts.Sibling()
	// As on Letta Cloud, which lacks that route.
	ws.ThroughProxy().SpoilWith(func(_ http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		r.URL.Path = strings.Replace(r.URL.Path, "/sandbox-config", "/no-such-route", 1)
		return false
	})
	ws.Export(0, "-out", ".", "-name", ws.Unique("agent_UNIQ")).Has("The sandbox's settings: This server does not offer them",
		`letta_tool "broken_UNIQ"`, "The schema has no title",
		"The tool_ids of letta_agent.agent_UNIQ", "letta_agent.agent_UNIQ: missing_approval_rules")
	isFitToCommit(ws)
	ws.Expect(0, "apply", "-auto-approve").Has("2 imported, 0 added, 1 changed, 0 destroyed")
	ws.PlanIsEmpty()
	a.ApprovalRules(agent, "guarded_UNIQ")
	if held := a.Agent(agent).Texts("tools.id"); !slices.Contains(held, broken) {
		t.Errorf("the agent lost the tool that was left out: %v", held)
	}
}

func TestAccAFailedExportLeavesNothing(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	folder := ws.API.Post("/folders/", `{"name": "folder_UNIQ", `+embedding+`}`).Text("id")
	ws.API.Upload(folder, "a.md", "Some text.")
	agent := ws.API.NewAgent(`"tags": ["UNIQ"], "folder_ids": `+asJSON([]string{folder}), embedding)
	archive := ws.API.Post("/archives/", `{"name": "archive_UNIQ"}`).Text("id")
	ws.API.Patch("/agents/"+agent+"/archives/attach/"+archive, "")
	export := []string{"-out", ".", "-tag", ws.Unique("UNIQ")}

	ws.Export(1, "-out", ".", "-tag", ws.Unique("no_UNIQ")).Has("No agent matches")
	proxy := ws.ThroughProxy()
	proxy.Fail("^GET /v1/archives/"+archive+"$", http.StatusInternalServerError)
	ws.Export(1, export...).Has("Cannot read archive", "Nothing was exported")
	proxy.SpoilWith(nil)
	ws.Export(0, export...)
	ws.Export(1, export...).Has("is not empty")
	ws.ReadFile("agents.tf")

	stranger := ws.Sibling()
	stranger.Env = append(stranger.Env, "LETTA_SERVER_PASSWORD=wrong")
	stranger.Export(1, export...).Has("Letta refused the password", "LETTA_SERVER_PASSWORD")
}
