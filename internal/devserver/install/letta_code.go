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

	"terraform-provider-letta/internal/devserver/process"
)

// LettaCodeVersion is the release of Letta Code, whose `letta server` is the App Server.
const LettaCodeVersion = "0.32.18"

// npmPackage is a package, pinned by the digest of its archive.
type npmPackage struct {
	name, version, sha512 string
	// folder is where it is unpacked, within the installation.
	folder string
}

// Letta Code is one bundled script, whose server imports only ws. Its other dependencies are for the
// terminal, and some of them need a compiler.
func lettaCodePackages() []npmPackage {
	return []npmPackage{
		{"@letta-ai/letta-code", LettaCodeVersion, "PkpJewqQAQq5faHW4wIfmbKyIMCapiIVbsYhXs9CalB1oyUzV8Gg7+ZhhjK52PdSNgP20juc2KP2pQEPfmA6SQ==", "."},
		{"ws", "8.23.4", "fCvBW950sCPQdxt9hnxMvBNfEuoVX+yoX47AfFV1lrNkH2UVa51ek9M44MbNYqJ8yL6akB3JNdzSYGjeDv3DMw==", "node_modules/ws"},
	}
}

// LettaCode is an installed Letta Code.
type LettaCode struct {
	Node   string
	Script string
}

// LettaCode installs Letta Code and the Node.js that runs it. No package's install script is run.
func (c Cache) LettaCode(ctx context.Context) (LettaCode, error) {
	node, err := c.Program(ctx, "node")
	if err != nil {
		return LettaCode{}, err
	}
	dir, err := c.Ensure(ctx, "letta-code-"+LettaCodeVersion, func(dir string) error {
		for _, p := range lettaCodePackages() {
			if err := c.unpack(ctx, filepath.Dir(node), p, filepath.Join(dir, p.folder)); err != nil {
				return err
			}
		}
		return nil
	})
	return LettaCode{Node: node, Script: filepath.Join(dir, "letta.js")}, err
}

func (c Cache) unpack(ctx context.Context, nodeBin string, p npmPackage, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	pack := exec.Command(filepath.Join(nodeBin, "npm"), "pack", "--ignore-scripts", "--loglevel", "error", p.name+"@"+p.version)
	pack.Dir = dir
	pack.Env = append(os.Environ(), "PATH="+nodeBin+string(os.PathListSeparator)+os.Getenv("PATH"),
		"npm_config_cache="+filepath.Join(c.Dir, "npm"), "npm_config_update_notifier=false")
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
