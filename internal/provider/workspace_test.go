package provider

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-letta/internal/devserver"
)

// workspace is a folder in which the real CLI runs, for tests that tell a story: several commands,
// with changes on the server in between. UNIQ in any text is replaced.
type workspace struct {
	uniqueNames
	t   testing.TB
	dir string
	// api reaches the same server, around the provider.
	api *lettaAPI
	// settings is the body of the provider block, from the next write on.
	settings string
	// env is added to the CLI's environment.
	env []string
}

func newWorkspace(t testing.TB) *workspace {
	t.Helper()
	return newWorkspaceOn(t, sharedEnvironment(t).server)
}

func newWorkspaceOn(t testing.TB, server *devserver.Server) *workspace {
	t.Helper()
	names := newUniqueNames()
	return &workspace{
		uniqueNames: names, t: t, dir: t.TempDir(), api: &lettaAPI{uniqueNames: names, t: t, server: server},
		env: []string{"LETTA_BASE_URL=" + server.URL, "LETTA_SERVER_PASSWORD=" + server.Password},
	}
}

// write replaces the configuration.
func (w *workspace) write(config string) {
	w.t.Helper()
	w.writeFile("provider.tf", fmt.Sprintf("terraform {\n  required_providers {\n    letta = { source = %q }\n  }\n}\nprovider \"letta\" {\n%s\n}\n", testAddress, w.settings))
	w.writeFile("main.tf", config)
}

func (w *workspace) writeFile(name, content string) {
	w.t.Helper()
	file := filepath.Join(w.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(w.unique(content)), 0o600)); err != nil {
		w.t.Fatal(err)
	}
}

func (w *workspace) readFile(name string) string {
	w.t.Helper()
	return readText(w.t, filepath.Join(w.dir, name))
}

func readText(t testing.TB, file string) string {
	t.Helper()
	content, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func (w *workspace) command(args ...string) *exec.Cmd {
	env := sharedEnvironment(w.t)
	cmd := exec.CommandContext(w.t.Context(), env.cli, args...)
	cmd.Dir = w.dir
	cmd.Env = append(append(os.Environ(), "TF_CLI_CONFIG_FILE="+env.cliConfig, "TF_CLI_ARGS=-no-color", "TF_INPUT=0", "TF_DISABLE_PLUGIN_TLS=1"), w.env...)
	return cmd
}

// run gives the command's output and exit status.
func (w *workspace) run(args ...string) (output, int) {
	w.t.Helper()
	cmd := w.command(args...)
	text, err := cmd.CombinedOutput()
	if err != nil && !errors.As(err, new(*exec.ExitError)) {
		w.t.Fatal(err)
	}
	return output{w, string(text)}, cmd.ProcessState.ExitCode()
}

func (w *workspace) expect(status int, args ...string) output {
	w.t.Helper()
	out, got := w.run(args...)
	if got != status {
		w.t.Fatalf("%s: exit status %d, want %d\n%s", strings.Join(args, " "), got, status, out.text)
	}
	return out
}

// apply applies a configuration, and checks that the next plan is empty.
func (w *workspace) apply(config string) output {
	w.t.Helper()
	w.write(config)
	out := w.expect(0, "apply", "-auto-approve")
	w.planIsEmpty()
	return out
}

func (w *workspace) applyFails(config string) output {
	w.t.Helper()
	w.write(config)
	return w.expect(1, "apply", "-auto-approve")
}

func (w *workspace) planFails(config string) output {
	w.t.Helper()
	w.write(config)
	return w.expect(1, "plan")
}

// planChanges plans a configuration that must change something.
func (w *workspace) planChanges(config string) output {
	w.t.Helper()
	w.write(config)
	return w.expect(2, "plan", "-detailed-exitcode")
}

func (w *workspace) planIsEmpty() output {
	w.t.Helper()
	return w.expect(0, "plan", "-detailed-exitcode")
}

// repair applies the same configuration after an outside change, and returns the plan that found it.
func (w *workspace) repair() output {
	w.t.Helper()
	out := w.expect(0, "apply", "-auto-approve").lacks("No changes.")
	w.planIsEmpty()
	return out
}

func (w *workspace) destroy() output {
	w.t.Helper()
	return w.expect(0, "destroy", "-auto-approve")
}

// state gives the attributes of each resource and data source, by its address.
func (w *workspace) state() map[string]document {
	w.t.Helper()
	var file struct {
		Resources []struct {
			Module, Mode, Type, Name string
			Instances                []struct {
				Key        json.RawMessage `json:"index_key"`
				Attributes any
			}
		}
	}
	content, _ := os.ReadFile(filepath.Join(w.dir, "terraform.tfstate"))
	if err := json.Unmarshal([]byte(cmp.Or(string(content), "{}")), &file); err != nil {
		w.t.Fatal(err)
	}
	state := map[string]document{}
	for _, resource := range file.Resources {
		address := resource.Type + "." + resource.Name
		if resource.Mode == "data" {
			address = "data." + address
		}
		address = strings.TrimPrefix(resource.Module+"."+address, ".")
		for _, instance := range resource.Instances {
			key := ""
			if instance.Key != nil {
				key = "[" + string(instance.Key) + "]"
			}
			state[address+key] = document{w.t, w.uniqueNames, instance.Attributes}
		}
	}
	return state
}

// resource gives one resource's attributes in the state.
func (w *workspace) resource(address string) document {
	w.t.Helper()
	attributes, ok := w.state()[address]
	if !ok {
		w.t.Fatalf("%s is not in the state", address)
	}
	return attributes
}

func (w *workspace) id(address string) string {
	w.t.Helper()
	return w.resource(address).text("id")
}

// output is what a command printed. Comparisons ignore how it is wrapped and aligned.
type output struct {
	workspace *workspace
	text      string
}

func (o output) contains(text string) bool {
	flat := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	return strings.Contains(flat(o.text), flat(o.workspace.unique(text)))
}

func (o output) has(texts ...string) output {
	o.workspace.t.Helper()
	for _, text := range texts {
		if !o.contains(text) {
			o.workspace.t.Fatalf("the output lacks %q:\n%s", text, o.text)
		}
	}
	return o
}

func (o output) lacks(texts ...string) output {
	o.workspace.t.Helper()
	for _, text := range texts {
		if o.contains(text) {
			o.workspace.t.Fatalf("the output has %q:\n%s", text, o.text)
		}
	}
	return o
}

func (w *workspace) hasFile(name string) bool {
	_, err := os.Stat(filepath.Join(w.dir, name))
	return err == nil
}
