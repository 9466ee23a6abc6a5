package provider

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"terraform-provider-letta/internal/devserver"
)

// fixturesFolder has a folder for each release, with a configuration and the state that it wrote.
const fixturesFolder = "testdata/state"

func TestAccStateFixturesOpen(t *testing.T) {
	t.Parallel()
	if release := os.Getenv("LETTA_NEW_STATE_FIXTURE"); release != "" {
		writeStateFixture(t, filepath.Join(fixturesFolder, release))
	}
	releases, err := os.ReadDir(fixturesFolder)
	if err != nil {
		t.Fatal(err)
	}
	uncovered := providerSchemas(t).ResourceSchemas
	for _, release := range releases {
		ws := newWorkspace(t)
		ws.useAppServer()
		ws.env = append(ws.env, "TF_VAR_model_url="+fixtureModelURL)
		ws.write(readText(t, filepath.Join(fixturesFolder, release.Name(), "main.tf")))
		ws.writeFile("terraform.tfstate", readText(t, filepath.Join(fixturesFolder, release.Name(), "terraform.tfstate")))

		ws.expect(0, "plan", "-refresh=false", "-detailed-exitcode", "-out=opened.tfplan")
		opened := document{t: t}
		if err := json.Unmarshal([]byte(ws.expect(0, "show", "-json", "opened.tfplan").text), &opened.value); err != nil {
			t.Fatal(err)
		}
		for address, written := range ws.state() {
			expectWhole(t, address, written, opened.where("resource_changes", "address", address).at("change.before"))
			delete(uncovered, strings.Split(address, ".")[0])
		}
		// Protection is kept partly in private state, which the plan does not show.
		ws.expect(1, "plan", "-refresh=false", "-replace=letta_agent.exact").has("This would replace the agent")
	}
	if len(uncovered) > 0 {
		t.Errorf("no state fixture has %v", slices.Sorted(maps.Keys(uncovered)))
	}
}

// expectWhole is needed because Terraform drops, without a word, an attribute that the schema lacks.
func expectWhole(t *testing.T, path string, written, opened document) {
	t.Helper()
	switch value := written.value.(type) {
	case map[string]any:
		for key := range value {
			expectWhole(t, path+"."+key, written.at(key), opened.at(key))
		}
	default:
		if diff := cmp.Diff(value, opened.value); value != nil && diff != "" {
			t.Errorf("%s (-written +opened):\n%s", path, diff)
		}
	}
}

const fixtureModelURL = "https://models.example.com/v1"

// writeStateFixture applies the folder's configuration to empty servers, and keeps the state.
func writeStateFixture(t *testing.T, folder string) {
	t.Helper()
	server := privateServer(t, devserver.Options{})
	ws := newWorkspaceOn(t, server)
	ws.usePrivateAppServer()
	ws.writeFile("mcp_server.py", mcpServerScript)
	script, modelURL := filepath.Join(ws.dir, "mcp_server.py"), server.Model.BaseURL("small")
	ws.env = append(ws.env, "TF_VAR_python="+server.Python, "TF_VAR_mcp_script="+script, "TF_VAR_model_url="+modelURL)
	ws.apply(readText(t, filepath.Join(folder, "main.tf")))

	// The variables' defaults take the place of what belongs to this machine.
	portable := strings.NewReplacer(server.Python, "python3", script, "/opt/mcp_server.py", modelURL, fixtureModelURL)
	state := portable.Replace(ws.readFile("terraform.tfstate"))
	if err := os.WriteFile(filepath.Join(folder, "terraform.tfstate"), []byte(state), 0o600); err != nil {
		t.Fatal(err)
	}
}
