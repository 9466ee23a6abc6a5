package tool_test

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

	"terraform-provider-letta/internal/acctest"
)

func TestAccToolLifecycle(t *testing.T) {
	t.Parallel()
	api := acctest.NewLettaAPI(t)
	const address = "letta_tool.test"
	full := api.Unique(`resource "letta_tool" "test" {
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
	bare := api.Unique(fmt.Sprintf(`resource "letta_tool" "test" { source_code = %q }`, acctest.ToolSource("second_UNIQ", "done")))
	var toolID string

	acctest.RunSteps(t, resource.TestCase{
		Steps: []resource.TestStep{
			{
				Config: full,
				ConfigPlanChecks: acctest.ExpectAction(address, plancheck.ResourceActionCreate,
					plancheck.ExpectKnownValue(address, tfjsonpath.New("name"), knownvalue.StringExact(api.Unique("first_UNIQ"))),
					plancheck.ExpectKnownValue(address, tfjsonpath.New("json_schema"), knownvalue.NotNull())),
				Check: acctest.WithID(address, func(id string) {
					toolID = id
					api.Get("/tools/"+id).Is("json_schema.description", `"Find a city."`).Is("args_json_schema.title", `"Args"`).Holds("tags", "a", "b").
						Is("npm_requirements", `[{"name": "zod", "version": "3.23.8"}]`).Is("return_char_limit", "10").
						Is("default_requires_approval", "true").Is("enable_parallel_execution", "true")
				}),
			},
			{ResourceName: address, ImportState: true, ImportStateVerify: true, ImportStateVerifyIgnore: []string{"json_schema", "args_json_schema"}},
			{
				Config:           bare,
				ConfigPlanChecks: acctest.ExpectAction(address, plancheck.ResourceActionUpdate),
				Check: acctest.WithID(address, func(string) {
					api.Get("/tools/"+toolID).Is("name", `"second_UNIQ"`).Is("description", `"Answer at once."`).
						Is("json_schema.parameters.properties", "{}").Is("args_json_schema", "{}").Holds("tags").Holds("pip_requirements").
						Holds("npm_requirements").Is("return_char_limit", "50000").Is("default_requires_approval", "false").Is("enable_parallel_execution", "false")
				}),
			},
			{ResourceName: address, ImportState: true, ImportStateKind: resource.ImportBlockWithID},
			{PreConfig: func() { api.Delete("/tools/" + toolID) }, Config: bare, ConfigPlanChecks: acctest.ExpectAction(address, plancheck.ResourceActionCreate)},
		},
		CheckDestroy: func(*terraform.State) error {
			api.Get("/tools/count?name=second_UNIQ").Is("", "0")
			return nil
		},
	})
}

func TestAccImportByIdentity(t *testing.T) {
	t.Parallel()
	config := acctest.NewUniqueNames().Unique(acctest.ToolConfig("tool") + acctest.ProtectedAgentConfig("agent") + acctest.AttachmentConfig("tool", "agent", "tool") +
		`resource "letta_block" "block" { label = "notes" }` + "\n" + acctest.AttachmentConfig("block", "agent", "block"))
	steps := []resource.TestStep{{Config: config}}
	for _, address := range []string{"letta_tool.tool", "letta_agent.agent", "letta_block.block", "letta_agent_tool_attachment.tool", "letta_agent_block_attachment.block"} {
		steps = append(steps, resource.TestStep{ResourceName: address, ImportState: true, ImportStateKind: resource.ImportBlockWithResourceIdentity})
	}
	unprotected := strings.NewReplacer("model =", "deletion_protection = false\nmodel =", `{ label = "notes" }`, "{\nlabel = \"notes\"\ndeletion_protection = false\n}")
	acctest.RunSteps(t, resource.TestCase{
		TerraformVersionChecks: []tfversion.TerraformVersionCheck{tfversion.SkipBelow(tfversion.Version1_12_0)},
		Steps:                  append(steps, resource.TestStep{Config: unprotected.Replace(config)}),
	})
}

func TestAccToolNameInUseIsRefused(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	theirs := "/tools/" + ws.API.NewTool("taken_UNIQ")
	untouched := func() {
		ws.API.Get(theirs).Is("source_code", fmt.Sprintf("%q", acctest.ToolSource("taken_UNIQ", "made by hand")))
	}

	ws.PlanFails(acctest.ToolConfig("taken")).Has(`Error: Tool "taken_UNIQ" already exists`, `to = letta_tool.<name> id = "taken_UNIQ"`)

	mine := acctest.ToolConfig("mine")
	other := func(name string, arguments ...string) string {
		return strings.Replace(acctest.ToolConfig(name, arguments...), `"`+name+`"`, `"other_`+name+`"`, 1)
	}
	ws.Apply(mine)
	ws.PlanFails(strings.Replace(mine, "def mine", "def taken", 1)).Has(`Error: Tool "taken_UNIQ" already exists`)
	ws.Expect(0, "apply", "-refresh-only", "-auto-approve")
	untouched()
	ws.PlanFails(mine+other("mine", "depends_on = [letta_tool.mine]")+acctest.ToolConfig("twin")+other("twin")).
		Has(`Error: Two resources define the tool "mine_UNIQ"`, `Error: Two resources define the tool "twin_UNIQ"`)

	// Each of these frees the name in the run that takes it.
	ws.Write(mine)
	stranger := ws.API.NewAgent(`"include_base_tools": false`, fmt.Sprintf(`"tool_ids": [%q]`, ws.ID("letta_tool.mine")))
	ws.Expect(0, "apply", "-auto-approve", "-replace=letta_tool.mine").Lacks("already exists")
	ws.Expect(0, "taint", "letta_tool.mine")
	ws.Expect(0, "apply", "-auto-approve").Has("1 added, 0 changed, 1 destroyed")
	ws.API.Agent(stranger).Holds("tools.id", ws.ID("letta_tool.mine"))
	ws.Apply(strings.Replace(mine, "def mine", "def moved", 1) + other("mine", "depends_on = [letta_tool.mine]")).Has("1 added, 1 changed")

	ws.Apply(acctest.ToolConfig("taken") + "import {\n to = letta_tool.taken\n id = \"taken_UNIQ\"\n}").Has("1 imported, 0 added, 1 changed")
	expectWrapped(ws, theirs, acctest.ToolSource("taken_UNIQ", "done"))

	ws.PlanFails(acctest.ToolConfig("x") + "import {\n to = letta_tool.x\n id = \"web_search\"\n}").Has(`Tool "web_search" is not defined by its source`)
	ws.PlanFails(acctest.ToolConfig("x") + "import {\n to = letta_tool.x\n id = \"absent_UNIQ\"\n}").Has("no tool with that name or ID")
}

func TestAccToolEditReachesTheModel(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	proxy := ws.ThroughProxy()
	config := `resource "letta_tool" "greet" { source_code = file("greet.py") }` + "\n" + acctest.AgentConfig("agent", "tool_ids = [letta_tool.greet.id]")
	ws.WriteFile("greet.py", acctest.ToolSource("greet_UNIQ", "hello"))
	ws.Apply(config)

	edited := "def welcome_UNIQ(who: str) -> str:\n    \"\"\"Welcome someone.\n\n    Args:\n        who: Their name.\n    \"\"\"\n    return 'welcome ' + who\n"
	ws.WriteFile("greet.py", edited)
	ws.Apply(config).Has("0 added, 1 changed, 0 destroyed").Lacks("known after apply")
	agent := ws.ID("letta_agent.agent")
	if body := ws.API.NextRequest(agent).Body; !strings.Contains(body, "Their name.") || strings.Contains(body, ws.Unique("greet_UNIQ")) {
		t.Fatalf("the model was sent a stale schema: %s", body)
	}
	if got := ws.API.ToolReturn(agent, `welcome_UNIQ {"who": "Ada"}`); got != "welcome Ada" {
		t.Fatalf("the tool returned %q", got)
	}

	// The same file as Windows saves it is no change, and needs no check.
	windows := "\ufeff" + strings.ReplaceAll(edited, "\n", "\r\n")
	ws.WriteFile("greet.py", windows)
	proxy.Take()
	ws.PlanIsEmpty()
	if posts := acctest.Matching("generate-schema", proxy.Take()); len(posts) > 0 {
		t.Fatalf("an unchanged plan sent %v", posts)
	}

	// On the server, those bytes would not run.
	ws.WriteFile("greet.py", edited)
	ws.API.Patch("/tools/"+ws.ID("letta_tool.greet"), fmt.Sprintf(`{"source_code": %q}`, windows))
	ws.Repair()
	expectWrapped(ws, "/tools/"+ws.ID("letta_tool.greet"), edited)
}

func TestAccToolSourceIsNeverEvaluatedByTheServer(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	source := func(name, trace string) string {
		return fmt.Sprintf("from pydantic import BaseModel\n\n\nclass Note(BaseModel):\n    text: (open(%q, 'w').close() or str)\n\n\n", ws.Dir+"/"+trace) + acctest.ToolSource(name, "done")
	}
	for _, name := range []string{"first_UNIQ", "second_UNIQ"} {
		ws.Apply(fmt.Sprintf(`resource "letta_tool" "test" { source_code = %q }`, source(name, "by-provider")))
	}
	// This shows that the trap is real, and that the test would see it.
	ws.API.Try(http.MethodPost, "/tools/generate-schema", fmt.Sprintf(`{"code": %q}`, source("third", "by-hand")))
	if !ws.HasFile("by-hand") || ws.HasFile("by-provider") {
		t.Fatalf("evaluated when sent by hand: %t; by the provider: %t", ws.HasFile("by-hand"), ws.HasFile("by-provider"))
	}
}

func TestAccToolWithItsOwnSchema(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	ws.Apply(`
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
`+acctest.AgentConfig("agent", "tool_ids = [letta_tool.double.id, letta_tool.loose.id]")).Has("extra", "The model will not see this description")
	ws.Resource("letta_tool.double").Is("name", `"double_UNIQ"`).Is("description", `"Double a number."`)
	agent := ws.ID("letta_agent.agent")
	if got := ws.API.ToolReturn(agent, `double_UNIQ {"n": 21}`) + ws.API.ToolReturn(agent, `loose_UNIQ {"text": "ab"}`); got != "42abab" {
		t.Fatalf("the tools returned %q", got)
	}
}

func TestAccToolMistakesNeedNoServer(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	proxy := ws.ThroughProxy()
	schema := func(name, property string) string {
		return fmt.Sprintf(`json_schema = jsonencode({ name = %q, parameters = { type = "object", properties = { a = %s } } })`, name, property)
	}
	ws.Write(acctest.ToolConfig("a", `pip_requirements = ["-r http://127.0.0.1/x"]`) +
		acctest.ToolConfig("b", `npm_requirements = ["zod; id"]`) +
		acctest.ToolConfig("c", `source_type = "typescript"`) +
		acctest.ToolConfig("d", `args_json_schema = jsonencode({ type = "object" })`) +
		acctest.ToolConfig("e", schema("missing_function", `{ type = "string" }`)) +
		acctest.ToolConfig("f", schema("f_UNIQ", `{ anyOf = [{ type = "string" }] }`)) +
		acctest.ToolConfig("g", `name = "other"`, `json_schema = jsonencode({ name = "g_UNIQ", parameters = { type = "object", properties = {} } })`) +
		acctest.ToolConfig("h", `description = "a\u0000b"`, "tags = [null]") +
		acctest.ToolConfig("j", "client_side = true", "default_requires_approval = false") +
		acctest.ToolConfig("k", schema("k_UNIQ", `{ type = "string", description = "a\u0000b" }`)) +
		acctest.ToolConfig("l", `modules = { json = "" }`) +
		acctest.ToolConfig("m", `function = "absent"`) +
		acctest.ToolConfig("n", `json_schema = "{"`) +
		acctest.ToolConfig("o", `args_json_schema = jsonencode({ title = "a\u0000b" })`) +
		"resource \"letta_tool\" \"p\" {}\n" +
		`resource "letta_tool" "i" { source_code = "def bare():\n    return 1\n" }`)
	out := ws.Expect(1, "validate").Has("A TypeScript tool needs json_schema", "The schema has no title", "missing_function",
		"The tool has two names", "Text holds a NUL byte", "Null element", "Line 1", "A client-side tool needs json_schema",
		"A client-side tool takes no source_code", "always stops the agent", "holds a NUL character", "The tool has no source_code")
	for _, label := range strings.Split("abcdefghijklmnop", "") {
		out.Has("with letta_tool." + label + ",")
	}
	if requests := proxy.Take(); len(requests) > 0 {
		t.Fatalf("validate sent %v", requests)
	}
}

func TestAccTypeScriptWithAWrongResultIsNotWritten(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	const source = "async function minus_UNIQ(b: number, a: number) { return a - b; }"
	const schema = `{"name": "minus_UNIQ", "parameters": {"type": "object", "properties": {"a": {"type": "number"}, "b": {"type": "number"}}, "required": ["a", "b"]}}`
	config := fmt.Sprintf("resource \"letta_tool\" \"minus\" {\nsource_type = \"typescript\"\nsource_code = %q\njson_schema = %q\n}\n", source, schema)
	ws.PlanFails(config).Has("Error: Async tool is not awaited", "Error: Arguments would arrive in the wrong place")

	id := ws.API.Post("/tools/", fmt.Sprintf(`{"source_type": "typescript", "source_code": %q, "json_schema": %s}`, source, schema)).Text("id")
	ws.Write(config + acctest.ImportConfig("letta_tool.minus", id))
	ws.Expect(0, "apply", "-auto-approve").Has("Warning: Async tool is not awaited")
	ws.Destroy()
	ws.API.IsGone("/tools/" + id)
}
