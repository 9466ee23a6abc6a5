package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"terraform-provider-letta/internal/devserver"
	"terraform-provider-letta/internal/devserver/process"
)

const planHasChanges = 2 // the status of `plan -detailed-exitcode`

// workspace runs Terraform on a copy of an example, with a home of its own and none of the user's settings.
type workspace struct {
	terraform string
	home      string
	dir       string
	env       []string
	// provider is the executable, once it is installed.
	provider string
}

func newWorkspace(ctx context.Context, home, example string, env []string) (*workspace, error) {
	terraform, err := devserver.Program(ctx, "terraform")
	if err != nil {
		return nil, err
	}
	w := &workspace{terraform: terraform, home: home, dir: filepath.Join(home, "work")}
	w.env = append(env, "HOME="+home, "TMPDIR="+home, "PATH="+os.Getenv("PATH"),
		"CHECKPOINT_DISABLE=1", "TF_IN_AUTOMATION=1", "TF_INPUT=0")
	if info, err := os.Stdout.Stat(); err != nil || info.Mode()&os.ModeCharDevice == 0 || os.Getenv("NO_COLOR") != "" {
		w.env = append(w.env, "TF_CLI_ARGS=-no-color")
	}
	return w, copySources(example, w.dir)
}

// copySources leaves behind any state and lock file from the user's own runs of the example.
func copySources(from, to string) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return fmt.Errorf("%w. Run the demo from the root of the checkout", err)
	}
	if err := os.Mkdir(to, 0o700); err != nil {
		return err
	}
	for _, entry := range entries {
		if extension := filepath.Ext(entry.Name()); extension != ".tf" && extension != ".py" {
			continue
		}
		content, err := os.ReadFile(filepath.Join(from, entry.Name()))
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(to, entry.Name()), content, 0o600); err != nil {
			return err
		}
	}
	return nil
}

// installProvider builds the provider into the implied mirror of the workspace's home, and runs init.
func (w *workspace) installProvider(ctx context.Context, address, version string) error {
	fmt.Printf("Building %s %s\n", address, version)
	w.provider = filepath.Join(w.home, ".terraform.d", "plugins", address, version,
		runtime.GOOS+"_"+runtime.GOARCH, "terraform-provider-letta_v"+version)
	if err := process.Run(ctx, exec.Command("go", "build", "-ldflags", "-X main.version="+version, "-o", w.provider, ".")); err != nil {
		return err
	}
	return w.run(ctx, io.Discard, "init")
}

// show runs Terraform in the user's sight.
func (w *workspace) show(ctx context.Context, args ...string) error {
	fmt.Println("$ terraform", strings.Join(args, " "))
	return w.run(ctx, os.Stdout, args...)
}

// showProvider runs one of the provider's own commands in the user's sight.
func (w *workspace) showProvider(ctx context.Context, args ...string) error {
	fmt.Println("$ terraform-provider-letta", strings.Join(args, " "))
	cmd := exec.Command(w.provider, args...)
	cmd.Dir, cmd.Env, cmd.Stdout = w.dir, w.env, os.Stdout
	return process.Run(ctx, cmd)
}

func (w *workspace) plan(ctx context.Context) (changes bool, err error) {
	err = w.show(ctx, "plan", "-detailed-exitcode")
	if exit, failed := errors.AsType[*exec.ExitError](err); failed && exit.ExitCode() == planHasChanges {
		return true, nil
	}
	return false, err
}

func (w *workspace) output(ctx context.Context, name string) (string, error) {
	var value strings.Builder
	err := w.run(ctx, &value, "output", "-raw", name)
	return value.String(), err
}

func (w *workspace) run(ctx context.Context, out io.Writer, args ...string) error {
	cmd := exec.Command(w.terraform, args...)
	cmd.Dir, cmd.Env, cmd.Stdout = w.dir, w.env, out
	return process.Run(ctx, cmd)
}
