package install

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"terraform-provider-letta/internal/devserver/process"
)

// The last release for Python 3.9, which macOS ships.
const rattlerVersion = "0.25.0"

//go:embed conda.py
var rattlerScript string

// conda installs conda-forge packages, each given as NAME==VERSION, and returns their prefix.
func (c Cache) conda(ctx context.Context, packages ...string) (string, error) {
	return c.condaInto(ctx, c, packages...)
}

// condaInto keeps the downloads in c, and makes the prefix in target.
func (c Cache) condaInto(ctx context.Context, target Cache, packages ...string) (string, error) {
	name := strings.ReplaceAll(strings.Join(packages, "-"), "==", "-")
	return target.Ensure(ctx, name, func(prefix string) error {
		// Installers that share a download folder can trip over each other.
		lock, err := c.lock(ctx, "packages")
		if err != nil {
			return err
		}
		defer lock.Close()
		cmd, err := c.condaInstaller(ctx, prefix)
		if err != nil {
			return err
		}
		cmd.Args = append(cmd.Args, packages...)
		return process.Run(ctx, cmd)
	})
}

func (c Cache) condaInstaller(ctx context.Context, prefix string) (*exec.Cmd, error) {
	if micromamba, err := exec.LookPath("micromamba"); err == nil {
		return exec.Command(micromamba, "create", "--yes", "--quiet", "--root-prefix", filepath.Join(c.Dir, "micromamba"),
			"--prefix", prefix, "--override-channels", "--channel", "conda-forge"), nil
	}
	python, err := exec.LookPath("python3")
	if err != nil {
		return nil, errors.New("neither micromamba nor python3 is on PATH. Install one of them")
	}
	library, err := c.Ensure(ctx, "py-rattler-"+rattlerVersion, func(dir string) error {
		return installRattler(ctx, python, dir)
	})
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(python, "-c", rattlerScript, filepath.Join(c.Dir, "rattler"), prefix)
	cmd.Env = append(os.Environ(), "PYTHONPATH="+library)
	return cmd, nil
}

func installRattler(ctx context.Context, python, dir string) error {
	// Some systems have Python's venv module without pip.
	if process.Run(ctx, exec.Command(python, "-m", "pip", "--version")) != nil {
		venv := filepath.Join(dir, "venv")
		if err := process.Run(ctx, exec.Command(python, "-m", "venv", venv)); err != nil {
			return fmt.Errorf("python3 has neither pip nor venv. Install one of them, or micromamba: %w", err)
		}
		python = filepath.Join(venv, "bin", "python")
	}
	return process.Run(ctx, exec.Command(python, "-m", "pip", "install", "--quiet", "--only-binary", ":all:",
		"--target", dir, "py-rattler=="+rattlerVersion))
}
