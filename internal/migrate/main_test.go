package migrate_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"terraform-provider-letta/internal/acctest"
	"terraform-provider-letta/internal/appserver"
	"terraform-provider-letta/internal/devserver/socketproxy"
)

func TestMain(m *testing.M) { acctest.MainWithExport(m) }

const embedding = `"embedding": "openai/text-embedding-3-small"`

func asJSON(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

// history is the field that gives a new V1 agent its messages.
func history(texts ...string) string {
	var messages []string
	for _, text := range texts {
		messages = append(messages, fmt.Sprintf(`{"role": "user", "content": %s}`, asJSON(text)))
	}
	return `"initial_message_sequence": [` + strings.Join(messages, ", ") + "]"
}

func addPassage(a *acctest.LettaAPI, agentID, text string) {
	a.T.Helper()
	a.Post("/agents/"+agentID+"/archival-memory", fmt.Sprintf(`{"text": %q}`, text))
}

// refusesOldServer checks the one thing that migrate does on the oldest Letta Code, and reports whether the server is that.
func refusesOldServer(w *acctest.Workspace, app *acctest.AppAPI) bool {
	w.T.Helper()
	if app.Server.Version == appserver.OldestVersion {
		w.Migrate(1, "-ids", "ids.csv").Has("Upgrade the App Server to " + appserver.TestedVersion)
	}
	return app.Server.Version == appserver.OldestVersion
}

// newIDs reads the ID file.
func newIDs(w *acctest.Workspace) map[string]string {
	w.T.Helper()
	rows, err := csv.NewReader(strings.NewReader(w.ReadFile("ids.csv"))).ReadAll()
	if err != nil || !slices.Equal(rows[0], []string{"old_id", "new_id", "name"}) {
		w.T.Fatalf("ids.csv: %v, %v", rows, err)
	}
	ids := map[string]string{}
	for _, row := range rows[1:] {
		ids[row[0]] = row[1]
	}
	return ids
}

// filesIn gives the content of each file below a folder, but for hidden folders.
func filesIn(t testing.TB, folder string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err == nil && entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case err == nil && !entry.IsDir():
			files[name] = acctest.ReadText(t, path.Join(folder, name))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func isWrite(request string) bool {
	return slices.Contains([]string{
		"agent_create", "agent_update", "agent_delete", "set_reflection_settings", "secret_apply", "write_file", socketproxy.Commit, "conversation_recompile",
	}, request)
}

func writesNothing(t testing.TB, requests []string) {
	t.Helper()
	if i := slices.IndexFunc(requests, isWrite); i >= 0 {
		t.Fatalf("the App Server was sent %s", requests[i])
	}
}
