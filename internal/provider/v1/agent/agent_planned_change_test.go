package agent_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-letta/internal/acctest"
)

func TestAccUpdateWritesOnlyWhatItsPlanShowed(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	config := func(description string) string {
		exact := []string{acctest.Set("description", description), `system = "Ours."`, "block_ids = []", "tool_ids = []", "tool_rules = []",
			`memory = { notes = { value = "Our notes.", read_only = false } }`}
		return acctest.AgentConfig("saved", exact...) + acctest.AgentConfig("ignoring", append(exact, `secrets_wo = { KEY = "ours" }`,
			"lifecycle { ignore_changes = [system, block_ids, tool_ids, tool_rules, memory, secrets_wo] }")...)
	}
	ws.Apply(config("First."))
	saved, ignoring := ws.ID("letta_agent.saved"), ws.ID("letta_agent.ignoring")
	block, tool := ws.API.Post("/blocks/", `{"label": "app", "value": "From the app."}`).Text("id"), ws.API.NewTool("refund_UNIQ")
	meddle := func(agent string) {
		ws.API.Learn(agent, "notes", "Just learned.")
		ws.API.Patch("/agents/"+agent, `{"system": "Theirs.", "secrets": {"KEY": "theirs"}}`)
		ws.API.Patch("/agents/"+agent+"/core-memory/blocks/attach/"+block, "")
		ws.API.Patch("/agents/"+agent+"/tools/attach/"+tool, "")
		ws.API.Patch("/agents/"+agent+"/tools/approval/refund_UNIQ", `{"requires_approval": true}`)
	}

	meddle(ignoring)
	ws.Write(config("Second."))
	ws.Expect(0, "plan", "-out=saved")
	meddle(saved)
	ws.Expect(0, "apply", "saved")
	for _, agent := range []string{saved, ignoring} {
		live := ws.API.Agent(agent).Is("description", `"Second."`).Is("system", `"Theirs."`).Is("secrets.value", `["theirs"]`).Holds("blocks.label", "notes", "app")
		live.Where("tools", "name", "refund_UNIQ").Is("tool_type", `"custom"`)
		ws.API.BlockHas(live.Where("blocks", "label", "notes").Text("id"), "Just learned.")
		ws.API.ApprovalRules(agent, "refund_UNIQ")
	}
	ws.PlanChanges(config("Second.")).Has("letta_agent.saved will be updated", `"Theirs." -> "Ours."`, "1 to change")
}

func TestAccModelFieldsThatAreNotManagedAreKept(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	const own, other = "https://own.example.com/v1", "https://api.openai.com/v1"
	agent := ws.API.Post("/agents/", `{"name": "agent_UNIQ", "llm_config": {"model": "gpt-4o-mini", "handle": "openai/gpt-4o-mini", "provider_name": "openai",
		"model_endpoint_type": "openai", "model_endpoint": "`+own+`", "context_window": 128000, "frequency_penalty": 0.5}}`).Text("id")
	has := func(endpoint string, window int) {
		t.Helper()
		ws.API.Agent(agent).At("llm_config").Is("model_endpoint", fmt.Sprintf("%q", endpoint)).Is("context_window", fmt.Sprint(window)).Is("frequency_penalty", "0.5")
	}
	config := func(arguments ...string) string {
		return acctest.AgentConfig("agent", append(arguments, "model_settings = { temperature = 1 / 3 }")...)
	}

	ws.Apply(config("context_window_limit = 32000") + acctest.ImportConfig("letta_agent.agent", agent))
	has(own, 32000)
	ws.Apply(config(`model = "openai/gpt-4o"`, "context_window_limit = 16000"))
	has(own, 16000)
	ws.Apply(config(acctest.Set("model_endpoint", other), "context_window_limit = 16000") + acctest.AgentConfig("new", acctest.Set("model_endpoint", own)))
	has(other, 16000)
	ws.API.Agent(ws.ID("letta_agent.new")).Is("llm_config.model_endpoint", fmt.Sprintf("%q", own))
	if request := ws.API.NextRequest(agent); *request.Temperature != 1.0/3 || !strings.Contains(request.Body, `"frequency_penalty":0.5`) {
		t.Fatalf("the model was sent the temperature %v in %.300s", *request.Temperature, request.Body)
	}
}

func TestAccEnvAndSecretsShareTheAgentsVariables(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	tool := acctest.PythonToolConfig("variables", "", "import os\nreturn ' '.join(os.environ.get(key, '-') for key in ('URL', 'MODE', 'KEY'))")
	config := func(arguments ...string) string {
		return tool + acctest.AgentConfig("agent", append(arguments, "tool_ids = [letta_tool.variables.id]")...)
	}
	toolSees := func(want string) {
		t.Helper()
		if got := ws.API.ToolReturn(ws.ID("letta_agent.agent"), "variables_UNIQ {}"); got != want {
			t.Fatalf("the tool sees %q, want %q", got, want)
		}
	}
	ws.Apply(config(`env = { URL = "first", MODE = "fast" }`, `secrets_wo = { KEY = "s3cr3t" }`)).Has(`"URL" = "first"`)
	toolSees("first fast s3cr3t")

	ws.API.Patch("/agents/"+ws.ID("letta_agent.agent"), `{"secrets": {"URL": "theirs", "MODE": "fast", "KEY": "rotated"}}`)
	ws.Apply(config(`env = { URL = "second" }`, `secrets_wo = { KEY = "s3cr3t" }`, "lifecycle { ignore_changes = [secrets_wo] }")).Has(`"theirs" -> "second"`, `"fast" -> null`).Lacks("rotated")
	toolSees("second - rotated")
	ws.Apply(config(`secrets_wo = { MODE = "hidden" }`))
	toolSees("- hidden -")
}
