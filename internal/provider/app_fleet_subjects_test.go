package provider_test

import (
	"os"
	"path/filepath"
	"slices"

	"terraform-provider-letta/internal/acctest"
)

// The fleet has one member, which the application made and which outlasts a destroy.
const appMember = "member"

// afterTheAgent keeps these subjects from adding to the requests in flight, all of which fail with one dropped connection.
const afterTheAgent = `depends_on = [letta_app_memory_file.persona, letta_app_memory_file.human, letta_app_tool.this, letta_app_skill.this,
	letta_app_schedule.this, letta_app_secret.this, letta_app_permissions.this]`

func renewAppMember(w *world) {
	for _, id := range w.app.AgentsNamed(appMember) {
		w.app.Send("agent_delete", `"agent_id": %q`, id)
	}
	w.app.Send("agent_create", `"body": {"name": %q, "model": "openai/gpt-4o-mini", "tags": ["member"]}`, appMember)
}

func appAgentsButTheMember(w *world) []string {
	return slices.DeleteFunc(w.app.Send("agent_list", `"query": {}`).Texts("agents.name"), func(name string) bool { return name == appMember })
}

// storedFiles lists one of the folders in which the provider keeps what agents have by their tags.
func storedFiles(w *world, folder string) []string {
	files, _ := filepath.Glob(filepath.Join(w.app.Server.Home, ".letta", "terraform", folder, "*.json"))
	return files
}

// Others write only what the fleet does not set: its plan shows drift in out_of_date, and not in an argument.
func appFleetSubject() subject {
	member := func(w *world) string { return w.app.AgentsNamed(appMember)[0] }
	return subject{
		address: "letta_app_fleet.this", fixed: "match_tags = [\"member\"]\nrollout_percent = 100\ndepends_on = [letta_app_tool.tagged]",
		read: func(w *world) acctest.Document {
			id := member(w)
			file := func(path string) string {
				return encode(w.app.Try("read_memory_file", `"agent_id": %q, "path": %q`, id, path).At("content").Value)
			}
			return parsed(w.T, overlaid(w.app.Agent(id), `"memory": `+file(acctest.PromptPath("rules"))+`, "skill": `+file("skills/notes/SKILL.md")+
				`, "secrets": `+encode(w.app.Secrets(id).Texts("secrets.value"))))
		},
		write: func(w *world, fields string) {
			w.app.Send("agent_update", `"agent_id": %q, "body": {%s}`, member(w), fields)
		},
		facts: []fact{
			{argument: "exclude_tags", value: `["excluded_#"]`, view: unseen},
			{argument: "canary_tags", value: `["first_#"]`, view: unseen},
			{argument: "system", value: `"system-v#"`, view: whole("system")},
			{argument: "model", value: `["", "openai/gpt-4o-mini", "openai/gpt-4o"][#]`, view: whole("model")},
			{argument: "context_window_limit", value: "9#000", view: whole("llm_config.context_window")},
			{argument: "model_settings.temperature", value: "0.#", view: whole("model_settings.sampling_params.temperature")},
			{argument: "compaction_settings.clip_chars", value: "#000", view: whole("compaction_settings.clip_chars")},
			{argument: "memory", value: `{ rules = { value = "rules-v#" } }`, view: whole("memory")},
			{argument: "skills", value: `{ notes = "skill_#" }`, view: whole("skill")},
			{argument: "secrets_wo", value: `{ TOKEN = "The secret #." }`, view: unseen},
			{argument: "secrets_wo_version", value: "#", view: whole("secrets")},
			{argument: "deletion_protection", value: "# == 1", view: unseen},
			{argument: "timeouts", value: `{ update = "#0m" }`, view: unseen},
			{at: "description"},
		},
	}
}

func taggedToolSubject() subject {
	read := func(w *world) acctest.Document { return parsed(w.T, acctest.ReadText(w.T, storedFiles(w, "tools")[0])) }
	return subject{
		address: "letta_app_tool.tagged", fixed: "match_tags = [\"member\"]\nname = \"search\"\n" + afterTheAgent, read: read,
		write: func(w *world, fields string) {
			if err := os.WriteFile(storedFiles(w, "tools")[0], []byte(overlaid(read(w), fields)), 0o600); err != nil {
				w.T.Fatal(err)
			}
		},
		all: func(w *world) (names []string) {
			for _, file := range storedFiles(w, "tools") {
				names = append(names, filepath.Base(file))
			}
			return names
		},
		facts: []fact{
			{argument: "source_code", value: `"def search():\n    return #\n"`, view: unseen},
			{argument: "description", value: `"tool-v#"`},
			{argument: "requires_approval", value: "# == 2", at: "requiresApproval"},
			{argument: "timeout", value: "#0", at: "timeoutSeconds"},
		},
	}
}
