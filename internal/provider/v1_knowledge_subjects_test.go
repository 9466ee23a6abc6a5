package provider_test

import (
	"fmt"

	"terraform-provider-letta/internal/acctest"
)

func knowledgeSubjects() []subject {
	const folder, archive = "letta_folder.this", `letta_archive.spare["2"]`
	passages := func(w *world) acctest.Document {
		return w.API.Post("/passages/search", fmt.Sprintf(`{"archive_id": %q}`, w.ID(archive)))
	}
	return []subject{subject{
		address: folder, fixed: smallEmbedding, all: listed("/folders/", "name"),
		facts: []fact{
			{argument: "name", value: `"folder_#"`},
			{argument: "description", value: `"shelf-v#"`},
			{argument: "instructions", value: `"Number #."`},
			{argument: "metadata", value: `{ kept = "Yes.", key_# = "Yes." }`},
			{argument: "force_destroy", value: "# == 2", view: unseen},
		},
	}.in("/folders/"), {
		address: "letta_folder_file.this", fixed: "folder_id = letta_folder.this.id\nname = \"ours.md\"", without: "source",
		read: func(w *world) acctest.Document {
			return w.API.Get("/folders/" + w.ID(folder) + "/files?include_content=true")
		},
		all: func(w *world) (names []string) {
			for _, id := range w.API.Get("/folders/").Texts("id") {
				names = append(names, w.API.Get("/folders/"+id+"/files").Texts("original_file_name")...)
			}
			return names
		},
		facts: []fact{
			{argument: "content", value: `"file-v#"`, view: func(files acctest.Document) any {
				return files.Where("", "original_file_name", "ours.md").Text("content")
			}},
			{argument: "timeouts", value: `{ create = "#0m" }`, view: unseen},
			{at: "their files", view: members("", "id", "original_file_name", "^outside"), meddle: func(w *world, n int) {
				w.API.Upload(w.ID(folder), numbered("outside_#.md", n), "Theirs.")
			}},
		},
	}, subject{
		address: "letta_archive.this", fixed: smallEmbedding, all: listed("/archives/", "name"),
		facts: []fact{
			{argument: "name", value: `"archive_#"`},
			{argument: "description", value: `"Number #."`},
			{argument: "deletion_protection", value: "# == 1", view: unseen},
		},
	}.in("/archives/"), {
		address: "letta_archive_passage.this", fixed: `archive_id = letta_archive.spare["2"].id`, read: passages,
		all: func(w *world) []string { return w.API.Post("/passages/search", `{"limit": 100}`).Texts("passage.text") },
		facts: []fact{
			{argument: "text", value: `"Fact #."`, view: unseen},
			{argument: "tags", value: `["topic-v#"]`, view: unseen},
			{at: "their passages", view: members("", "passage.id", "passage.text", "^outside"), meddle: func(w *world, n int) {
				w.API.Post("/archives/"+w.ID(archive)+"/passages", numbered(`{"text": "outside_#"}`, n))
			}},
		},
	}}
}

func serviceSubjects() []subject {
	const mcp, models, variable = "letta_mcp_server.this", "letta_model_provider.this", "letta_sandbox_variable.this"
	sandbox := func(w *world) acctest.Document { return w.API.Get("/sandbox-config/?sandbox_type=e2b") }
	variables := func(w *world) acctest.Document {
		return w.API.Get("/sandbox-config/" + sandbox(w).Text("0.id") + "/environment-variable")
	}
	connect := func(field, value string) func(*world, int) {
		return func(w *world, n int) {
			live := w.API.Get("/mcp-servers/" + w.ID(mcp))
			config := map[string]any{"mcp_server_type": "stdio", "command": live.Text("command"), "args": live.At("args").Value, "env": live.At("env").Value}
			config[field] = near(config[field], numbered(value, n))
			w.API.Patch("/mcp-servers/"+w.ID(mcp), `{"config": `+encode(config)+"}")
		}
	}
	return []subject{subject{
		address: mcp, fixed: "type = \"stdio\"\ncommand = var.python\nname = \"mcp\"", without: "url url_wo url_wo_version headers_wo headers_wo_version fetch_secrets_wo args_wo args_wo_version include_tools",
		all: func(w *world) []string {
			return append(listed("/mcp-servers/", "server_name")(w), listed("/tools/?tool_types=external_mcp", "name")(w)...)
		},
		facts: []fact{
			{argument: "args", value: `[var.mcp_script, "kept", "offered_#"]`, view: whole("args"), meddle: connect("args", "offered_#")},
			{argument: "env_wo", value: `{ TOKEN = "Secret #." }`, view: unseen},
			{argument: "env_wo_version", value: "#", view: whole("env"), meddle: connect("env", "THEIRS_#")},
			{argument: "tools_version", value: "#", view: unseen},
		},
	}.in("/mcp-servers/"), subject{
		address: models, fixed: "name = \"team\"\ntype = \"openai\"", all: listed("/providers/?name=team", "name"),
		without: "api_version region access_key_wo access_key_wo_version",
		facts: []fact{
			{argument: "base_url", value: "var.model_urls[#]", meddle: func(w *world, n int) {
				url := w.API.Server.Model.BaseURL("small", numbered("outside_#", n))
				w.API.Patch("/providers/"+w.ID(models), fmt.Sprintf(`{"api_key": "sk-stand-in-theirs", "base_url": %q}`, url))
			}},
			{argument: "api_key_wo", value: `"sk-stand-in-key-v#"`, view: unseen, needed: true},
			{argument: "api_key_wo_version", value: "#", view: unseen},
			{argument: "share_server_key", value: "# == 2", view: unseen},
			{argument: "models_version", value: "#", view: unseen},
		},
	}.in("/providers/"), {
		address: "letta_sandbox_config.this",
		read:    func(w *world) acctest.Document { return sandbox(w).At("0") },
		write:   func(w *world, fields string) { w.API.Post("/sandbox-config/", "{"+fields+"}") },
		facts: []fact{
			{argument: "timeout", value: "#00", at: "config.timeout"},
			{argument: "pip_requirements", value: `["six==1.1#.0"]`, at: "config.pip_requirements", view: whole("config.pip_requirements"), outside: `["idna==3.#"]`},
		},
	}, {
		address: variable, fixed: `key = "OURS"`,
		read: func(w *world) acctest.Document { return variables(w).Where("", "key", "OURS") },
		write: func(w *world, fields string) {
			w.API.Patch("/sandbox-config/environment-variable/"+variables(w).Where("", "key", "OURS").Text("id"), "{"+fields+"}")
		},
		all: func(w *world) []string { return variables(w).Texts("key") },
		facts: []fact{
			{argument: "description", value: `"Number #."`},
			{argument: "value_wo", value: `"Secret #."`, view: unseen},
			{argument: "value_wo_version", value: "#", at: "value"},
		},
	}}
}
