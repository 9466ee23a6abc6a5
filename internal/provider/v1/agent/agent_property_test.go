package agent_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"terraform-provider-letta/internal/acctest"
)

// choice is one way to write an argument, and what the server's agent must then have: JSON by path.
type choice struct {
	hcl  string
	want map[string]string
}

func choose(hcl string, pathsAndJSON ...string) choice {
	want := map[string]string{}
	for pair := range slices.Chunk(pathsAndJSON, 2) {
		want[pair[0]] = pair[1]
	}
	return choice{hcl, want}
}

// agentChoices has the choices for each argument. An unset one whose value varies wants nothing.
func agentChoices() [][]choice {
	return [][]choice{
		{choose(""), choose(`name = "Zoë's agent"`, "name", `"Zoë's agent"`), choose(`name = "plain-UNIQ"`, "name", `"plain-UNIQ"`)},
		{choose("", "description", `""`), choose(`description = "Two\nlines ✓"`, "description", `"Two\nlines ✓"`)},
		{choose(""), choose(`system = "Be {brief}. "`, "system", `"Be {brief}. "`), choose(`system = "Be kind.\r\n"`, "system", `"Be kind.\r\n"`)},
		{choose(`model = "openai/gpt-4o-mini"`, "model", `"openai/gpt-4o-mini"`), choose(`model = "openai/gpt-4.1"`, "model", `"openai/gpt-4.1"`)},
		{choose("", "llm_config.context_window", "128000"), choose("context_window_limit = 30000", "llm_config.context_window", "30000")},
		{
			choose("", "llm_config.temperature", "1", "llm_config.strict", "false"),
			choose("model_settings = {}", "llm_config.temperature", "1", "llm_config.parallel_tool_calls", "false"),
			choose("model_settings = { temperature = 0, strict = true }", "llm_config.temperature", "0", "llm_config.strict", "true"),
			choose(`model_settings = { max_output_tokens = 77, response_format = { type = "json_object" } }`,
				"llm_config.max_tokens", "77", "llm_config.response_format.type", `"json_object"`),
		},
		{
			choose(""), choose(`compaction_settings = { mode = "all", prompt = "Sum up." }`, "compaction_settings.mode", `"all"`, "compaction_settings.prompt", `"Sum up."`),
			choose(`compaction_settings = { clip_chars = 10 }`, "compaction_settings.mode", `"sliding_window"`, "compaction_settings.clip_chars", "10"),
		},
		{choose("", "tags", "[]"), choose(`tags = ["a b"]`, "tags", `["a b"]`)},
		{choose("", "metadata.n", absent), choose(`metadata = { n = 1, empty = "" }`, "metadata.n", `"1"`, "metadata.empty", `""`)},
		{choose("", "timezone", `"UTC"`), choose(`timezone = "Asia/Kolkata"`, "timezone", `"Asia/Kolkata"`)},
		{choose("", "message_buffer_autoclear", "false"), choose("message_buffer_autoclear = true", "message_buffer_autoclear", "true")},
		{choose(""), choose("max_files_open = 10", "max_files_open", "10"), choose("per_file_view_window_char_limit = 9", "per_file_view_window_char_limit", "9")},
		{choose("", "managed_group", "null"), choose("enable_sleeptime = true", "managed_group.manager_type", `"sleeptime"`)},
		{choose("", "secrets", "[]"), choose("secrets_wo = {}", "secrets", "[]"), choose(`secrets_wo = { A = "x y" }`, "secrets.value", `["x y"]`), choose(`secrets_wo = { B = "b" }`, "secrets.key", `["B"]`)},
	}
}

// absent is what a choice wants at a path whose last key must be gone.
const absent = ""

// drawnAgent is a valid configuration. A nil set is unset.
type drawnAgent struct {
	choices                       []choice
	builtin, tools, blocks, rules []string
	// memory has the configuration's text of each label beside "human".
	memory map[string]string
}

func drawAgent(t *rapid.T) drawnAgent {
	subset := func(label string, of ...string) []string {
		if rapid.IntRange(0, 3).Draw(t, label+" is set") == 3 {
			return nil
		}
		return slices.DeleteFunc(of, func(element string) bool { return rapid.Bool().Draw(t, element) })
	}
	agent := drawnAgent{
		builtin: subset("builtin_tools", "memory_insert", "web_search"),
		tools:   subset("tool_ids", "plain", "guarded"),
		blocks:  subset("block_ids", "news", rapid.SampledFrom([]string{"policy", "twin"}).Draw(t, "policy block")),
		rules:   subset("tool_rules", "exit_loop plain", "requires_approval plain", "requires_approval guarded", "run_first guarded"),
		memory:  map[string]string{},
	}
	// A rule must name a tool that the agent has.
	agent.rules = slices.DeleteFunc(agent.rules, func(rule string) bool { return !slices.Contains(agent.tools, strings.Fields(rule)[1]) })
	for _, label := range subset("memory", "persona", "style") {
		agent.memory[label] = rapid.SampledFrom([]string{"", "One.", "Two\n"}).Draw(t, label)
	}
	for _, choices := range agentChoices() {
		agent.choices = append(agent.choices, rapid.SampledFrom(choices).Draw(t, "argument"))
	}
	return agent
}

func (a drawnAgent) config() string {
	lines := []string{`embedding = "openai/text-embedding-3-small"`, "memory = {", `human = { initial_value = "Nothing yet." }`}
	for _, label := range slices.Sorted(maps.Keys(a.memory)) {
		lines = append(lines, fmt.Sprintf("%s = { value = %q }", label, a.memory[label]))
	}
	lines = append(lines, "}")
	for _, chosen := range a.choices {
		lines = append(lines, chosen.hcl)
	}
	set := func(name string, elements []string, each string) {
		if list, _ := json.Marshal(elements); elements != nil {
			lines = append(lines, fmt.Sprintf("%s = [for e in %s : %s]", name, list, each))
		}
	}
	set("builtin_tools", a.builtin, "e")
	set("tool_ids", a.tools, "{ plain = letta_tool.plain.id, guarded = letta_tool.guarded.id }[e]")
	set("block_ids", a.blocks, "{ news = letta_block.news.id, policy = letta_block.policy.id, twin = letta_block.twin.id }[e]")
	set("tool_rules", a.rules, `{ type = split(" ", e)[0], tool_name = "${split(" ", e)[1]}_UNIQ" }`)
	return acctest.ToolConfig("plain") + acctest.ToolConfig("guarded", "default_requires_approval = true") + acctest.BlockConfig("news", "news", `value = "news"`) +
		acctest.BlockConfig("policy", "policy", `value = "policy"`) + acctest.BlockConfig("twin", "policy", `value = "twin"`) +
		"resource \"letta_agent\" \"drawn\" {\n" + strings.Join(lines, "\n") + "\n}\n"
}

func (a drawnAgent) expect(live acctest.Document, learned string) {
	live.T.Helper()
	for _, chosen := range a.choices {
		for path, want := range chosen.want {
			if parent, key, _ := strings.Cut(path, "."); want == absent {
				live.Lacks(parent, key)
			} else {
				live.Is(path, want)
			}
		}
	}
	tools := slices.Clone(a.builtin)
	if a.builtin == nil {
		// Letta's choice depends on whether sleeptime was on when the argument was removed.
		tools = []string{"conversation_search", "memory_insert", "memory_replace"}
		if slices.Contains(live.Texts("tools.name"), "send_message") {
			tools = []string{"archival_memory_search", "conversation_search", "send_message"}
		}
	}
	for _, tool := range a.tools {
		tools = append(tools, tool+"_UNIQ")
	}
	live.Holds("tools.name", tools...)
	live.Holds("blocks.value", slices.Concat([]string{learned}, a.blocks, slices.Collect(maps.Values(a.memory)))...)

	rules := slices.Clone(a.rules)
	if slices.Contains(a.tools, "guarded") {
		rules = append(rules, "requires_approval guarded")
	}
	var liveRules []string
	for _, rule := range live.List("tool_rules") {
		liveRules = append(liveRules, rule.Text("type")+" "+strings.TrimSuffix(rule.Text("tool_name"), live.Unique("_UNIQ")))
	}
	slices.Sort(rules)
	if slices.Sort(liveRules); !slices.Equal(liveRules, slices.Compact(rules)) {
		live.T.Fatalf("the rules are %q, want %q", liveRules, rules)
	}
}

func TestAccAnySequenceOfConfigurationsKeepsTheAgent(t *testing.T) {
	t.Parallel()
	seed, steps := acctest.SeedAndSteps(t, 12)
	ws := acctest.NewWorkspace(t)
	first := drawnAgent{builtin: []string{"memory_insert"}, choices: []choice{choose(`model = "openai/gpt-4o-mini"`), choose(`description = "First."`)}}
	ws.Apply(first.config())
	id := ws.ID("letta_agent.drawn")
	ws.API.Learn(id, "human", "Likes green tea.")

	for step := range steps {
		drawn := rapid.Custom(drawAgent).Example(seed*1000 + step)
		t.Logf("step %d of seed %d:\n%s", step, seed, drawn.config())
		ws.Apply(drawn.config()).Lacks("must be replaced")
		drawn.expect(ws.API.Agent(id), "Nothing yet.\nLikes green tea.")
		ws.Resource("letta_agent.drawn").Is("id", strconv.Quote(id))
	}
}
