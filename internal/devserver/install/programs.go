package install

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

type program struct{ name, condaPackage, executable string }

func programs() []program {
	return []program{
		{"terraform", "terraform==1.15.5", "terraform"},
		{"terraform-1.11", "terraform==1.11.2", "terraform"},
		{"tofu", "opentofu==1.11.5", "tofu"},
		{"golangci-lint", "golangci-lint==2.12.2", "golangci-lint"},
		{"goreleaser", "goreleaser==2.11.2", "goreleaser"},
		{"actionlint", "actionlint==1.7.12", "actionlint"},
		{"node", "nodejs==22.22.3", "node"},
	}
}

// Program returns the path of a pinned program.
func (c Cache) Program(ctx context.Context, name string) (string, error) {
	var known []string
	for _, p := range programs() {
		if p.name == name {
			prefix, err := c.conda(ctx, p.condaPackage)
			if err != nil {
				return "", err
			}
			return filepath.Join(prefix, "bin", p.executable), nil
		}
		known = append(known, p.name)
	}
	return "", fmt.Errorf("no program is pinned as %q. Choose one of: %s", name, strings.Join(known, ", "))
}

// Postgres returns the prefix of PostgreSQL with pgvector.
func (c Cache) Postgres(ctx context.Context) (string, error) {
	// PostgreSQL refuses to run as root, and the user that runs it instead cannot look into root's home.
	target := c
	if os.Geteuid() == 0 && !openToOthers(c.Dir) {
		target.Dir = filepath.Join("/var/cache", cacheName)
	}
	return c.condaInto(ctx, target, "postgresql==18.6", "pgvector==0.8.1")
}

func openToOthers(dir string) bool {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && info.Mode().Perm()&0o001 == 0 {
			return false
		}
	}
	return true
}
