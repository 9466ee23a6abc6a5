package knowledge_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"

	"terraform-provider-letta/internal/acctest"
	"terraform-provider-letta/internal/client"
)

// fileConfig declares letta_folder_file.LABEL in letta_folder.docs.
func fileConfig(label, name string, arguments ...string) string {
	return fmt.Sprintf("resource \"letta_folder_file\" %q {\nfolder_id = letta_folder.docs.id\nname = %q\n%s\n}\n", label, name, strings.Join(arguments, "\n"))
}

func files(a *acctest.LettaAPI, folder string) acctest.Document {
	a.T.Helper()
	return a.Get("/folders/" + folder + "/files?include_content=true")
}

// fileIsFound has the agent search its files' index for the text.
func fileIsFound(a *acctest.LettaAPI, agentID, text string) {
	a.T.Helper()
	found := a.ToolReturn(agentID, fmt.Sprintf(`semantic_search_files {"query": %q}`, strings.ToUpper(text)))
	if !strings.Contains(found, text) {
		a.T.Fatalf("the agent did not find %q:\n%s", text, found)
	}
}

// pdfOf makes a one-page PDF. Its second line is binary, as in any real one.
func pdfOf(text string) string {
	page := fmt.Sprintf("BT /F1 12 Tf 20 100 Td (%s) Tj ET", text)
	pdf, table := "%PDF-1.4\n%\xe2\xe3\xcf\x00\n", ""
	for i, object := range []string{
		"<< /Type /Catalog /Pages 2 0 R >>",
		"<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
		"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 400 200] /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> >>",
		fmt.Sprintf("<< /Length %d >>\nstream\n%s\nendstream", len(page), page),
		"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
	} {
		table += fmt.Sprintf("%010d 00000 n \n", len(pdf))
		pdf += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Sprintf("%sxref\n0 6\n0000000000 65535 f \n%strailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n", pdf, table, len(pdf))
}

const filesetConfig = `
resource "letta_folder_file" "docs" {
  for_each  = fileset("docs", "**")
  folder_id = letta_folder.docs.id
  name      = each.value
  source    = "docs/${each.value}"
}
`

func TestAccFolderFilesFromADirectory(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	contents := map[string]string{
		"eu/policy.md": "Parcels cross the Alps.\r\n", "us/policy.md": "Parcels cross the Rockies.", "LICENSE": "Free for all.",
		`été 100% & "more".txt`: "Café hours.", "guide.rst": "Title\n=====\n", "manual.pdf": pdfOf("Press the green lever."),
		"NOTES": "BMW sales rose.", "prices.json": `{"tea": 3}`, "caf\u00e9/men\u00fc.md": "Saved on macOS.",
	}
	for name, content := range contents {
		ws.WriteFile("docs/"+norm.NFD.String(name), content)
	}
	ws.WriteFile("docs/prices.json", "\ufeff"+contents["prices.json"])
	proxy := ws.ThroughProxy()
	// The agent is attached while the files are uploaded.
	config := folderConfig("docs") + filesetConfig + acctest.AgentConfig("agent", testEmbedding, "folder_ids = [letta_folder.docs.id]")
	ws.Write(config)
	ws.Expect(0, "apply", "-auto-approve")
	if lists := acctest.Matching(`^GET .*/files$`, proxy.Take()); len(lists) != 1 {
		t.Errorf("the uploads listed the folder %d times, want once", len(lists))
	}
	ws.PlanIsEmpty()
	if reads := acctest.Matching(`/files`, proxy.Take()); len(reads) != 1 {
		t.Errorf("the plan read the files with %q, want one list", reads)
	}
	folder, agent := ws.ID("letta_folder.docs"), ws.ID("letta_agent.agent")
	matchesTheDirectory := func() {
		t.Helper()
		files := files(ws.API, folder)
		for name, content := range contents {
			file := files.Where("", "original_file_name", name).Is("processing_status", `"completed"`)
			if file.Text("file_name") != name || (name != "manual.pdf" && file.Text("content") != content) {
				t.Fatalf("%s is %v", name, file.Value)
			}
		}
		if len(files.List("")) != len(contents) {
			t.Fatalf("the folder holds %q", files.Texts("original_file_name"))
		}
	}
	matchesTheDirectory()
	conversation := ws.API.NewConversation(agent)
	ws.API.PromptHas(agent, "docs_UNIQ/eu/policy.md", "the Alps", "the Rockies", "green lever")
	fileIsFound(ws.API, agent, "green lever")
	if strings.Contains(ws.ReadFile("terraform.tfstate"), "Parcels") {
		t.Error("the state holds a source's text")
	}

	// Neither change alters the size.
	contents["eu/policy.md"], contents["manual.pdf"] = "Parcels cross the Elbe.\r\n", pdfOf("Press the black lever.")
	delete(contents, "LICENSE")
	_ = os.Remove(filepath.Join(ws.Dir, "docs", "LICENSE"))
	ws.WriteFile("docs/eu/policy.md", contents["eu/policy.md"])
	ws.WriteFile("docs/manual.pdf", contents["manual.pdf"])
	ws.Repair().Has("~ content_sha256", "0 added, 2 changed, 1 destroyed")
	matchesTheDirectory()
	ws.API.PromptHas(conversation, "the Elbe", "black lever", "!the Alps", "!green lever", "!LICENSE", "!"+client.StagedPrefix)

	remove := func(name string) {
		ws.API.Delete("/folders/" + folder + "/" + files(ws.API, folder).Where("", "original_file_name", name).Text("id"))
	}
	remove("guide.rst")
	remove("us/policy.md")
	ws.API.Upload(folder, "us/policy.md", "Parcels cross the Prairie.")
	remove("manual.pdf")
	ws.API.Upload(folder, "manual.pdf", pdfOf("Press the white lever."))
	ws.API.Upload(folder, "eu/policy.md", "A second copy.")
	ws.Repair().Has("1 added, 3 changed", `The folder holds 2 files named "eu/policy.md"`)
	matchesTheDirectory()
	ws.API.PromptHas(agent, "the Rockies", "black lever", "!Prairie", "!second copy")

	// To go back to an agent, a PDF must be uploaded again, and Letta does not have its bytes.
	ws.API.Patch("/agents/"+agent+"/folders/detach/"+folder, "")
	ws.Expect(1, "apply", "-auto-approve").Has("the originals of: manual.pdf.", "-replace=ADDRESS")
	ws.API.Agent(agent).Holds("sources")
	ws.Expect(0, "apply", "-auto-approve", `-replace=letta_folder_file.docs["manual.pdf"]`, "-target=letta_folder_file.docs")
	ws.Repair().Has("0 added, 1 changed")
	matchesTheDirectory()
	if held := ws.API.Get("/agents/" + agent + "/files").List("files"); len(held) != len(contents) {
		t.Errorf("the agent holds %d files, want %d", len(held), len(contents))
	}

	ws.Destroy()
	ws.API.IsGone("/folders/" + folder)
}

func TestAccFolderFileFailuresLoseNothing(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	proxy := ws.ThroughProxy()
	config := func(arguments ...string) string {
		return folderConfig("docs") + fileConfig("faq", "faq.txt", arguments...)
	}
	ws.Apply(config(`content = "First."`))
	folder := ws.ID("letta_folder.docs")

	ws.WriteFile("same.txt", "First.")
	proxy.Take()
	ws.Apply(config(`source = "same.txt"`, `timeouts = { update = "1m" }`)).Lacks("known after apply")
	if writes := acctest.WritesIn(proxy.Take()); len(writes) > 0 {
		t.Errorf("the same content from a file sent %q", writes)
	}

	ws.WriteFile("broken.pdf", "%PDF-1.4\n\x00")
	ws.ApplyFails(config(`source = "broken.pdf"`)+fileConfig("new", "new.pdf", `source = "broken.pdf"`)+fileConfig("absent", "absent.txt", `source = "absent.txt"`)+
		fileConfig("twin", "faq.txt", `content = "Twin."`)).
		Has("Letta could not process the file", "The folder keeps the old content",
			"The source does not exist", "no such file", "to = letta_folder_file.<name>", `id = "`+folder+`/faq.txt"`)
	files(ws.API, folder).Holds("content", "First.")

	// Processing never ends, as far as the provider can see.
	proxy.SpoilWith(func(w http.ResponseWriter, r *http.Request, forward http.Handler) bool {
		answer := httptest.NewRecorder()
		if !strings.Contains(r.URL.Path, "/files/") {
			return false
		}
		forward.ServeHTTP(answer, r)
		fmt.Fprint(w, strings.Replace(answer.Body.String(), `"completed"`, `"embedding"`, 1))
		return true
	})
	ws.ApplyFails(config(`content = "Second."`, `timeouts = { update = "2s" }`)).Has("not processed in time", "raise timeouts")
	files(ws.API, folder).Holds("content", "First.")

	proxy.SpoilWith(func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		if r.URL.Query().Get("name") == "faq.txt" {
			w.WriteHeader(http.StatusInternalServerError)
			return true
		}
		return false
	})
	ws.ApplyFails(config(`content = "Second."`)).Has("agents find the file as terraform-staged/faq.txt")
	files(ws.API, folder).Holds("content", "Second.")

	proxy.SpoilWith(func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		if strings.Contains(r.URL.Path, "/files/") {
			w.WriteHeader(http.StatusInternalServerError)
			return true
		}
		return false
	})
	ws.Repair().Has("0 added, 1 changed")
	files(ws.API, folder).Holds("content", "Second.").Holds("file_name", "faq.txt")

	ws.Apply(config()).Has("0 added, 1 changed")
	files(ws.API, folder).Holds("content", "Second.")
}

func TestAccFolderFileMistakesSurfaceAtPlan(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	ws.WriteFile("dir/large.txt", "")
	ws.WriteFile("latin.txt", "Caf\xe9 hours.")
	ws.WriteFile("wide.txt", "H\x00i\x00")
	if err := os.Truncate(filepath.Join(ws.Dir, "dir", "large.txt"), client.MaxFileBytes+1); err != nil {
		t.Fatal(err)
	}
	ws.PlanFails(folderConfig("docs")+fileConfig("empty", "a.txt", `content = ""`)+fileConfig("dir", "b.txt", `source = "dir"`)+
		fileConfig("large", "c.txt", `source = "dir/large.txt"`)+fileConfig("none", "d.txt")+fileConfig("latin", "e.txt", `source = "latin.txt"`)+
		fileConfig("wide", "f.txt", `source = "wide.txt"`)+fileConfig("lines", "a.json", `content = "{}\n{}\n"`)).
		Has("empty or only white space", "is not a file", "at most 50 MB", "A new file needs content or source", "neither UTF-8 text nor a PDF",
			"saved as UTF-16", "For JSON Lines, end the name in .jsonl")
}

func TestAccFilesShareTheirRecompiles(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	folder := newFolder(ws.API, "docs_UNIQ")
	prompts := []string{ws.API.NewAgent(`"name": "reader_UNIQ"`, fmt.Sprintf(`"folder_ids": [%q]`, folder))}
	for range 9 {
		prompts = append(prompts, ws.API.NewConversation(prompts[0]))
	}
	config := func(count int) string {
		return fmt.Sprintf(`resource "letta_folder_file" "page" {
  count     = %d
  folder_id = %q
  name      = "page-${count.index}.md"
  content   = "Page ${count.index}."
}
`, count, folder)
	}
	proxy := ws.ThroughProxy()
	ws.Apply(config(10))
	recompiles := len(acctest.Matching("/recompile$", proxy.Take()))
	if t.Logf("ten files and ten prompts took %d recompiles", recompiles); recompiles > 40 {
		t.Errorf("want at most 40")
	}
	var pages []string
	for i := range 10 {
		pages = append(pages, fmt.Sprintf("page-%d.md", i))
	}
	ws.API.PromptHas(prompts[9], pages...)

	// A kill leaves the file deleted, the state as it was, and the prompts old.
	ws.Write(config(9))
	ws.KillAt(proxy, "/recompile$", "apply", "-auto-approve")
	ws.API.PromptHas(prompts[9], "page-9.md")
	ws.Repair()
	ws.API.PromptHas(prompts[9], "page-8.md", "!page-9.md")

	adopted := acctest.ImportConfig("letta_folder.docs", folder) + config(9)
	ws.Apply(adopted + folderConfig("docs"))
	ws.Write(adopted + folderConfig("docs", `description = "New purpose."`))
	ws.KillAt(proxy, "/recompile$", "apply", "-auto-approve")
	ws.Repair().Has("recompile_pending = true -> false")
	ws.API.PromptHas(prompts[9], "New purpose.")
	ws.Expect(0, "plan", "-destroy").Has(`Agents lose the folder "docs_UNIQ"`, "reader_UNIQ")
}

func TestAccUnconfirmedUploadSparesAnothersFile(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	ws.Settings = "max_retries = 0"
	folder := newFolder(ws.API, "docs_UNIQ")
	proxy := ws.ThroughProxy()
	proxy.Fail("/upload$", http.StatusBadGateway)
	ws.ApplyFails(strings.Replace(fileConfig("faq", "faq.txt", `content = "Ours.."`), "letta_folder.docs.id", `"`+folder+`"`, 1)).Has("may have made the object")
	proxy.SpoilWith(nil)
	ws.API.Upload(folder, "faq.txt", "Theirs")
	ws.Expect(1, "apply", "-auto-approve").Has("already exists")
	files(ws.API, folder).Holds("content", "Theirs")
}

func TestAccEditedFilesStayOpenOrClosed(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	config := func(version string) string {
		return folderConfig("docs") + acctest.AgentConfig("agent", testEmbedding, "max_files_open = 2", "folder_ids = [letta_folder.docs.id]") +
			fileConfig("open", "open.md", `content = "open-`+version+`"`) + fileConfig("closed", "closed.md", `content = "closed-`+version+`"`) +
			fileConfig("shut", "shut.md", `content = "shut-`+version+`"`) + fileConfig("same", "same.md", `content = "same-text"`)
	}
	ws.Apply(config("v1"))
	agent := ws.ID("letta_agent.agent")
	ws.API.Patch("/agents/"+agent+"/files/close-all", "")
	for _, label := range []string{"same", "open"} {
		ws.API.Patch("/agents/"+agent+"/files/"+ws.Resource("letta_folder_file."+label).Text("file_id")+"/open", "")
	}
	ws.Apply(config("v2"))
	ws.API.PromptHas(agent, "open-v2", "same-text", "!closed-v2", "!shut-v2", "!-v1")
}
