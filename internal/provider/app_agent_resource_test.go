package provider

import (
	"fmt"
	"strings"
	"testing"
)

func TestAccAppAgentLifecycle(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	app := ws.useAppServer()
	sent := func(conversation appConversation, want string) {
		t.Helper()
		r := conversation.nextRequest()
		temperature := "none"
		if r.Temperature != nil {
			temperature = fmt.Sprint(*r.Temperature)
		}
		system, _, _ := strings.Cut(r.System, "\n")
		if got := fmt.Sprintf("%s|%s|%s|%d|%s", r.Model, system, temperature, r.MaxOutputTokens, r.ReasoningEffort); got != want {
			t.Fatalf("the model was sent %s, want %s", got, want)
		}
	}

	ws.apply(appAgentConfig("agent", `description = "Helps."`, `system = "Be brief."`, `tags = ["a", "b"]`, "context_window_limit = 90000",
		"model_settings = { temperature = 0.2, max_output_tokens = 500 }"))
	id := ws.id("letta_app_agent.agent")
	app.agent(id).is("name", `"agent_UNIQ"`).is("description", `"Helps."`).holds("tags", "a", "b", "git-memory-enabled").is("llm_config.context_window", "90000")
	open := app.newConversation(id)
	sent(open, "gpt-4o-mini|Be brief.|0.2|500|")

	// The server resets the limits with the model, and has added a tag of its own by now.
	reasoning := appAgentConfig("agent", `model = "openai/gpt-5-mini"`, `system = "Be kind."`, `tags = ["c"]`, "context_window_limit = 90000",
		`model_settings = { reasoning_effort = "high", max_output_tokens = 500 }`)
	ws.apply(reasoning).has("1 changed").lacks("known after apply")
	app.agent(id).holds("tags", "c", "git-memory-enabled", "origin:letta-code").is("llm_config.context_window", "90000").is("description", `""`)
	sent(open, "gpt-5-mini|Be kind.|none|500|high")

	app.send("agent_update", `"agent_id": %q, "body": {"name": "x", "description": "x", "system": "x", "tags": ["x", "git-memory-enabled"],
		"context_window_limit": 70000, "model_settings": {"max_tokens": 70, "reasoning": {"reasoning_effort": "low"}, "sampling_params": {"temperature": 1.5, "top_p": 0.5}}}`, id)
	ws.repair().has(`"x" -> "agent_UNIQ"`, `"x" -> "Be kind."`, `- "x"`, "70000 -> 90000", "70 -> 500", `"low" -> "high"`, "1.5 -> null")
	app.agent(id).is("model_settings.sampling_params", `{"top_p": 0.5}`)
	sent(open, "gpt-5-mini|Be kind.|none|500|high")

	bare := appAgentConfig("agent", `model = "openai/gpt-5-mini"`, "deletion_protection = null")
	ws.apply(bare)
	app.agent(id).holds("tags", "git-memory-enabled", "origin:letta-code").is("llm_config.context_window", "400000").
		is("llm_config.max_tokens", "128000").is("llm_config.reasoning_effort", "null").is("system", `"Be kind."`)
	ws.expect(1, "destroy", "-auto-approve").has("Protected from deletion", id)
	ws.expect(1, "plan", "-replace=letta_app_agent.agent").has("This would replace the agent")

	app.send("agent_update", `"agent_id": %q, "body": {"context_window_limit": 70000}`, id)
	ws.expect(0, "state", "rm", "letta_app_agent.agent")
	ws.apply(bare+importConfig("letta_app_agent.agent", id)).has("1 imported, 0 added, 1 changed", "70000 -> null")
	ws.resource("letta_app_agent.agent").is("deletion_protection", "true").is("model_settings", "null")

	app.send("agent_delete", `"agent_id": %q`, id)
	ws.apply(appAgentConfig("agent")).has("1 added")
	id = ws.id("letta_app_agent.agent")
	app.send("secret_apply", `"agent_id": %q, "set": {"BY_HAND": "x"}, "unset": []`, id)
	app.send("cron_add", `"agent_id": %q, "name": "n", "description": "", "cron": "0 0 29 2 *", "recurring": true, "prompt": "p"`, id)
	ws.destroy()
	app.try("agent_retrieve", `"agent_id": %q`, id).is("agent", "null")
	app.secrets(id).is("secrets", "[]")
	app.schedules(id).is("tasks", "[]")
}

func TestAccAppMistakesSurfaceAtPlan(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	app := ws.useAppServer()
	ws.planFails(appAgentConfig("agent")+appAgentConfig("tagged", `tags = ["git-memory-enabled"]`)+
		appFileConfig("a", "../a.md", `content = "x"`)+appFileConfig("b", "system/b.md", `content = "No frontmatter."`)+
		appFileConfig("c", "system/c.md", `initial_content = "---\ndescription: x\ntitle: y\n---\n"`)+appFileConfig("d", "skills/d.md", `content = "x"`)+
		appFileConfig("e", "e.md", `content = "x"`, `initial_content = "x"`)+
		appScheduleConfig(`prompt = "x"`, `cron = "0 9 * * MON"`, `timezone = "Mars/Olympus"`)+appSecretConfig("token", `value_wo = "x"`)+
		`resource "letta_app_secret" "v1" {
		   agent_id = "agent-00000000-0000-4000-8000-000000000000"
		   key      = "A"
		 }`).
		has("Reserved tag", "plain relative path", "must start with frontmatter", `has the key "title"`, `"skills/d/SKILL.md"`, "cannot be specified when",
			`"MON" is not valid as the day of the week`, "Unknown time zone", `would store "token" as "TOKEN"`, `"agent-local-" and a UUID`)

	ws.planFails(appAgentConfig("agent")+appFileConfig("empty", "empty.md")+appSecretConfig("EMPTY")+
		appAgentConfig("a", `model_settings = { reasoning_effort = "high" }`)+
		appAgentConfig("b", `model = "openai/o4-mini"`, `model_settings = { reasoning_effort = "max" }`)+
		appAgentConfig("c", `model = "openai/o4-mini"`, `model_settings = { temperature = 1 }`)+
		appAgentConfig("d", `model = "openai/o4-mini"`, "context_window_limit = 128000")+`
		resource "letta_app_model_provider" "a" { type = "antropic" }
		resource "letta_app_model_provider" "b" { type = "anthropic" }
		resource "letta_app_model_provider" "c" { type = "openai-compatible" }`).
		has("Missing text", "A new secret needs value_wo", "does not send reasoning_effort", "takes one of these: low, medium, high", "no temperature while it reasons",
			"such as 127999", "The nearest are: anthropic", `"anthropic" needs api_key_wo`, `"openai-compatible" needs base_url`)

	ws.applyFails(appAgentConfig("agent", `model = "openai/gpt-4o-mimi"`)).has("Warning: Unknown model", "Error: Unknown model", "The nearest are: openai/gpt-4o-mini")
	if made := app.agentsNamed("UNIQ"); len(made) > 0 {
		t.Fatalf("a refused apply made %v", made)
	}
}
