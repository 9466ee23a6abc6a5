package app

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// skillFolder makes files. A content that starts with "->" makes a link.
func skillFolder(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "skill")
	for name, content := range files {
		file := filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(file), 0o700)
		if target, isLink := strings.CutPrefix(content, "->"); isLink {
			err = errors.Join(err, os.Symlink(target, file))
		} else {
			err = errors.Join(err, os.WriteFile(file, []byte(content), 0o600))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestReadSkill(t *testing.T) {
	many := map[string]string{"SKILL.md": ""}
	for i := range maxSkillFiles {
		many[fmt.Sprint(i)] = ""
	}
	for _, tt := range []struct {
		name  string
		files map[string]string
		want  string
	}{
		{"another letter case", map[string]string{"skill.md": ""}, "[skill.md]"},
		{"decomposed Unicode", map[string]string{"SKILL.md": "", "e\u0301": ""}, "[SKILL.md é]"},
		{"what git and file managers leave", map[string]string{"SKILL.md": "", ".git/HEAD": "", "a/.DS_Store": "", "Thumbs.db": ""}, "[SKILL.md]"},
		{"a .gitignore from Windows", map[string]string{
			"SKILL.md": "", ".gitignore": "\uFEFF*.log\r\n# A comment\r\n!kept.log\r\n", "a.log": "", "kept.log": "", "a/.gitignore": "/b/", "a/b/c": "", "b/c": "",
		}, "[SKILL.md b/c kept.log]"},
		{"the repository's own ignore files", map[string]string{
			"SKILL.md": "", "../.git/HEAD": "", "../.gitignore": "*.key\n/skill/out\n/a\n.env\n", "b.key": "", "out/c": "", "a": "", ".env": "",
		}, "[SKILL.md a]"},
		{"a folder that is ignored whole", map[string]string{"SKILL.md": "", "../.git": "", "../.gitignore": "skill/\n*.key", "b.key": ""}, "[SKILL.md]"},
		{"credentials", map[string]string{"SKILL.md": "", "a/.Env.local": ""}, "where credentials are kept"},
		{"a sample of them", map[string]string{"SKILL.md": "", ".env.example": ""}, "[.env.example SKILL.md]"},
		{"links inside", map[string]string{"SKILL.md": "", "a/b": "", "c": "->a", "d": "->a/b"}, "[SKILL.md a/b c/b d]"},
		{"a link that leaves", map[string]string{"SKILL.md": "", "../outside": "", "a": "->../outside"}, "lead to something inside the folder"},
		{"a link to nothing", map[string]string{"SKILL.md": "", "a": "->b"}, "lead to something inside the folder"},
		{"a link to its own folder", map[string]string{"SKILL.md": "", "a": "->."}, "lead to something inside the folder"},
		{"no SKILL.md", map[string]string{"a/SKILL.md": ""}, "it has no SKILL.md"},
		{"no folder", nil, "Give a folder that exists"},
		{"a line break in a name", map[string]string{"SKILL.md": "", "a\nb": ""}, "cannot store the name"},
		{"too many files", many, "more than 1000 files"},
		{"too many bytes", map[string]string{"SKILL.md": "x", "a": strings.Repeat("x", maxSkillBytes)}, "more than 32 MiB"},
	} {
		skill, err := readSkill(skillFolder(t, tt.files))
		if got := fmt.Sprint(slices.Sorted(maps.Keys(skill.Files)), err); !strings.Contains(got, tt.want) {
			t.Errorf("%s: got %.300s, want %s", tt.name, got, tt.want)
		}
	}
}
