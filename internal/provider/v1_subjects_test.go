package provider_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-letta/internal/acctest"
)

const smallEmbedding = `embedding = "openai/text-embedding-3-small"`

func v1Subjects() []subject {
	return slices.Concat(agentSubjects(), attachmentSubjects(), toolSubjects(), knowledgeSubjects(), serviceSubjects(), fleetSubjects())
}

// in gives the subject the read and the write of an object in a collection of the API.
func (s subject) in(collection string) subject {
	address := s.address
	if strings.HasSuffix(topOf(address), "_attachment") {
		address = linkedAgent
	}
	s.read = func(w *world) acctest.Document { return w.API.Get(collection + w.ID(address)) }
	if s.write == nil {
		s.write = func(w *world, fields string) { w.API.Patch(collection+w.ID(address), "{"+fields+"}") }
	}
	return s
}

func listed(path, key string) func(*world) []string {
	return func(w *world) []string { return w.API.Get(path).Texts(key) }
}

func patching(collection, address, body string) func(*world, int) {
	return func(w *world, n int) { w.API.Patch(collection+w.ID(address), numbered(body, n)) }
}

func attachNewTool(agent string) func(*world, int) {
	return func(w *world, n int) {
		w.API.Patch("/agents/"+w.ID(agent)+"/tools/attach/"+w.API.NewTool(numbered("outside_#", n)), "")
	}
}

func attachNewBlock(agent string) func(*world, int) {
	return func(w *world, n int) {
		block := w.API.Post("/blocks/", numbered(`{"label": "outside_#", "value": "Theirs."}`, n))
		w.API.Patch("/agents/"+w.ID(agent)+"/core-memory/blocks/attach/"+block.Text("id"), "")
	}
}

func attachNewFolder(agent string) func(*world, int) {
	return func(w *world, n int) {
		folder := w.API.Post("/folders/", numbered(`{"name": "outside_#", "embedding": "openai/text-embedding-3-small"}`, n))
		w.API.Patch("/agents/"+w.ID(agent)+"/folders/attach/"+folder.Text("id"), "")
	}
}

func addRule(agent, rule string) func(*world, int) {
	return func(w *world, n int) {
		rules, _ := w.API.Agent(w.ID(agent)).At("tool_rules").Value.([]any)
		rules = append(rules, json.RawMessage(numbered(rule, n)))
		w.API.Patch("/agents/"+w.ID(agent), `{"tool_rules": `+encode(rules)+"}")
	}
}

func callLimits(agent acctest.Document) any {
	limits := []any{}
	for _, rule := range agent.List("tool_rules") {
		if rule.Text("type") == "max_count_per_step" {
			limits = append(limits, rule.At("max_count_limit").Value)
		}
	}
	return limits
}

// memoryFact is one field of one of an agent's own blocks.
func memoryFact(agent, label, field, value string) fact {
	of := func(agent acctest.Document) acctest.Document { return agent.Where("blocks", "label", label) }
	return fact{
		argument: "memory." + label + "." + field, value: value,
		view: func(agent acctest.Document) any { return of(agent).At(field).Value },
		meddle: func(w *world, n int) {
			block := of(w.API.Agent(w.ID(agent)))
			w.API.Patch("/blocks/"+block.Text("id"), fmt.Sprintf("{%q: %s}", field, encode(near(block.At(field).Value, numbered("outside_#", n)))))
		},
	}
}

func learnedText(agent string) fact {
	learned := memoryFact(agent, "human", "value", "")
	learned.argument, learned.at = "", "learned text"
	return learned
}

// writeDiary writes to a block whose label each update changes.
func writeDiary(w *world, n int) {
	for _, block := range w.API.Agent(w.ID(linkedAgent)).List("blocks") {
		if strings.HasPrefix(block.Text("label"), "diary") {
			w.API.Patch("/blocks/"+block.Text("id"), numbered(`{"value": "diary-v#"}`, n))
		}
	}
}

func variablesOf(agent acctest.Document) map[string]any {
	variables := map[string]any{}
	for _, secret := range agent.List("secrets") {
		variables[secret.Text("key")] = secret.Text("value")
	}
	return variables
}

func agentSubjects() []subject {
	return []subject{subject{
		address: exactAgent, fixed: "agent_type = \"letta_v1_agent\"\n" + smallEmbedding, all: agentsButTheMember,
		facts: []fact{
			{argument: "name", value: `"exact_#"`},
			{argument: "description", value: `"Number #."`},
			{argument: "system", value: `"system-v#"`},
			{argument: "model", value: `["", "openai/gpt-4o-mini", "openai/gpt-4o"][#]`, at: "llm_config.handle",
				meddle: patching("/agents/", exactAgent, `{"model": "openai/gpt-4.1"}`)},
			{argument: "model_endpoint", value: "var.gateways[#]", at: "llm_config.model_endpoint", meddle: func(w *world, n int) {
				config, _ := w.API.Agent(w.ID(exactAgent)).At("llm_config").Value.(map[string]any)
				config["model_endpoint"] = gateway(w.API.Server, numbered("outside_#", n))
				w.API.Patch("/agents/"+w.ID(exactAgent), `{"llm_config": `+encode(config)+"}")
			}},
			{argument: "context_window_limit", value: "3#000", at: "llm_config.context_window"},
			{argument: "model_settings.temperature", value: "0.#", at: "llm_config.temperature", outside: "0.#"},
			{argument: "model_settings.max_output_tokens", value: "#000", at: "llm_config.max_tokens", outside: "#"},
			{at: "llm_config.frequency_penalty", outside: "0.#"},
			{argument: "compaction_settings.prompt", value: `"Sum up #."`},
			{argument: "compaction_settings.clip_chars", value: "#000"},
			{argument: "tags", value: `["kept", "tag_#"]`},
			{argument: "metadata", value: `{ kept = "Yes.", key_# = "Yes." }`},
			{argument: "timezone", value: `["", "Europe/Paris", "Europe/Rome"][#]`, outside: `"Asia/Tokyo"`},
			{argument: "message_buffer_autoclear", value: "# == 2"},
			// Letta makes the flag null when it deletes the companion, which means off too.
			{argument: "enable_sleeptime", value: "# == 1", outside: "false", view: func(agent acctest.Document) any { return agent.At("enable_sleeptime").Value == true }},
			{argument: "max_files_open", value: "#"},
			{argument: "per_file_view_window_char_limit", value: "#000"},
			{argument: "deletion_protection", value: "# == 1", view: unseen},
			{argument: "secrets_wo", value: `{ TOKEN = "Secret #." }`, view: unseen},
			{argument: "secrets_wo_version", value: "#", view: whole("secrets.value"), meddle: patching("/agents/", exactAgent, `{"secrets": {"THEIRS": "#"}}`)},
			{argument: "builtin_tools", value: `["memory_insert", ["", "web_search", "run_code"][#]]`,
				view: members("tools", "name", "name", "^(memory_insert|web_search|run_code|fetch_webpage)$"),
				meddle: func(w *world, _ int) {
					w.API.Patch("/agents/"+w.ID(exactAgent)+"/tools/attach/"+w.API.Get("/tools/?name=fetch_webpage").Text("0.id"), "")
				}},
			{argument: "tool_ids", value: `[letta_tool.plain.id, letta_tool.spare["#"].id, letta_mcp_server.this.tool_ids["kept"]]`,
				view: members("tools", "id", "tool_type", "custom|mcp"), meddle: attachNewTool(exactAgent)},
			{argument: "block_ids", value: `[letta_block.declared.id, letta_block.spare["#"].id]`,
				view: members("blocks", "id", "label", "^(declared|spare|outside)"), meddle: attachNewBlock(exactAgent)},
			{argument: "folder_ids", value: `[letta_folder.this.id, letta_folder.spare["#"].id]`, at: "sources.id", meddle: attachNewFolder(exactAgent)},
			{argument: "tool_rules", value: `[{ type = "max_count_per_step", tool_name = "memory_insert", max_count_limit = # }]`,
				view: callLimits,
				// Beside an exact tool_ids, the plan refuses a rule for a tool that the agent lacks.
				meddle: addRule(exactAgent, `{"type": "max_count_per_step", "tool_name": "grep_files", "max_count_limit": #}`)},
			memoryFact(exactAgent, "persona", "value", `"persona-v#"`),
			memoryFact(exactAgent, "human", "description", `"human-v#"`),
			memoryFact(exactAgent, "human", "limit", "#000"),
			{argument: "memory.human.initial_value", value: `"Start #."`, view: unseen},
			{argument: "memory.topic_#.value", value: `"topic-v#"`, view: unseen},
			learnedText(exactAgent),
		},
	}.in("/agents/"), subject{
		address: linkedAgent, fixed: `name = "linked"
model = letta_model_provider.this.model_handles["small"]
deletion_protection = false
` + smallEmbedding,
		facts: []fact{
			{argument: "system", value: `"system-v#"`},
			{at: "their rules", view: members("tool_rules", "tool_name", "tool_name", "^outside"), meddle: addRule(linkedAgent, `{"type": "exit_loop", "tool_name": "outside_#"}`)},
			{argument: "env", value: `{ KEPT = "Yes.", KEY_# = "Yes." }`, view: func(agent acctest.Document) any { return variablesOf(agent) },
				meddle: func(w *world, n int) {
					variables := near(variablesOf(w.API.Agent(w.ID(linkedAgent))), numbered("THEIRS_#", n))
					w.API.Patch("/agents/"+w.ID(linkedAgent), `{"secrets": `+encode(variables)+"}")
				}},
			{argument: "memory.human.initial_value", value: `"Start."`, view: unseen},
			{argument: "memory.diary_#.moved_from", value: `"diary_${3 - #}"`, view: members("blocks", "value", "label", "^diary"), meddle: writeDiary},
			learnedText(linkedAgent),
		},
	}.in("/agents/"), sleeperSubject(), subject{
		address: "letta_block.declared", all: listed("/blocks/?limit=200&show_hidden_blocks=true", "label"),
		facts: []fact{
			{argument: "label", value: `"declared_#"`, outside: `"declared_#"`},
			{argument: "value", value: `"declared-v#"`},
			{argument: "description", value: `"about-v#"`},
			{argument: "limit", value: "#000"},
			{argument: "read_only", value: "# == 1"},
			{argument: "tags", value: `["kept", "tag_#"]`},
			{argument: "metadata", value: `{ kept = "Yes.", key_# = "Yes." }`},
		},
	}.in("/blocks/"), subject{
		address: "letta_block.learning", fixed: `label = "learning"`,
		facts: []fact{
			{argument: "initial_value", value: `"Start #."`, view: unseen},
			{argument: "deletion_protection", value: "# == 1", view: unseen},
			{argument: "limit", value: "#000"},
			{at: "value"},
		},
	}.in("/blocks/")}
}

// sleeperSubject gets no messages, at which its companion would start to work in the background.
func sleeperSubject() subject {
	const sleeper = "letta_agent.sleeper"
	group := func(w *world) acctest.Document { return w.API.Agent(w.ID(sleeper)).At("managed_group") }
	return subject{
		address: sleeper, fixed: "name = \"sleeper\"\nmodel = \"openai/gpt-4.1\"\nenable_sleeptime = true\ndeletion_protection = false",
		read: func(w *world) acctest.Document {
			settings := group(w)
			settings.Value = map[string]any{
				"agent": w.API.Agent(w.ID(sleeper)).Value, "group": settings.Value, "companion": w.API.Agent(settings.Text("agent_ids.0")).Value,
			}
			return settings
		},
		facts: []fact{
			// Only an agent without folders can change its embedding.
			{argument: "embedding", value: `"openai/text-embedding-3-${["", "small", "large"][#]}"`, at: "agent.embedding_config.handle",
				meddle: patching("/agents/", sleeper, `{"embedding": "openai/text-embedding-ada-002"}`)},
			{argument: "sleeptime_settings.frequency", value: "#0", at: "group.sleeptime_agent_frequency", meddle: func(w *world, n int) {
				w.API.Patch("/groups/"+group(w).Text("id"), numbered(`{"manager_config": {"manager_type": "sleeptime", "sleeptime_agent_frequency": #}}`, n))
			}},
			{argument: "sleeptime_settings.model", value: `["", "openai/gpt-4o-mini", "openai/gpt-4o"][#]`, at: "companion.llm_config.handle", meddle: func(w *world, _ int) {
				w.API.Patch("/agents/"+group(w).Text("agent_ids.0"), `{"model": "openai/gpt-4.1"}`)
			}},
		},
	}
}

// An attachment is replaced by one of the other spare object, while others attach their own.
func attachmentSubjects() []subject {
	attachment := func(noun, list, key string, f fact) subject {
		f.argument, f.value = noun+"_id", "letta_"+noun+`.spare["#"].id`
		return subject{
			address: "letta_agent_" + noun + "_attachment.this", fixed: "agent_id = letta_agent.linked.id", facts: []fact{f},
			all: func(w *world) (names []string) {
				for _, agent := range w.API.Get("/agents/?include=agent." + list).List("") {
					for _, name := range agent.Texts(list + "." + key) {
						names = append(names, name+" of "+agent.Text("name"))
					}
				}
				return names
			},
		}.in("/agents/")
	}
	return []subject{
		attachment("tool", "tools", "name", fact{view: members("tools", "id", "tool_type", "custom"), meddle: attachNewTool(linkedAgent)}),
		attachment("block", "blocks", "label", fact{at: "blocks.id", meddle: attachNewBlock(linkedAgent)}),
		attachment("folder", "sources", "name", fact{at: "sources.id", meddle: attachNewFolder(linkedAgent)}),
		{
			address: "letta_agent_archive_attachment.this", fixed: "agent_id = letta_agent.linked.id",
			read:  func(w *world) acctest.Document { return w.API.Get("/archives/?agent_id=" + w.ID(linkedAgent)) },
			facts: []fact{{argument: "archive_id", value: `letta_archive.spare["#"].id`, view: whole("name")}},
		},
	}
}

func toolSubjects() []subject {
	const plain = "letta_tool.plain"
	return []subject{subject{
		address: plain, without: "client_side json_schema args_json_schema npm_requirements", fixed: `source_type = "python"`,
		all: listed("/tools/?limit=200&tool_types=custom", "name"),
		facts: []fact{
			{argument: "source_code", value: fmt.Sprintf("%q", acctest.ToolSource("plain_v#", "done")), meddle: func(w *world, n int) {
				source := w.API.Get("/tools/"+w.ID(plain)).Text("source_code") + numbered("\nTHEIRS = #\n", n)
				w.API.Patch("/tools/"+w.ID(plain), `{"source_code": `+encode(source)+"}")
			}},
			{argument: "description", value: `"tool-v#"`},
			{argument: "tags", value: `["kept", "tag_#"]`},
			{argument: "pip_requirements", value: `["six==1.1#.0"]`, view: whole("pip_requirements"), outside: `[{"name": "idna", "version": "3.#"}]`},
			{argument: "return_char_limit", value: "#000"},
			{argument: "default_requires_approval", value: "# == 2"},
			{argument: "enable_parallel_execution", value: "# == 1"},
			{argument: "deletion_protection", value: "# == 1", view: unseen},
		},
	}.in("/tools/"), subject{
		address: "letta_tool.wrapped", fixed: `source_code = <<-PYTHON
  import money
  from pydantic import BaseModel, Field
  class Order(BaseModel):
      code: str = Field(description="The order's number.")
  def price(code: str) -> str:
      """Give the price."""
      return money.PRICE
PYTHON
function = "price"
args_class = "Order"`,
		facts: []fact{
			{argument: "name", value: `"wrapped_#"`, view: whole("name")},
			{argument: "modules", value: `{ money = "PRICE = '#'\n" }`, view: unseen},
			{argument: "tags", value: `["kept", "tag_#"]`},
		},
	}.in("/tools/")}
}
