package pytool

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// wantWords has real shells read each of the commands, in a folder whose files a stray glob would match.
func wantWords(t *testing.T, commands, want []string) {
	t.Helper()
	folder := t.TempDir()
	for _, name := range []string{"httpxh", "httpxh==0.28.1", "httpx==0.28.1"} {
		if err := os.WriteFile(filepath.Join(folder, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	script := `pip() { shift; printf '%s:%s\n' "$#" "$*"; }; npm() { pip "$@"; }` + "\n" + strings.Join(commands, "\n")
	for _, shell := range []string{"sh", "bash"} {
		cmd := exec.CommandContext(t.Context(), shell)
		cmd.Dir, cmd.Stdin = folder, strings.NewReader(script)
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", shell, err, out)
		}
		if diff := cmp.Diff("1:"+strings.Join(want, "\n1:")+"\n", string(out)); diff != "" {
			t.Errorf("%s: %s", shell, diff)
		}
	}
}

func TestPipArrivesIntact(t *testing.T) {
	var commands, want []string
	for _, text := range []string{
		"httpx", "zope.interface", "httpx==0.28.1", "torch==2.1.0+cpu", "a==1!2.0rc1", "httpx===0.28.1",
		"httpx[http2]", "httpx[http2]==0.28.1", "httpx[http2, socks] >= 0.27, < 1", "httpx (>=0.27)",
		"httpx~=0.28", "httpx>=0.27,<1", "httpx>2", "httpx!=0.28.0", "httpx==0.28.*", "httpx == 0.28.1",
		`httpx; python_version >= "3.10"`, `httpx==1;(os_name=='posix' or 'a$b' in sys_platform) and python_version<'4'`,
		"lib @ git+https://example.com/lib.git@v1#subdirectory=a&b=$HOME", "lib@https://example.com/~a/{b,c}.whl ; os_name == 'posix'",
		"git+ssh://git@example.com/lib.git", "https://example.com/a.whl?b=`c`'\\",
	} {
		r, err := ParsePip(text)
		quoted, quoteErr := QuotePip(text)
		if err != nil || quoteErr != nil {
			t.Fatal(err, quoteErr)
		}
		if r.Pip() != text || UnquotePip(quoted) != text {
			t.Errorf("%s came back as %s and %s", text, r.Pip(), UnquotePip(quoted))
		}
		command := "pip install " + r.Name
		if r.Version != "" {
			command += "==" + r.Version
		}
		commands, want = append(commands, command, "pip install "+quoted), append(want, text, text)
	}
	wantWords(t, commands, want)
}

func TestNpmArrivesIntact(t *testing.T) {
	texts := []string{
		"zod", "zod@3.23.8", "zod@^3.23", "zod@~3.23", "zod@*", "zod@3.x", "zod@>=3 <4", "zod@2 || 3", "zod@latest",
		"@scope/name", "@scope/name@1.2.3-beta.1", "lib@github:owner/lib#v1", "alias@npm:@scope/name@1",
	}
	var commands []string
	for _, text := range texts {
		r, err := ParseNpm(text)
		if err != nil || r.Npm() != text {
			t.Fatalf("%s came back as %s: %v", text, r.Npm(), err)
		}
		command := "npm install " + r.Name
		if r.Version != "" {
			command += `@"` + r.Version + `"`
		}
		commands = append(commands, command)
	}
	wantWords(t, commands, texts)
}

func TestRequirementsRefused(t *testing.T) {
	for _, text := range []string{
		"", " ", "a b", " a", "a\n", "a\r", "a\nb", "-e", "-r requirements.txt", "--index-url=x", "./a", "~/a", "a # why", "a; b", "a && b",
		"a|b", "$(a)", "`a`", "a*", "'a'", "a=1", "a==", "a>b", "a[", "a@", `a@1"`, "a@$b", "a@`b`", `a@1\`, "ä",
	} {
		_, err := ParsePip(text)
		_ = wantProblem(t, err, 0, "httpx[http2]")
		_, err = QuotePip(text)
		_ = wantProblem(t, err, 0, "httpx[http2]")
		_, err = ParseNpm(text)
		_ = wantProblem(t, err, 0, "zod@^3.23")
	}
}

func TestPipIsQuotedOnlyWhereNeeded(t *testing.T) {
	for text, want := range map[string]Requirement{
		"httpx":           {Name: "httpx"},
		"httpx==0.28.1":   {Name: "httpx", Version: "0.28.1"},
		"httpx~=0.28":     {Name: "httpx~=0.28"},
		"httpx[http2]==1": {Name: "'httpx[http2]'", Version: "1"},
		"httpx>=1":        {Name: "'httpx>=1'"},
	} {
		if got, err := ParsePip(text); got != want || err != nil {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
}

func TestForeignRequirementsReadAsStored(t *testing.T) {
	for _, stored := range []string{"", "'", "a>=2", `"a>=2"`, "'a' 'b'", "-r x"} {
		if got := (Requirement{Name: stored}).Pip(); got != stored {
			t.Errorf("%q reads as %q", stored, got)
		}
	}
}
