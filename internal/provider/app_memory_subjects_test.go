package provider_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform-provider-letta/internal/acctest"
)

// These subjects are files on the App Server: a mod, a skill's folder and the server's settings.

func parsed(t testing.TB, text string) acctest.Document {
	t.Helper()
	document := acctest.Document{T: t}
	if err := json.Unmarshal([]byte(text), &document.Value); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return document
}

// overlaid gives an object with some other fields.
func overlaid(object acctest.Document, fields string) string {
	merged := membersOf(object.Value)
	maps.Copy(merged, membersOf(parsed(object.T, "{"+fields+"}").Value))
	return encode(merged)
}

func appToolSubject() subject {
	const mod, start = "mods/lookup.e2b.js", "\nconst tool = "
	const source = `"import money\nfrom pydantic import BaseModel\nclass Args(BaseModel):\n    a: int\nclass Args2(BaseModel):\n    a: int\n` +
		`def first(a: int):\n    return #\ndef second(a: int):\n    return #\n"`
	parts := func(w *world) (code string, definition acctest.Document) {
		code, data, _ := strings.Cut(w.app.Send("read_memory_file", `"agent_id": %q, "path": %q`, w.ID(appAgent), mod).Text("content"), start)
		return code, parsed(w.T, strings.TrimSuffix(data, ";\n"))
	}
	return subject{
		address: "letta_app_tool.this", fixed: ofAppAgent + `name = "lookup"`,
		read: func(w *world) acctest.Document {
			_, definition := parts(w)
			return definition
		},
		write: func(w *world, fields string) {
			code, definition := parts(w)
			w.app.WriteFile(w.ID(appAgent), mod, code+start+overlaid(definition, fields)+";\n")
		},
		facts: []fact{
			{argument: "source_code", value: source, view: unseen},
			{argument: "function", value: `["", "first", "second"][#]`, view: unseen},
			{argument: "args_class", value: `["", "Args", "Args2"][#]`, view: unseen},
			{argument: "modules", value: `{ money = "EURO = #" }`, view: unseen},
			{argument: "description", value: `"tool-v#"`},
			{argument: "pip_requirements", value: `["kept", "package_#"]`, at: "pipRequirements"},
			{argument: "env", value: `{ KEPT_TOO = "a", "NAME_#" = "b" }`, outside: `{"KEPT_TOO": "a", "THEIRS_#": "c"}`},
			{argument: "secrets", value: `["KEPT", "KEY_#"]`, outside: `["KEPT", "THEIRS_#"]`},
			{argument: "requires_approval", value: "# == 2", at: "requiresApproval"},
			{argument: "timeout", value: "#0", at: "timeoutSeconds"},
		},
	}
}

func writeSkillFolders(w *world) {
	for version := 1; version <= 2; version++ {
		w.WriteFile(numbered("skill_#/SKILL.md", version), numbered("---\ndescription: skill-v#\n---\n", version))
		w.WriteFile(numbered("skill_#/only_#.txt", version), "Text.")
		w.WriteFile(numbered("skill_#/always.txt", version), "Text.")
	}
}

func appSkillSubject() subject {
	return subject{
		address: "letta_app_skill.this", fixed: ofAppAgent + `name = "notes"`,
		read: func(w *world) acctest.Document {
			files := map[string]any{}
			for _, name := range []string{"SKILL.md", "only_1.txt", "only_2.txt", "always.txt"} {
				files[name] = w.app.Try("read_memory_file", `"agent_id": %q, "path": "skills/notes/%s"`, w.ID(appAgent), name).At("content").Value
			}
			return acctest.Document{T: w.T, Value: map[string]any{"files": files}}
		},
		facts: []fact{
			{argument: "source_dir", value: `"skill_#"`, view: unseen},
			{argument: "files", meddle: func(w *world, n int) { w.app.WriteFile(w.ID(appAgent), "skills/notes/always.txt", fmt.Sprint(n)) }},
		},
	}
}

func appPermissionsSubject() subject {
	file := func(w *world) string { return filepath.Join(w.app.Server.Home, ".letta", "settings.json") }
	read := func(w *world) acctest.Document { return parsed(w.T, acctest.ReadText(w.T, file(w))) }
	rules := func(settings acctest.Document) []string {
		if !settings.Has("permissions.deny") {
			return nil
		}
		return settings.Texts("permissions.deny")
	}
	change := func(w *world, edit func(rules []string) []string) {
		settings := read(w)
		fields := `"permissions": {"deny": ` + encode(append([]string{}, edit(rules(settings))...)) + "}"
		if err := os.WriteFile(file(w), []byte(overlaid(settings, fields)), 0o600); err != nil {
			w.T.Fatal(err)
		}
	}
	return subject{
		address: "letta_app_permissions.this", read: read, fixed: "allow = []",
		all: func(w *world) []string { return rules(read(w)) },
		facts: []fact{
			{argument: "deny_host_tools", value: "# == 1",
				view: func(settings acctest.Document) any { return slices.Contains(rules(settings), "Bash") },
				meddle: func(w *world, _ int) {
					change(w, func(rules []string) []string {
						return slices.DeleteFunc(rules, func(rule string) bool { return rule == "Bash" })
					})
				}},
			{argument: "deny", value: `["rule_kept", "rule_#"]`,
				view: func(settings acctest.Document) any {
					return parsed(settings.T, encode(acctest.Matching("^rule_", rules(settings)))).Value
				},
				meddle: func(w *world, n int) {
					change(w, func(rules []string) []string { return append(rules, numbered("rule_#", n)) })
				}},
		},
	}
}
