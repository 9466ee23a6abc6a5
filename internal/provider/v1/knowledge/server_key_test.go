package knowledge_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"terraform-provider-letta/internal/acctest"
	"terraform-provider-letta/internal/devserver"
	"terraform-provider-letta/internal/provider/v1/base"
)

func TestAccTheServersKeyGoesOnlyWhereItIsShared(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	// The gateway is the stand-in model at an address of its own, and sees each key that is sent there.
	var sawServerKey atomic.Bool
	standIn, _ := url.Parse(modelURL(ws, "gateway-UNIQ"))
	forward := httputil.NewSingleHostReverseProxy(standIn)
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer "+devserver.ServerModelKey {
			sawServerKey.Store(true)
		}
		r.Host = standIn.Host
		forward.ServeHTTP(w, r)
	}))
	defer gateway.Close()
	refused := func(config string, times int) {
		t.Helper()
		out := ws.ApplyFails(config).Has("share_server_key = true").Lacks("Creating...")
		if got := strings.Count(out.Text, base.ServerKeySummary); got != times || sawServerKey.Load() {
			t.Fatalf("%d refusals, want %d. The gateway saw the server's key: %t\n%s", got, times, sawServerKey.Load(), out.Text)
		}
	}
	passage := func(archiveID string) string {
		return fmt.Sprintf("resource \"letta_archive_passage\" \"fact\" {\narchive_id = %s\ntext = \"A fact.\"\n}\n", archiveID)
	}
	const embedding = `embedding = letta_model_provider.proxy.embedding_handles["text-embedding-3-small"]`
	provider := typedProviderConfig("proxy", "openai", gateway.URL)
	archive := archiveConfig("notes", embedding) + passage("letta_archive.notes.id")
	users := archive + strings.Replace(folderConfig("docs"), testEmbedding, embedding, 1) + acctest.AgentConfig("agent", embedding)
	refused(provider+users, 3)

	ws.Write(provider)
	ws.Expect(0, "apply", "-auto-approve")
	refused(provider+users, 3)

	// Another workspace writes to an archive and a folder that it does not manage.
	const theirs = `{"name": "theirs_UNIQ", "embedding": "proxy_UNIQ/text-embedding-3-small"}`
	other := ws.Sibling()
	writes := passage(fmt.Sprintf("%q", ws.API.Post("/archives/", theirs).Text("id"))) +
		fmt.Sprintf("resource \"letta_folder_file\" \"a\" {\nfolder_id = %q\nname = \"a.md\"\ncontent = \"A.\"\n}\n", ws.API.Post("/folders/", theirs).Text("id"))
	if out := other.PlanFails(writes); strings.Count(out.Text, base.ServerKeySummary) != 2 {
		t.Fatalf("want two refusals:\n%s", out.Text)
	}

	ws.Apply(typedProviderConfig("proxy", "openai", gateway.URL, "share_server_key = true") + archive)
	if !sawServerKey.Load() {
		t.Fatal("the gateway did not see the key that was shared with it")
	}
	other.PlanChanges(writes)

	// The archive and the folder keep the gateway's address, and the consent goes with the provider.
	ws.API.Delete("/providers/" + ws.ID("letta_model_provider.proxy"))
	other.PlanFails(writes).Has(base.ServerKeySummary, "keeps the address that it was made with")
}
