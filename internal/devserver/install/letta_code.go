package install

import (
	"context"
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/hashicorp/go-version"

	"terraform-provider-letta/internal/devserver/process"
)

// Releases of Letta Code, whose `letta server` is the App Server.
const (
	LettaCodeVersion       = "0.34.98"
	OldestLettaCodeVersion = "0.32.18"

	lettaCodePackage = "@letta-ai/letta-code"
)

// npmPackage is a package, pinned by the digest of its archive.
type npmPackage struct {
	name, version, sha512 string
}

// npm cannot resolve all the dependencies of the oldest release. Its server is one bundled script that
// imports only ws, so these two packages are unpacked instead.
func oldestLettaCodePackages() []npmPackage {
	return []npmPackage{
		{lettaCodePackage, OldestLettaCodeVersion, "PkpJewqQAQq5faHW4wIfmbKyIMCapiIVbsYhXs9CalB1oyUzV8Gg7+ZhhjK52PdSNgP20juc2KP2pQEPfmA6SQ=="},
		{"ws", "8.23.4", "fCvBW950sCPQdxt9hnxMvBNfEuoVX+yoX47AfFV1lrNkH2UVa51ek9M44MbNYqJ8yL6akB3JNdzSYGjeDv3DMw=="},
	}
}

// LettaCode is an installed Letta Code.
type LettaCode struct {
	Version string
	Node    string
	Script  string
}

// LettaCode installs a release of Letta Code, given by its version or as "latest", and the Node.js that
// runs it. No package's install script is run.
func (c Cache) LettaCode(ctx context.Context, release string) (LettaCode, error) {
	node, err := c.Program(ctx, "node")
	if err != nil {
		return LettaCode{}, err
	}
	if release == "latest" {
		newest, err := c.npm(node, "view", lettaCodePackage, "version").Output()
		if err != nil {
			return LettaCode{}, fmt.Errorf("ask npm for the latest Letta Code: %w", err)
		}
		release = strings.TrimSpace(string(newest))
	}
	if _, err := version.NewSemver(release); err != nil {
		return LettaCode{}, fmt.Errorf("%q is not a release of Letta Code. Give a version such as %s, or latest", release, LettaCodeVersion)
	}
	dir, err := c.Ensure(ctx, "letta-code-"+release+"-npm", func(dir string) error {
		if release != OldestLettaCodeVersion {
			return process.Run(ctx, c.npm(node, "install", "--prefix", dir, "--no-audit", "--no-fund", lettaCodePackage+"@"+release))
		}
		for _, p := range oldestLettaCodePackages() {
			if err := c.unpack(ctx, node, p, filepath.Join(dir, "node_modules", p.name)); err != nil {
				return err
			}
		}
		return nil
	})
	return LettaCode{Version: release, Node: node, Script: filepath.Join(dir, "node_modules", lettaCodePackage, "letta.js")}, err
}

func (c Cache) npm(node string, args ...string) *exec.Cmd {
	bin := filepath.Dir(node)
	cmd := exec.Command(filepath.Join(bin, "npm"), append(args, "--ignore-scripts", "--loglevel", "error")...)
	cmd.Env = append(os.Environ(), "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"),
		"npm_config_cache="+filepath.Join(c.Dir, "npm"), "npm_config_update_notifier=false")
	return cmd
}

func (c Cache) unpack(ctx context.Context, node string, p npmPackage, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	pack := c.npm(node, "pack", p.name+"@"+p.version)
	pack.Dir = dir
	if err := process.Run(ctx, pack); err != nil {
		return err
	}
	archive := filepath.Join(dir, strings.NewReplacer("@", "", "/", "-").Replace(p.name)+"-"+p.version+".tgz")
	if err := p.verify(archive); err != nil {
		return err
	}
	if err := process.Run(ctx, exec.Command("tar", "-xzf", archive, "-C", dir, "--strip-components", "1")); err != nil {
		return err
	}
	return os.Remove(archive)
}

func (p npmPackage) verify(archive string) error {
	content, err := os.ReadFile(archive)
	if err != nil {
		return err
	}
	digest := sha512.Sum512(content)
	if got := base64.StdEncoding.EncodeToString(digest[:]); got != p.sha512 {
		return fmt.Errorf("the archive of %s %s has the SHA-512 %s, not the pinned one. Check npm's registry setting", p.name, p.version, got)
	}
	return nil
}
