package provider

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/terraform"
	"github.com/hashicorp/terraform-plugin-testing/tfjsonpath"
	"github.com/hashicorp/terraform-plugin-testing/tfversion"
)

// withID gives a step's check the resource's ID, to judge the server by.
func withID(address string, check func(id string)) resource.TestCheckFunc {
	return resource.TestCheckResourceAttrWith(address, "id", func(id string) error {
		check(id)
		return nil
	})
}

func expectAction(address string, action plancheck.ResourceActionType, more ...plancheck.PlanCheck) resource.ConfigPlanChecks {
	return resource.ConfigPlanChecks{PreApply: append(more, plancheck.ExpectResourceAction(address, action))}
}

func TestAccToolLifecycle(t *testing.T) {
	t.Parallel()
	api := newLettaAPI(t)
	const address = "letta_tool.test"
	full := api.unique(`resource "letta_tool" "test" {
		source_code               = "def first_UNIQ(city: str) -> str:\n    \"\"\"Look up.\n\n    Args:\n        city: Where.\n    \"\"\"\n    return city\n"
		description               = "Find a city."
		args_json_schema          = jsonencode({ title = "Args", type = "object", properties = { city = { type = "string" } } })
		tags                      = ["b", "a"]
		pip_requirements          = ["httpx[http2]~=0.28", "six==1.16.0"]
		npm_requirements          = ["zod@3.23.8"]
		return_char_limit         = 10
		default_requires_approval = true
		enable_parallel_execution = true
	}`)
	bare := api.unique(fmt.Sprintf(`resource "letta_tool" "test" { source_code = %q }`, toolSource("second_UNIQ", "done")))
	var toolID string

	runSteps(t, resource.TestCase{
		Steps: []resource.TestStep{
			{
				Config: full,
				ConfigPlanChecks: expectAction(address, plancheck.ResourceActionCreate,
					plancheck.ExpectKnownValue(address, tfjsonpath.New("name"), knownvalue.StringExact(api.unique("first_UNIQ"))),
					plancheck.ExpectKnownValue(address, tfjsonpath.New("json_schema"), knownvalue.NotNull())),
				Check: withID(address, func(id string) {
					toolID = id
					api.get("/tools/"+id).is("json_schema.description", `"Find a city."`).is("args_json_schema.title", `"Args"`).holds("tags", "a", "b").
						is("npm_requirements", `[{"name": "zod", "version": "3.23.8"}]`).is("return_char_limit", "10").
						is("default_requires_approval", "true").is("enable_parallel_execution", "true")
				}),
			},
			{ResourceName: address, ImportState: true, ImportStateVerify: true, ImportStateVerifyIgnore: []string{"json_schema", "args_json_schema"}},
			{
				Config:           bare,
				ConfigPlanChecks: expectAction(address, plancheck.ResourceActionUpdate),
				Check: withID(address, func(string) {
					api.get("/tools/"+toolID).is("name", `"second_UNIQ"`).is("description", `"Answer at once."`).
						is("json_schema.parameters.properties", "{}").is("args_json_schema", "{}").holds("tags").holds("pip_requirements").
						holds("npm_requirements").is("return_char_limit", "50000").is("default_requires_approval", "false").is("enable_parallel_execution", "false")
				}),
			},
			{ResourceName: address, ImportState: true, ImportStateKind: resource.ImportBlockWithID},
			{PreConfig: func() { api.delete("/tools/" + toolID) }, Config: bare, ConfigPlanChecks: expectAction(address, plancheck.ResourceActionCreate)},
		},
		CheckDestroy: func(*terraform.State) error {
			api.get("/tools/count?name=second_UNIQ").is("", "0")
			return nil
		},
	})
}

func TestAccImportByIdentity(t *testing.T) {
	t.Parallel()
	config := newUniqueNames().unique(toolConfig("tool") + protectedAgentConfig("agent") + attachmentConfig("tool", "agent", "tool") +
		`resource "letta_block" "block" { label = "notes" }` + "\n" + attachmentConfig("block", "agent", "block"))
	steps := []resource.TestStep{{Config: config}}
	for _, address := range []string{"letta_tool.tool", "letta_agent.agent", "letta_block.block", "letta_agent_tool_attachment.tool", "letta_agent_block_attachment.block"} {
		steps = append(steps, resource.TestStep{ResourceName: address, ImportState: true, ImportStateKind: resource.ImportBlockWithResourceIdentity})
	}
	unprotected := strings.NewReplacer("model =", "deletion_protection = false\nmodel =", `{ label = "notes" }`, "{\nlabel = \"notes\"\ndeletion_protection = false\n}")
	runSteps(t, resource.TestCase{
		TerraformVersionChecks: []tfversion.TerraformVersionCheck{tfversion.SkipBelow(tfversion.Version1_12_0)},
		Steps:                  append(steps, resource.TestStep{Config: unprotected.Replace(config)}),
	})
}

func TestAccToolNameInUseIsRefused(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	theirs := "/tools/" + ws.api.newTool("taken_UNIQ")
	untouched := func() {
		ws.api.get(theirs).is("source_code", fmt.Sprintf("%q", toolSource("taken_UNIQ", "made by hand")))
	}

	ws.applyFails(toolConfig("taken")).has(`Warning: Tool "taken_UNIQ" already exists`, `Error: Tool "taken_UNIQ" already exists`, `to = letta_tool.<name> id = "taken_UNIQ"`)
	untouched()

	ws.apply(toolConfig("mine"))
	ws.applyFails(strings.Replace(toolConfig("mine"), "def mine", "def taken", 1)).has(`Error: Tool "taken_UNIQ" already exists`)
	untouched()

	twins := toolConfig("twin") + strings.Replace(toolConfig("twin"), `"twin"`, `"other"`, 1)
	ws.applyFails(twins).has(`Error: Tool "twin_UNIQ" already exists`)

	ws.apply(toolConfig("taken") + "import {\n to = letta_tool.taken\n id = \"taken_UNIQ\"\n}").has("1 imported, 0 added, 1 changed")
	ws.api.get(theirs).is("source_code", fmt.Sprintf("%q", toolSource("taken_UNIQ", "done")))

	ws.planFails(toolConfig("x") + "import {\n to = letta_tool.x\n id = \"web_search\"\n}").has(`Tool "web_search" is not defined by its source`)
	ws.planFails(toolConfig("x") + "import {\n to = letta_tool.x\n id = \"absent_UNIQ\"\n}").has("no tool with that name or ID")
}

func TestAccToolEditReachesTheModel(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	proxy := ws.throughProxy()
	config := `resource "letta_tool" "greet" { source_code = file("greet.py") }` + "\n" + agentConfig("agent", "tool_ids = [letta_tool.greet.id]")
	ws.writeFile("greet.py", toolSource("greet_UNIQ", "hello"))
	ws.apply(config)

	edited := "def welcome_UNIQ(who: str) -> str:\n    \"\"\"Welcome someone.\n\n    Args:\n        who: Their name.\n    \"\"\"\n    return 'welcome ' + who\n"
	ws.writeFile("greet.py", edited)
	ws.apply(config).has("0 added, 1 changed, 0 destroyed").lacks("known after apply")
	agent := ws.id("letta_agent.agent")
	if body := ws.api.nextRequest(agent).Body; !strings.Contains(body, "Their name.") || strings.Contains(body, ws.unique("greet_UNIQ")) {
		t.Fatalf("the model was sent a stale schema: %s", body)
	}
	if got := ws.api.toolReturn(agent, `welcome_UNIQ {"who": "Ada"}`); got != "welcome Ada" {
		t.Fatalf("the tool returned %q", got)
	}

	// The same file as Windows saves it is no change, and needs no check.
	windows := "\ufeff" + strings.ReplaceAll(edited, "\n", "\r\n")
	ws.writeFile("greet.py", windows)
	proxy.take()
	ws.planIsEmpty()
	if posts := matching("^POST", proxy.take()); len(posts) > 0 {
		t.Fatalf("an unchanged plan sent %v", posts)
	}

	// On the server, those bytes would not run.
	ws.writeFile("greet.py", edited)
	ws.api.patch("/tools/"+ws.id("letta_tool.greet"), fmt.Sprintf(`{"source_code": %q}`, windows))
	ws.repair()
	ws.api.get("/tools/"+ws.id("letta_tool.greet")).is("source_code", fmt.Sprintf("%q", edited))
}

func TestAccToolSourceIsNeverEvaluatedByTheServer(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	source := func(name, trace string) string {
		return fmt.Sprintf("from pydantic import BaseModel\n\n\nclass Note(BaseModel):\n    text: (open(%q, 'w').close() or str)\n\n\n", ws.dir+"/"+trace) + toolSource(name, "done")
	}
	for _, name := range []string{"first_UNIQ", "second_UNIQ"} {
		ws.apply(fmt.Sprintf(`resource "letta_tool" "test" { source_code = %q }`, source(name, "by-provider")))
	}
	// This shows that the trap is real, and that the test would see it.
	ws.api.try(http.MethodPost, "/tools/generate-schema", fmt.Sprintf(`{"code": %q}`, source("third", "by-hand")))
	if !ws.hasFile("by-hand") || ws.hasFile("by-provider") {
		t.Fatalf("evaluated when sent by hand: %t; by the provider: %t", ws.hasFile("by-hand"), ws.hasFile("by-provider"))
	}
}

func TestAccToolWithItsOwnSchema(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	ws.apply(`
resource "letta_tool" "double" {
  source_type = "typescript"
  source_code = "export function double_UNIQ(n: number): number {\n  return n * 2;\n}\n"
  json_schema = jsonencode({
    name = "double_UNIQ", description = "Double a number."
    parameters = { type = "object", properties = { n = { type = "number" } }, required = ["n"] }
  })
}
resource "letta_tool" "loose" {
  source_code = "def loose_UNIQ(text, times=2):\n    return text * times\n"
  description = "Never seen."
  json_schema = <<-JSON
    {"name": "loose_UNIQ", "description": "Repeat.",
     "parameters": {"type": "object", "properties": {"text": {"type": "string"}, "extra": {"type": "string"}}, "required": ["text"]}}
  JSON
}
`+agentConfig("agent", "tool_ids = [letta_tool.double.id, letta_tool.loose.id]")).has("extra", "The model will not see this description")
	ws.resource("letta_tool.double").is("name", `"double_UNIQ"`).is("description", `"Double a number."`)
	agent := ws.id("letta_agent.agent")
	if got := ws.api.toolReturn(agent, `double_UNIQ {"n": 21}`) + ws.api.toolReturn(agent, `loose_UNIQ {"text": "ab"}`); got != "42abab" {
		t.Fatalf("the tools returned %q", got)
	}
}

func TestAccToolMistakesNeedNoServer(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	proxy := ws.throughProxy()
	schema := func(name, property string) string {
		return fmt.Sprintf(`json_schema = jsonencode({ name = %q, parameters = { type = "object", properties = { a = %s } } })`, name, property)
	}
	ws.write(toolConfig("a", `pip_requirements = ["-r http://127.0.0.1/x"]`) +
		toolConfig("b", `npm_requirements = ["zod; id"]`) +
		toolConfig("c", `source_type = "typescript"`) +
		toolConfig("d", `args_json_schema = jsonencode({ type = "object" })`) +
		toolConfig("e", schema("missing_function", `{ type = "string" }`)) +
		toolConfig("f", schema("f_UNIQ", `{ anyOf = [{ type = "string" }] }`)) +
		toolConfig("g", `name = "other"`, `json_schema = jsonencode({ name = "g_UNIQ", parameters = { type = "object", properties = {} } })`) +
		toolConfig("h", `description = "a\u0000b"`, "tags = [null]") +
		`resource "letta_tool" "i" { source_code = "def bare():\n    return 1\n" }`)
	out := ws.expect(1, "validate").has("A TypeScript tool needs json_schema", "The schema has no title", "missing_function",
		"The tool has two names", "Text holds a NUL byte", "Null element", "Line 1")
	for _, label := range strings.Split("abcdefghi", "") {
		out.has("with letta_tool." + label + ",")
	}
	if requests := proxy.take(); len(requests) > 0 {
		t.Fatalf("validate sent %v", requests)
	}
}
