package agent_test

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"terraform-provider-letta/internal/acctest"
	"terraform-provider-letta/internal/provider/kit"
)

const (
	fleetAddress = "letta_fleet.this"
	unprotected  = "deletion_protection = false"
)

// fleetOf declares a fleet of the agents that have the tag member_UNIQ.
func fleetOf(arguments ...string) string {
	return "resource \"letta_fleet\" \"this\" {\nmatch_tags = [\"member_UNIQ\"]\n" + strings.Join(arguments, "\n") + "\n}\n"
}

func newMember(ws *acctest.Workspace, name string, fields ...string) string {
	ws.T.Helper()
	return ws.API.NewAgent(append(fields, fmt.Sprintf(`"name": %q, "tags": ["member_UNIQ"]`, name))...)
}

// signUp posts the fleet's create_body as it is.
func signUp(ws *acctest.Workspace) string {
	ws.T.Helper()
	return ws.API.Post("/agents/", ws.Resource(fleetAddress).Text("create_body")).Text("id")
}

// percentileOf gives the highest rollout_percent that leaves a member out.
func percentileOf(id string) int {
	sum := sha256.Sum256([]byte(id))
	return int(binary.BigEndian.Uint64(sum[:]) % 100)
}

// earlyAndLate makes members until a rollout can tell two apart, and gives the percentage that does.
func earlyAndLate(ws *acctest.Workspace, create func() string) (early, late, percent string) {
	early, late = create(), create()
	for percentileOf(early) == percentileOf(late) {
		ws.API.Delete("/agents/" + late)
		late = create()
	}
	if percentileOf(early) > percentileOf(late) {
		early, late = late, early
	}
	return early, late, fmt.Sprint("rollout_percent = ", percentileOf(late))
}

func customTools(ws *acctest.Workspace, agentID string, want ...string) {
	ws.T.Helper()
	names := []any{}
	for _, tool := range ws.API.Agent(agentID).List("tools") {
		if tool.Text("tool_type") == "custom" {
			names = append(names, tool.Text("name"))
		}
	}
	acctest.Document{T: ws.T, UniqueNames: ws.UniqueNames, Value: names}.Holds("", want...)
}

func TestAccFleetSetsWhatIsConfigured(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	own := ws.API.NewTool("own_UNIQ")
	ann := newMember(ws, "ann", `"system": "Hers.", "tool_ids": ["`+own+`"], "secrets": {"KEY": "hers"}`,
		`"model_settings": {"provider_type": "openai", "max_output_tokens": 777}`, `"memory_blocks": [{"label": "human", "value": "Ann.", "limit": 900}]`)
	bob := newMember(ws, "bob", `"embedding": "openai/text-embedding-3-small", "enable_sleeptime": true, "hidden": true`)
	companion := ws.API.Agent(bob).Text("managed_group.agent_ids.0")
	ws.API.Patch("/agents/"+companion, `{"tags": ["member_UNIQ"]}`)
	excluded := ws.API.NewAgent(`"system": "Apart.", "tags": ["member_UNIQ", "apart"]`)
	ws.API.Learn(ann, "human", "Likes tea.")
	conversation := ws.API.NewConversation(ann)
	folder := ws.API.Post("/folders/", `{"name": "manual_UNIQ", "embedding": "openai/text-embedding-3-small"}`).Text("id")
	ws.API.Upload(folder, "returns.md", "Returns are free.")

	props := acctest.ToolConfig("refund", "default_requires_approval = true") + acctest.BlockConfig("policy", "policy", `value = "Be fair."`)
	links := []string{
		`exclude_tags = ["apart"]`, "tool_ids = [letta_tool.refund.id]", "block_ids = [letta_block.policy.id]",
		`folder_ids = ["` + folder + `"]`, `builtin_tools = ["web_search"]`,
	}
	everything := props + fleetOf(append(links, `system = "Ours & <new>."`, `model = "openai/gpt-4o"`, "context_window_limit = 32000",
		"model_settings = { temperature = 0.2 }", `memory = { human = { initial_value = "Unknown." }, notes = { description = "Jottings.", limit = 500 } }`)...)
	ws.PlanFails(everything).Has("would erase what members own", "system: ann, bob")
	ws.API.Patch("/agents/"+bob, `{"system": "Hers."}`)
	ws.Apply(everything).Has(`The fleet "member_UNIQ" changes 2 of its 2 members`, "tool_ids: 2 members", "Agents: ann, bob.", "Sign-up needs a second request")

	born := signUp(ws)
	for _, id := range []string{ann, bob, born} {
		ws.API.Agent(id).Is("llm_config.handle", `"openai/gpt-4o"`).Is("llm_config.temperature", "0.2").Is("llm_config.context_window", "32000").
			Where("blocks", "label", "notes").Is("limit", "500")
		ws.API.ApprovalRules(id, "refund_UNIQ")
	}
	ws.API.Agent(ann).Is("llm_config.max_tokens", "777").Is("secrets.value", `["hers"]`).Where("blocks", "label", "human").Is("limit", "900")
	customTools(ws, ann, "own_UNIQ", "refund_UNIQ")
	ws.API.PromptHas(conversation, "Ours & <new>.", "Likes tea.", "Be fair.", "Jottings.", "Returns are free.", "!Unknown.", "!Hers.")
	ws.API.Post("/agents/"+born+"/recompile", "")
	ws.API.PromptHas(born, "Ours & <new>.", "Unknown.", "Be fair.", "Returns are free.")
	ws.API.PromptHas(companion, "Be fair.", "Unknown.", "!Ours")
	ws.API.Agent(excluded).Is("system", `"Apart."`).Is("blocks", "[]")

	// Outside changes and a stale sign-up are drift. A member that was born from create_body has none.
	ws.API.Patch("/agents/"+ann, `{"tool_rules": []}`)
	ws.API.Patch("/agents/"+bob, `{"system": "His."}`)
	stale := newMember(ws, "stale")
	ws.Repair().Has("out_of_date = 3 -> 0", "changes 3 of its 4 members", "a missing approval rule: 1 member", "system: 2 members").Lacks("known after apply")
	ws.API.ApprovalRules(ann, "refund_UNIQ")
	ws.API.PromptHas(stale, "Ours & <new>.", "Unknown.", "Be fair.")
	ws.Expect(1, "destroy", "-auto-approve").Has("Protected from deletion")

	// What is unset is left to the members.
	proxy := ws.ThroughProxy()
	ws.Apply(props + fleetOf(append(links, unprotected)...)).Lacks("Warning: The fleet")
	if writes := acctest.WritesIn(proxy.Take()); len(writes) > 0 {
		t.Fatalf("unsetting wrote %v", writes)
	}
	ws.Write(props)
	ws.Expect(0, "apply", "-auto-approve").Has(`Destroying the fleet "member_UNIQ" takes what it gave from 4 members`)
	customTools(ws, ann, "own_UNIQ")
	ws.API.ApprovalRules(ann)
	ws.API.Agent(ann).Holds("tools.name", "own_UNIQ", "conversation_search", "memory_insert", "memory_replace")
	ws.API.PromptHas(conversation, "Ours & <new>.", "Likes tea.", "Jottings.", "!Be fair.", "!Returns are free.")
	ws.API.PromptHas(companion, "!Be fair.")
}

func TestAccFleetDetachesFromMembersReachedLater(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	old, next := ws.API.NewTool("old_UNIQ", `"default_requires_approval": true`), ws.API.NewTool("next_UNIQ")
	shared := ws.API.Post("/blocks/", `{"label": "notes", "value": "Shared."}`).Text("id")
	ws.Apply(fleetOf(`model = "openai/gpt-4o-mini"`, `tool_ids = ["`+old+`"]`, `block_ids = ["`+shared+`"]`)).Has("has no members")
	early, late, canary := earlyAndLate(ws, func() string { return signUp(ws) })

	// The shared block also gives its label up to one of each member's own.
	second := []string{`model = "openai/gpt-4o-mini"`, `tool_ids = ["` + next + `"]`, `memory = { notes = { initial_value = "Private." } }`}
	ws.Apply(fleetOf(append(second, canary)...)).Has("changes 1 of its 2 members", "outside the canary: 1 member")
	customTools(ws, early, "next_UNIQ")
	customTools(ws, late, "old_UNIQ")
	ws.API.ApprovalRules(late, "old_UNIQ")

	ws.Apply(fleetOf(second...)).Has("changes 1 of its 2 members")
	for _, id := range []string{early, late} {
		customTools(ws, id, "next_UNIQ")
		ws.API.ApprovalRules(id)
		ws.API.PromptHas(id, "Private.", "!Shared.")
	}
	ws.API.BlockHas(shared, "Shared.")

	// Once everyone has been reached, the old tool is one that a member can have of its own.
	ws.API.Patch("/agents/"+late+"/tools/attach/"+old, "")
	ws.PlanIsEmpty()
}

func TestAccFleetAppliesOnlyWhatThePlanShowed(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	config := func(system, window string) string {
		return fleetOf(`model = "openai/gpt-4o-mini"`, "model_settings = { temperature = 0.2 }", `memory = { human = { limit = 500 } }`,
			"system = "+system, "context_window_limit = "+window, "lifecycle { ignore_changes = [context_window_limit] }")
	}
	ws.Apply(config(`"First."`, "20000"))
	shown, unseen, deleted, departed := signUp(ws), signUp(ws), signUp(ws), signUp(ws)
	heat := func(id string) {
		ws.API.Patch("/agents/"+id, `{"model_settings": {"provider_type": "openai", "temperature": 0.9}}`)
	}
	heat(shown)
	ws.Write(config(`"Second."`, "30000"))
	ws.Expect(0, "plan", "-out=saved").Has("changes 4 of its 4 members", "model_settings: 1 member").Lacks("context_window_limit:")

	heat(unseen)
	ws.API.Delete("/agents/" + deleted)
	ws.API.Patch("/agents/"+departed, `{"tags": []}`)
	latecomer := newMember(ws, "latecomer")
	ws.Expect(0, "apply", "saved")
	ws.API.Agent(shown).Is("system", `"Second."`).Is("llm_config.temperature", "0.2").Is("llm_config.context_window", "20000")
	ws.API.Agent(unseen).Is("system", `"Second."`).Is("llm_config.temperature", "0.9")
	ws.API.Agent(latecomer).Is("system", `"Second."`).Is("blocks", "[]")
	ws.API.Agent(departed).Is("system", `"First."`)

	ws.Repair().Has("out_of_date = 2 -> 0")
	ws.API.Agent(unseen).Is("llm_config.temperature", "0.2")
	ws.API.Agent(latecomer).Is("blocks.label", `["human"]`).Is("llm_config.context_window", "20000")
}

func TestAccFleetMistakesSurfaceAtPlan(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	ws.API.NewAgent(`"name": "both", "tags": ["member_UNIQ", "other_UNIQ"]`)
	block := ws.API.Post("/blocks/", `{"label": "human", "value": "Shared."}`).Text("id")
	fleet := func(name, arguments string) string {
		return fmt.Sprintf("resource \"letta_fleet\" %q {\n%s\n}\n", name, arguments)
	}
	tagged := func(name, arguments string) string {
		return fleet(name, `match_tags = ["`+name+`_UNIQ"]`+"\n"+arguments)
	}

	ws.PlanFails(fleet("none", "match_tags = []")+tagged("a", `exclude_tags = ["a_UNIQ"]`)+tagged("b", "rollout_percent = 101")).
		Has("at least 1 elements", "No agent can be a member", "between 0 and 100")
	ws.PlanFails(fleetOf()+tagged("other", "")+tagged("twin", "")+fleet("narrower", `match_tags = ["twin_UNIQ", "more"]`)+
		tagged("staff", "")+acctest.AgentConfig("agent", `tags = ["staff_UNIQ"]`)+
		tagged("label", `block_ids = ["`+block+`"]`+"\nmemory = { human = {} }")+
		tagged("builtin", `tool_ids = ["`+ws.API.Get("/tools/?name=web_search").Text("0.id")+`"]`)+
		tagged("setting", `model = "openai/gpt-4o-mini"`+"\n"+`model_settings = { reasoning_effort = "low" }`)).
		Has("Two fleets would set one agent", "share both.", "every agent that signs up", "A fleet and a letta_agent would set one agent",
			"Two blocks have one label", "name it in builtin_tools", "does not take this setting")

	// An agent that exists leaves in an apply of its own, since the fleet could come to it first.
	ws.Apply(acctest.AgentConfig("agent", `tags = ["member_UNIQ"]`, `system = "Own."`))
	ws.PlanFails(acctest.AgentConfig("agent", `tags = ["member_UNIQ", "staff"]`, `system = "Own."`)+
		fleetOf(`exclude_tags = ["other_UNIQ", "staff"]`, `system = "Ours."`)).Has("could reach this agent before it leaves", "-target")

	// exclude_tags is the way out. A fleet that is replaced is planned twice, and does not clash with itself.
	apart := tagged("other", "") + acctest.AgentConfig("agent", `tags = ["member_UNIQ", "staff"]`)
	ws.Apply(apart + fleetOf(`exclude_tags = ["other_UNIQ", "staff"]`, unprotected))
	ws.Expect(0, "plan", "-replace="+fleetAddress).Has("1 to add, 0 to change, 1 to destroy")
	ws.PlanFails(apart + fleetOf(`exclude_tags = ["other_UNIQ", "staff"]`, `model = "openai/gpt-4o-mimi"`)).Has("Error: Unknown model")
	ws.Resource(fleetAddress).Is("model", "null")
}

func TestAccFleetGivesNoToolOutsideTheSandbox(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	member, tools := newMember(ws, "member"), `tool_ids = ["`+ws.API.NewTool("tool_UNIQ")+`"]`
	wrong := acctest.TemplateSetting("another-template")
	ws.Settings = wrong
	ws.ApplyFails(fleetOf(tools)).Has("Error: " + kit.SandboxSummary)
	customTools(ws, member)

	ws.Settings = ""
	ws.Write(fleetOf(tools))
	ws.Expect(0, "apply", "-auto-approve")
	ws.Settings = wrong
	ws.ApplyFails(fleetOf(tools, unprotected)).Has("sandbox_mismatch = true -> false", "Error: "+kit.SandboxSummary)
	ws.Settings = ""
	ws.API.SendToModal(ws.API.ToolNamed("tool_UNIQ").Text("id"))
	ws.ApplyFails(fleetOf(tools, unprotected)).Has("sandbox_mismatch = true -> false", `sandbox = "modal"`)
	ws.Destroy()
	customTools(ws, member)
}
