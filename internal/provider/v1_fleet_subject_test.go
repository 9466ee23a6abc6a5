package provider_test

import (
	"slices"

	"terraform-provider-letta/internal/acctest"
)

// The fleet has one member, which the application made and which outlasts a destroy. It is hidden,
// and so in no list that does not ask for it.
const memberPath = "/agents/?show_hidden_agents=true&tags=member"

func renewMember(w *world) {
	for _, id := range w.API.Get(memberPath).Texts("id") {
		w.API.Delete("/agents/" + id)
	}
	w.API.NewAgent(`"name": "member", "tags": ["member"], "hidden": true`)
}

func agentsButTheMember(w *world) []string {
	names := listed("/agents/?show_hidden_agents=true&include=agent.tags", "name")(w)
	return slices.DeleteFunc(names, func(name string) bool { return name == "member" })
}

// Others write only what the fleet does not set: its plan shows drift in out_of_date, and not in an argument.
func fleetSubjects() []subject {
	member := func(w *world) acctest.Document { return w.API.Get(memberPath).At("0") }
	return []subject{{
		address: "letta_fleet.this", fixed: "match_tags = [\"member\"]\nrollout_percent = 100\nembedding = \"openai/text-embedding-3-small\"",
		without: "memory placeholders",
		read:    member,
		write:   func(w *world, fields string) { w.API.Patch("/agents/"+member(w).Text("id"), "{"+fields+"}") },
		facts: []fact{
			{argument: "exclude_tags", value: `["excluded_#"]`, view: unseen},
			{argument: "canary_tags", value: `["first_#"]`, view: unseen},
			{argument: "system", value: `"system-v#"`, view: whole("system")},
			{argument: "model", value: `["", "openai/gpt-4o-mini", "openai/gpt-4o"][#]`, view: whole("llm_config.handle")},
			{argument: "context_window_limit", value: "3#000", view: whole("llm_config.context_window")},
			{argument: "model_settings.temperature", value: "0.#", view: whole("llm_config.temperature")},
			{argument: "model_endpoint", value: "var.gateways[#]", view: whole("llm_config.model_endpoint")},
			{argument: "compaction_settings.clip_chars", value: "#000", view: whole("compaction_settings.clip_chars")},
			{argument: "metadata", value: `{ key_# = "Yes." }`, view: whole("metadata")},
			{argument: "env", value: `{ KEY_# = "Yes." }`, view: func(agent acctest.Document) any { return encode(members("secrets", "key", "key", "^KEY")(agent)) }},
			{argument: "secrets_wo", value: `{ TOKEN = "Secret #." }`, view: unseen},
			{argument: "secrets_wo_version", value: "#", view: func(agent acctest.Document) any { return variablesOf(agent)["TOKEN"] }},
			{argument: "tool_rules", value: `[{ type = "max_count_per_step", tool_name = "memory_insert", max_count_limit = # }]`, view: members("tool_rules", "type", "type", "^max_count")},
			{argument: "builtin_tools", value: `[["", "web_search", "run_code"][#]]`, view: members("tools", "name", "tool_type", "^letta_(builtin|core)$")},
			{argument: "tool_ids", value: `[letta_tool.spare["#"].id]`, view: members("tools", "id", "name", "^spare")},
			{argument: "block_ids", value: `[letta_block.spare["#"].id]`, view: members("blocks", "id", "label", "^spare")},
			{argument: "folder_ids", value: `[letta_folder.spare["#"].id]`, view: members("sources", "id", "name", "^spare")},
			{argument: "deletion_protection", value: "# == 1", view: unseen},
			{argument: "timeouts", value: `{ update = "#0m" }`, view: unseen},
			{at: "description"},
			{at: "llm_config.frequency_penalty", outside: "0.#"},
			{at: "their tools", view: members("tools", "id", "name", "^outside"), meddle: func(w *world, n int) {
				w.API.Patch("/agents/"+member(w).Text("id")+"/tools/attach/"+w.API.NewTool(numbered("outside_#", n)), "")
			}},
		},
	}}
}
