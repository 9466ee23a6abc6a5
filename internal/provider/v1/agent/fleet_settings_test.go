package agent_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-letta/internal/acctest"
)

func variablesOf(ws *acctest.Workspace, agentID string, want ...string) {
	ws.T.Helper()
	got := []any{}
	for _, variable := range ws.API.Agent(agentID).List("secrets") {
		got = append(got, variable.Text("key")+"="+variable.Text("value"))
	}
	acctest.Document{T: ws.T, UniqueNames: ws.UniqueNames, Value: got}.Holds("", want...)
}

func TestAccFleetAddsToWhatMembersOwn(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	tool := ws.API.NewTool("tool_UNIQ")
	personal := func(user string, fields ...string) string {
		return newMember(ws, user, append(fields, fmt.Sprintf(
			`"metadata": {"user": %q, "visits": 3}, "system": "Always help %[1]s.", "memory_blocks": [{"label": "persona", "value": "Friend of %[1]s."}]`, user))...)
	}
	al := personal("Al", `"tool_ids": ["`+tool+`"], "secrets": {"OWN": "his"}, "tool_rules": [{"type": "exit_loop", "tool_name": "memory_insert"}], "include_base_tool_rules": false`)
	bea, nameless := personal("Bea"), newMember(ws, "nameless", `"system": "Nobody's."`)
	ws.API.Learn(bea, "persona", "Loves puns.")
	conversation := ws.API.NewConversation(al)

	endpoint := ws.API.Agent(al).Text("llm_config.model_endpoint") + "/"
	kept := []string{
		`placeholders = ["user"]`, `system = "Serve {{user}}, not {{other}}."`, `embedding = "openai/text-embedding-3-small"`,
		`model = "openai/gpt-4o"`, fmt.Sprintf("model_endpoint = %q", endpoint), `compaction_settings = { mode = "all", prompt = "Sum up.", clip_chars = 900 }`,
	}
	everything := func(key string, more ...string) string {
		return fleetOf(append(append(more, kept...), `tool_ids = ["`+tool+`"]`, `metadata = { plan = "pro" }`, `env = { REGION = "eu" }`,
			`memory = { persona = { value = "Guide of {{user}}.", limit = 700 }, human = { initial_value = "Named {{user}}." } }`,
			`tool_rules = [{ type = "max_count_per_step", tool_name = "tool_UNIQ", max_count_limit = 2 }, { type = "requires_approval", tool_name = "tool_UNIQ" }]`,
			fmt.Sprintf("secrets_wo = { SERVICE_KEY = %q }", key))...)
	}
	ws.PlanFails(everything("hush-1")).Has("would erase what members own", `memory["persona"].value: Al, Bea`).Lacks("system:")
	ws.API.Patch("/agents/"+bea+"/core-memory/blocks/persona", `{"value": "Friend of Bea."}`)
	ws.Apply(everything("hush-1")).Has(`No "user" in the metadata of: nameless`, "changes 3 of its 3 members").Lacks("hush")
	ws.API.PromptHas(conversation, "Serve Al, not {{other}}.", "Guide of Al.", "Named Al.", "!Friend")
	ws.API.Agent(nameless).Is("system", `"Nobody's."`).Is("tool_rules.type", `["requires_approval"]`)
	ws.API.Agent(al).Is("metadata", `{"user": "Al", "visits": 3, "plan": "pro"}`).Holds("tool_rules.type", "exit_loop", "max_count_per_step", "requires_approval")
	variablesOf(ws, al, "OWN=his", "REGION=eu", "SERVICE_KEY=hush-1")

	// A sign-up lacks nothing but the secret.
	body := strings.ReplaceAll(ws.Resource(fleetAddress).Text("create_body"), "{{user}}", "Cy")
	born := ws.API.Post("/agents/", strings.Replace(body, `"metadata":{`, `"metadata":{"user":"Cy",`, 1)).Text("id")
	ws.Repair().Has("changes 1 of its 4 members", "{ env or secrets_wo: 1 member Agents:")
	for _, id := range []string{bea, born} {
		ws.API.Agent(id).Is("embedding_config.handle", `"openai/text-embedding-3-small"`).Is("llm_config.model_endpoint", fmt.Sprintf("%q", endpoint)).
			Is("compaction_settings.prompt", `"Sum up."`).Is("compaction_settings.mode", `"all"`).
			Where("blocks", "label", "persona").Is("read_only", "true").Is("limit", "700")
	}
	ws.API.PromptHas(born, "Serve Cy,", "Guide of Cy.")

	ws.Apply(everything("hush-2", "lifecycle { ignore_changes = [secrets_wo] }")).Has("No changes")
	proxy := ws.ThroughProxy()
	ws.Apply(everything("hush-2")).Has("A secret will be written", "SERVICE_KEY", "changes 3 of its 4 members").Lacks("hush")
	variablesOf(ws, born, "REGION=eu", "SERVICE_KEY=hush-2")
	proxy.Take()
	ws.PlanIsEmpty()
	if lists := acctest.Matching("^GET /v1/agents/", proxy.Take()); len(lists) != 1 || strings.Contains(ws.ReadFile("terraform.tfstate"), "hush") {
		t.Errorf("the state has a secret, or the plan sent %v", lists)
	}

	// A saved plan that shows no write of a secret leaves one alone that has changed since.
	ws.Write(everything("hush-2", `timeouts = { update = "1h" }`))
	ws.Expect(0, "plan", "-out=saved")
	ws.API.Patch("/agents/"+born, `{"secrets": {"REGION": "eu", "SERVICE_KEY": "hush-3"}}`)
	ws.Expect(0, "apply", "saved")
	variablesOf(ws, born, "REGION=eu", "SERVICE_KEY=hush-3")

	// Only what the fleet gave is taken back.
	bare := append(kept, `memory = { persona = {} }`)
	ws.PlanFails(fleetOf(bare...)).Has("Members would keep the removed value", `memory["persona"].value`)
	ws.Apply(fleetOf(append(bare, unprotected)...)).Has("Members keep what they had before", "Secrets leave the fleet")
	customTools(ws, al, "tool_UNIQ")
	variablesOf(ws, al, "OWN=his")
	ws.API.Agent(al).Is("metadata", `{"user": "Al", "visits": 3}`).Is("tool_rules.type", `["exit_loop"]`).
		Where("blocks", "label", "persona").Is("read_only", "false").Is("value", `"Guide of Al."`)
	customTools(ws, born)
	variablesOf(ws, born)
}

func TestAccFleetRulesFollowTheirTools(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	tool := func(name string) string {
		return fmt.Sprintf("resource \"letta_tool\" \"this\" {\nsource_code = %q\n}\n", acctest.ToolSource(name, "x"))
	}
	const holds, ruled = "tool_ids = [letta_tool.this.id]", `tool_rules = [{ type = "max_count_per_step", tool_name = letta_tool.this.name, max_count_limit = 1 }]`
	member := newMember(ws, "member")
	ws.Apply(tool("first_UNIQ") + fleetOf(holds, ruled, unprotected))
	const runFirst = `{"type": "run_first", "tool_name": "first_UNIQ"}`
	ws.API.Patch("/agents/"+member, `{"tool_rules": [`+runFirst+`, {"type": "max_count_per_step", "tool_name": "first_UNIQ", "max_count_limit": 1}]}`)
	outsider := ws.API.NewAgent(`"name": "outsider", "include_base_tool_rules": false, "tool_rules": [` + runFirst + `], "tool_ids": ["` + ws.Resource("letta_tool.this").Text("id") + `"]`)

	ws.PlanFails(tool("second_UNIQ") + fleetOf(holds, strings.Replace(ruled, "letta_tool.this.name", `"first_UNIQ"`, 1), unprotected)).Has("A rule names a tool that members will not have")
	ws.Apply(tool("second_UNIQ") + fleetOf(holds, ruled, unprotected))
	ws.API.Agent(member).Is("tool_rules.tool_name", `["second_UNIQ", "second_UNIQ"]`)
	ws.API.Agent(outsider).Is("tool_rules.tool_name", `["second_UNIQ"]`)
	ws.API.PromptHas(outsider, "!first_UNIQ")

	ws.PlanFails(tool("second_UNIQ")+fleetOf(unprotected)).Has("1 member would have a rule without its tool", `run_first rule that needs the tool "second_UNIQ"`)
	ws.Apply(tool("second_UNIQ") + fleetOf(holds, unprotected))
	ws.API.Agent(member).Is("tool_rules.type", `["run_first"]`)
	ws.API.Patch("/agents/"+member, `{"tool_rules": []}`)
	ws.PlanFails(fleetOf(unprotected)).Has("Cannot destroy tool", `the agent "outsider" would have a run_first rule`)
	kept := tool("second_UNIQ") + fleetOf(holds, unprotected)
	ws.Apply(kept + acctest.LiteralAttachmentConfig("this", outsider, ws.ID("letta_tool.this")))
	ws.PlanFails(kept).Has("Cannot detach tool", `the agent "outsider" would have a run_first rule`)
}

func TestAccFleetHandsItsLinksOver(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	member, tool := newMember(ws, "member"), ws.API.NewTool("tool_UNIQ", `"default_requires_approval": true`)
	holds := `tool_ids = ["` + tool + `"]`
	named := func(name string, arguments ...string) string {
		return strings.Replace(fleetOf(append(arguments, unprotected)...), `"this"`, fmt.Sprintf("%q", name), 1)
	}
	for _, config := range []string{
		named("first", holds),
		named("renamed", holds, "rollout_percent = 0"),
		named("renamed") + acctest.LiteralAttachmentConfig("this", member, tool),
		named("renamed", holds),
	} {
		ws.Apply(config)
		customTools(ws, member, "tool_UNIQ")
		ws.API.ApprovalRules(member, "tool_UNIQ")
	}

	// A successor takes back what its predecessor gave.
	other := `tool_ids = ["` + ws.API.NewTool("other_UNIQ") + `"]`
	ws.API.Patch("/agents/"+member+"/tools/detach/"+tool, "")
	ws.Apply(named("renamed", other, "lifecycle { create_before_destroy = true }"))
	ws.Expect(0, "apply", "-auto-approve", "-replace=letta_fleet.renamed")
	customTools(ws, member, "other_UNIQ")
	ws.Destroy()
	customTools(ws, member)
}

func TestAccFleetCanaryTellsTheTruth(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	staff, customer := ws.API.NewAgent(`"name": "staff", "tags": ["member_UNIQ", "staff"]`), newMember(ws, "customer")
	props := func(returns, policy string) string {
		return fmt.Sprintf("resource \"letta_tool\" \"refund\" {\nsource_code = %q\ndefault_requires_approval = true\n}\n", acctest.ToolSource("refund_UNIQ", returns)) +
			acctest.BlockConfig("policy", "policy", fmt.Sprintf("value = %q", policy))
	}
	fleet := func(system string, percent int, links ...string) string {
		if links == nil {
			links = []string{"tool_ids = [letta_tool.refund.id]", "block_ids = [letta_block.policy.id]"}
		}
		return fleetOf(append(links, `model = "openai/gpt-4o-mini"`, `canary_tags = ["staff"]`, fmt.Sprintf("system = %q\nrollout_percent = %d", system, percent))...)
	}
	ws.Apply(props("1", "Old.") + fleet("Good.", 100))
	oldBody := ws.Resource(fleetAddress).Text("create_body")
	ws.PlanFails(props("2", "New.")+fleet("Trial.", 0)).
		Has("This change would skip the canary", `Editing the tool "refund_UNIQ"`, `Editing the block "policy"`, "a second resource")
	ws.PlanFails(fleet("Trial.", 0, "")).Has(`Destroying the tool "refund_UNIQ"`)

	ws.Apply(props("1", "Old.") + fleet("Trial.", 0)).Has("changes 1 of its 2 members")
	standing := func() { ws.Resource(fleetAddress).Is("behind", "1").Is("canary_ids", acctest.JSONList(staff)) }
	standing()
	late := ws.API.Post("/agents/", oldBody).Text("id")
	ws.Expect(0, "apply", "-auto-approve").Has("No changes", "is in a canary", "2 of its 3 members")
	standing()
	ws.API.Delete("/agents/" + late)

	// Outside the canary, a lost gate is restored, and a replaced object's successor arrives.
	ws.API.Patch("/agents/"+customer, `{"tool_rules": []}`)
	ws.Expect(0, "apply", "-auto-approve", "-replace=letta_tool.refund", "-replace=letta_block.policy").Has("a missing approval rule: 1 member")
	ws.PlanIsEmpty()
	standing()
	customTools(ws, customer, "refund_UNIQ")
	ws.API.ApprovalRules(customer, "refund_UNIQ")
	ws.API.PromptHas(customer, "Good.", "Old.")

	ws.Apply(props("2", "New.") + fleet("Trial.", 100, ""))
	ws.Resource(fleetAddress).Is("behind", "0").Is("canary_ids", "[]")
	customTools(ws, customer)
}
