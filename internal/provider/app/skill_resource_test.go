package app_test

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-letta/internal/acctest"
)

func skillText(description string) string {
	return "---\ndescription: " + description + "\n---\nFollow the steps.\n"
}

func skillConfig(dir string, arguments ...string) string {
	return acctest.AppChildConfig("skill", "skill", append(arguments, acctest.Set("source_dir", dir))...)
}

func TestAccAppSkillLifecycle(t *testing.T) {
	t.Parallel()
	ws := acctest.NewBareWorkspace(t)
	app := ws.UseAppServer()
	proxy := ws.ThroughSocketProxy(app)
	const address, logo = "letta_app_skill.skill", "\x89PNG\xff\x00\r\n"
	for name, content := range map[string]string{
		"SKILL.md": "\uFEFF" + strings.ReplaceAll(skillText("First UNIQ."), "\n", "\r\n"), "assets/logo.png": logo, "scripts/deep/__init__.py": "",
		"build/é note.txt": "private words", ".gitignore": "*.log\n", "run.log": "Left out.",
	} {
		ws.WriteFile("refunds/"+name, content)
	}
	base := acctest.AppAgentConfig("agent")
	config := base + skillConfig("refunds")
	ws.Apply(config)
	agent := ws.ID("letta_app_agent.agent")
	holds := func(path, content string) {
		t.Helper()
		app.Send("read_memory_file", `"agent_id": %q, "path": %q, "encoding": "base64"`, agent, path).
			Is("content", fmt.Sprintf("%q", base64.StdEncoding.EncodeToString([]byte(content))))
	}
	holds("skills/refunds/assets/logo.png", logo)
	ws.Resource(address).Is("name", `"refunds"`).Keys("files", "SKILL.md", "assets/logo.png", "scripts/deep/__init__.py", "build/é note.txt")
	if strings.Contains(ws.ReadFile("terraform.tfstate"), "private words") {
		t.Fatal("a file's content is in the state")
	}
	open := app.NewConversation(agent)
	open.PromptHas("`refunds`: First UNIQ.")

	app.WriteFile(agent, "skills/refunds/assets/logo.png", "Edited.")
	app.WriteFile(agent, "skills/refunds/build/added.txt", "Added.")
	app.Send("delete_memory_file", `"agent_id": %q, "path": "skills/refunds/scripts/deep/__init__.py"`, agent)
	ws.Repair().Has(`~ "assets/logo.png"`, `+ "scripts/deep/__init__.py"`).Lacks("added.txt")
	holds("skills/refunds/assets/logo.png", logo)
	holds("skills/refunds/build/added.txt", "Added.")

	// A saved plan writes its own files, and no others.
	ws.WriteFile("refunds/SKILL.md", skillText("Second UNIQ."))
	ws.Remove("refunds/build")
	ws.Expect(0, "plan", "-out=saved.tfplan")
	ws.WriteFile("refunds/unplanned.txt", "")
	ws.Expect(1, "apply", "saved.tfplan").Has(`new element "unplanned.txt" has appeared`)
	ws.Remove("refunds/unplanned.txt")
	ws.Expect(0, "plan", "-out=saved.tfplan")
	proxy.Take()
	ws.Expect(0, "apply", "saved.tfplan")
	if requests := proxy.Take(); len(acctest.Matching("^commit$|recompile", requests)) != 1 {
		t.Fatalf("one changed file took %v", requests)
	}
	app.FileIsGone(agent, "skills/refunds/build/é note.txt")
	holds("skills/refunds/build/added.txt", "Added.")
	open.RequestHas("Second UNIQ.")

	ws.Expect(0, "state", "rm", address)
	ws.WriteFile("refunds/build/added.txt", "Ours.")
	ws.PlanFails(config).Has("already exists", fmt.Sprintf(`id = "%s/refunds"`, agent))
	ws.WriteFile("refunds/build/added.txt", "Added.")
	ws.Apply(config + acctest.ImportConfig(address, agent+"/refunds")).Has("1 imported, 0 added, 0 changed")
	ws.PlanFails(config + acctest.AppFileConfig("file", "skills/refunds/more.txt", `content = "x"`)).Has(`Two resources manage the skill "refunds"`)

	if err := os.Chmod(filepath.Join(ws.Dir, "refunds/scripts/deep/__init__.py"), 0o700); err != nil {
		t.Fatal(err)
	}
	ws.Apply(config).Has("+ executable_files")
	ws.Apply(base + skillConfig("refunds", `name = "returns"`)).Has("1 added, 0 changed, 1 destroyed")
	app.EmptyConversation(agent).PromptHas("`returns`: Second UNIQ.", "!`refunds`")
	app.Send("agent_delete", `"agent_id": %q`, agent)
	ws.Repair().Has("2 added")
}
