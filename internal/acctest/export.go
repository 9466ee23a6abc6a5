package acctest

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"terraform-provider-letta/internal/export"
	"terraform-provider-letta/internal/migrate"
)

// exportVersion is the version that the test binary exports for, and is installed as.
const exportVersion = "0.2.0"

// MainWithExport is Main for a package whose tests run the export and migrate commands too.
func MainWithExport(m *testing.M) {
	var status int
	switch {
	case len(os.Args) > 1 && os.Args[1] == "export":
		status = export.Main(export.Program{Address: Address, Version: exportVersion, ForAppServer: migrate.Translate}, os.Args[2:], os.Stdout, os.Stderr)
	case len(os.Args) > 1 && os.Args[1] == "migrate":
		status = migrate.Main(exportVersion, os.Args[2:], os.Stdout, os.Stderr)
	default:
		Main(m)
		return
	}
	recordUsage()
	os.Exit(status)
}

// Export runs the export command in the workspace's folder and environment. It must exit with the status.
func (w *Workspace) Export(status int, args ...string) Output {
	w.T.Helper()
	return w.expectOwn(status, append([]string{"export"}, args...))
}

// Migrate is Export for the migrate command.
func (w *Workspace) Migrate(status int, args ...string) Output {
	w.T.Helper()
	return w.expectOwn(status, append([]string{"migrate"}, args...))
}

// OwnCommand prepares one of the provider's own commands.
func (w *Workspace) OwnCommand(args ...string) *exec.Cmd {
	cmd := w.Command(args...)
	cmd.Path = w.executable()
	return cmd
}

func (w *Workspace) expectOwn(status int, args []string) Output {
	w.T.Helper()
	cmd := w.OwnCommand(args...)
	text, err := cmd.CombinedOutput()
	if (err != nil && !errors.As(err, new(*exec.ExitError))) || cmd.ProcessState.ExitCode() != status {
		w.T.Fatalf("%q: %v, want exit status %d\n%s", args, err, status, text)
	}
	return Output{w, string(text)}
}

// Init installs the test binary as a release would be, for this and all later commands.
func (w *Workspace) Init() {
	w.T.Helper()
	mirror := w.T.TempDir()
	dir, noOverrides := filepath.Join(mirror, Address, exportVersion, runtime.GOOS+"_"+runtime.GOARCH), filepath.Join(mirror, "empty.tfrc")
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(noOverrides, nil, 0o600),
		os.Symlink(w.executable(), filepath.Join(dir, "terraform-provider-letta"))); err != nil {
		w.T.Fatal(err)
	}
	w.Env = append(w.Env, "TF_CLI_CONFIG_FILE="+noOverrides)
	w.Expect(0, "init", "-plugin-dir="+mirror)
}

// Sibling is an empty workspace with the same servers and names.
func (w *Workspace) Sibling() *Workspace {
	sibling := *w
	sibling.Dir, sibling.Env = w.T.TempDir(), append([]string(nil), w.Env...)
	return &sibling
}

func (w *Workspace) executable() string {
	w.T.Helper()
	self, err := os.Executable()
	if err != nil {
		w.T.Fatal(err)
	}
	return self
}
