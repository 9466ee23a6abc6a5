package provider

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"terraform-provider-letta/internal/devserver"
)

const sandboxDataConfig = "data \"letta_sandbox\" \"this\" {}\n"

func templateSetting(template string) string {
	return fmt.Sprintf("e2b_template_id = %q", template)
}

func TestAccRequiredTemplate(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	proxy := ws.throughProxy()
	objects := toolConfig("tool") + agentConfig("agent")
	config := objects + attachmentConfig("tool", "agent", "tool")

	ws.settings = templateSetting("another-template")
	ws.applyFails(config).has("Error: "+sandboxSummary, `Required: an E2B sandbox made from the template "another-template"`,
		devserver.TemplateID, devserver.TemplateName, "E2B_SANDBOX_TEMPLATE_ID=another-template")
	ws.api.get("/tools/count?name=tool_UNIQ").is("", "0")

	// An agent with no tool needs no proof.
	ws.write(agentConfig("agent"))
	proxy.take()
	ws.planIsEmpty()
	if probes := matching("^POST", proxy.take()); len(probes) > 0 {
		t.Fatalf("a plan with no tool sent %v", probes)
	}

	ws.settings = templateSetting(devserver.TemplateID)
	ws.apply(config + sandboxDataConfig)
	ws.resource("data.letta_sandbox.this").is("backend", `"e2b"`).is("template_id", fmt.Sprintf("%q", devserver.TemplateID))
	for template, want := range map[string][]string{
		devserver.TemplateID:   {"POST /v1/tools/run"},
		devserver.TemplateName: {"POST /v1/tools/run", "POST /v1/sandbox-config/"},
	} {
		ws.settings = templateSetting(template)
		ws.write(config + sandboxDataConfig)
		proxy.take()
		ws.planIsEmpty()
		if got := matching("^(POST|PATCH|PUT|DELETE)", proxy.take()); !slices.Equal(got, want) {
			t.Fatalf("a plan with the template %s sent %v, want %v", template, got, want)
		}
	}

	ws.settings = templateSetting("another-template")
	ws.planChanges(config).has("sandbox_mismatch = true -> false", "2 to change")
	proxy.take()
	ws.applyFails(strings.Replace(config, "done", "edited", 1) + agentConfig("second", fmt.Sprintf("tool_ids = [%q]", ws.id("letta_tool.tool"))))
	if writes := matching("/tools/|/agents/", writesIn(proxy.take())); len(writes) > 0 {
		t.Fatalf("an apply on a mismatch wrote %v", writes)
	}

	agent, tool := ws.id("letta_agent.agent"), ws.id("letta_tool.tool")
	ws.applyFails(objects)
	ws.api.agent(agent).where("tools", "id", tool).is("", "null")
	ws.write(config)
	ws.destroy()
	ws.api.isGone("/tools/" + tool)
}

func TestAccToolIDsOnAMismatch(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	first, second := ws.api.newTool("first_UNIQ"), ws.api.newTool("second_UNIQ")
	holding := func(ids ...string) string {
		return agentConfig("agent", "builtin_tools = []", strings.ReplaceAll(fmt.Sprintf("tool_ids = %q", ids), `" "`, `", "`))
	}
	ws.apply(holding(first, second))
	agent := ws.id("letta_agent.agent")

	ws.env = append(ws.env, "E2B_SANDBOX_TEMPLATE_ID=another-template")
	ws.planChanges(holding(first, second)).has("sandbox_mismatch = true -> false")
	ws.applyFails(holding(first)).has("Error: " + sandboxSummary)
	ws.applyFails(holding(first, second))
	ws.api.agent(agent).holds("tools.id", first)
	ws.apply(holding())
	ws.api.agent(agent).holds("tools")
}

// This test is not parallel: the configuration and its variables belong to the whole server.
func TestAccSandboxConfigAndVariables(t *testing.T) {
	ws := newWorkspace(t)
	defer ws.destroy()
	ws.settings = templateSetting(devserver.TemplateName)
	row := func() document { return ws.api.get("/sandbox-config/?sandbox_type=e2b").at("0") }
	variables := func() document { return ws.api.get("/sandbox-config/" + row().text("id") + "/environment-variable") }
	settings := func(body string) string { return "resource \"letta_sandbox_config\" \"this\" {\n" + body + "\n}\n" }
	variable := func(key, body string) string {
		return fmt.Sprintf("resource \"letta_sandbox_variable\" \"this\" {\nkey = %q\n%s\n}\n", key, body)
	}
	const value = `a "quoted" $value; with 'all' sorts`
	secret := fmt.Sprintf("value_wo = %q", value)
	users := toolConfig("tool", `pip_requirements = ["httpx[http2]>=0.28", "six==1.16.0"]`) + agentConfig("agent", "tool_ids = [letta_tool.tool.id]")

	ws.planFails(variable("E2B_TEMPLATE_ID", secret)).has("The variable would hide the sandbox's own")
	tuned := settings("timeout = 60\npip_requirements = [\"requests>=2\"]")
	config := tuned + variable("KEY_UNIQ", secret+"\ndescription = \"A key.\"")
	ws.apply(config + users).has("The timeout has no effect")
	ws.api.toolReturn(ws.id("letta_agent.agent"), "tool_UNIQ")
	sandbox := ws.sandboxThatRan("tool_UNIQ")
	installs := []string{"pip install 'requests>=2'", "pip install 'httpx[http2]>=0.28'", "pip install six==1.16.0"}
	if sandbox.Env[ws.unique("KEY_UNIQ")] != value || !slices.Equal(sandbox.Commands, installs) {
		t.Fatalf("the sandbox got the variables %v and the commands %q", sandbox.Env, sandbox.Commands)
	}

	ws.settings = ""
	ws.write(config)
	ws.api.post("/sandbox-config/", `{"config": {"timeout": 5}}`)
	ws.api.patch("/sandbox-config/environment-variable/"+variables().text("0.id"), `{"value": "other", "description": "Other."}`)
	ws.repair().has("timeout = 5 -> 60", `+ "requests>=2"`, "value_wo differs", `"Other." -> "A key."`)
	variables().holds("value", value)

	ws.api.delete("/sandbox-config/" + row().text("id"))
	ws.repair().has("2 added")

	ws.expect(0, "state", "rm", "letta_sandbox_config.this", "letta_sandbox_variable.this")
	ws.applyFails(variable("KEY_UNIQ", `value_wo = "new"`)).has(`Sandbox variable "KEY_UNIQ" already exists`, "to = letta_sandbox_variable.<name>")
	ws.apply(config + importConfig("letta_sandbox_config.this", "e2b") + importConfig("letta_sandbox_variable.this", "KEY_UNIQ")).has("2 imported, 0 added, 0 changed")

	ws.apply(settings("pip_requirements = [\"six\"]") + variable("KEY_UNIQ", ""))
	row().is("config.timeout", "300")
	ws.apply(variable("KEY_UNIQ", ""))
	row().holds("config.pip_requirements")
	variables().holds("value", value).holds("description", "")
	ws.destroy()
	variables().holds("key")
}
