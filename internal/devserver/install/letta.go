package install

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"

	"terraform-provider-letta/internal/devserver/process"
)

// LettaVersion is the last release of the V1 server. Later versions of the package are another product.
const LettaVersion = "0.16.8"

const lettaSHA256 = "363e26989e552c859ce2e7961d484acee6fccfc1e7b16e8f644b1ae1ccd754a3"

// Letta is an installed Letta server.
type Letta struct {
	Source string // the unpacked source package
}

// Executable returns the path of a program in the server's Python environment.
func (l Letta) Executable(name string) string {
	return filepath.Join(l.Source, ".venv", "bin", name)
}

// Letta installs the server from its source package, since the wheel lacks the migrations and the lock file.
func (c Cache) Letta(ctx context.Context) (Letta, error) {
	tools, err := c.conda(ctx, "python==3.11.17", "pip==26.2.1", "uv==0.12.21")
	if err != nil {
		return Letta{}, err
	}
	const name = "letta-" + LettaVersion
	python, uv := filepath.Join(tools, "bin", "python"), filepath.Join(tools, "bin", "uv")
	dir, err := c.Ensure(ctx, name, func(dir string) error {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
		requirement := "letta==" + LettaVersion + " --hash=sha256:" + lettaSHA256 + "\n"
		if err := os.WriteFile(filepath.Join(dir, "requirements.txt"), []byte(requirement), 0o644); err != nil {
			return err
		}
		for _, args := range [][]string{
			{python, "-m", "pip", "download", "--quiet", "--no-deps", "--no-binary", "letta", "--requirement", "requirements.txt"},
			{python, "-m", "tarfile", "--filter", "data", "--extract", name + ".tar.gz"},
			// psycopg2 would need a C compiler, and the server does not use it.
			{
				uv, "sync", "--directory", name, "--python", python, "--frozen", "--no-dev", "--no-install-package", "psycopg2",
				"--extra", "server", "--extra", "postgres", "--extra", "cloud-tool-sandbox",
			},
		} {
			cmd := exec.Command(args[0], args[1:]...)
			cmd.Dir = dir
			cmd.Env = append(os.Environ(), "PYTHONPATH=", "UV_PROJECT_ENVIRONMENT=.venv", "UV_CACHE_DIR="+filepath.Join(c.Dir, "uv"))
			if err := process.Run(ctx, cmd); err != nil {
				return err
			}
		}
		return nil
	})
	return Letta{Source: filepath.Join(dir, name)}, err
}
