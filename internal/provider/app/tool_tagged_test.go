package app_test

import (
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-letta/internal/acctest"
	"terraform-provider-letta/internal/devserver/socketproxy"
)

// signUp makes an agent as an application does. The fields are JSON without the braces.
func signUp(app *acctest.AppAPI, fields string) string {
	app.T.Helper()
	return app.Send("agent_create", `"body": {"model": "openai/gpt-4o-mini", %s}`, fields).Text("agent.id")
}

func taggedToolConfig(label, tags, source string, arguments ...string) string {
	return fmt.Sprintf("resource \"letta_app_tool\" %q {\nmatch_tags = %s\nsource_code = %q\n%s\n}\n", label, tags, source, strings.Join(arguments, "\n"))
}

func TestAccAppToolByTags(t *testing.T) {
	t.Parallel()
	ws := acctest.NewBareWorkspace(t)
	app := ws.UsePrivateAppServer().DenyHostTools()
	// The denial's hook runs from the next start on.
	if err := app.Server.Restart(t.Context()); err != nil {
		t.Fatal(err)
	}
	proxy := ws.ThroughSocketProxy(app)
	ann, outsider := signUp(app, `"name": "ann", "tags": ["customer", "a,b/c"]`), signUp(app, `"name": "outsider", "tags": ["a,b/c"]`)
	app.Send("secret_apply", `"agent_id": %q, "set": {"TOKEN": "only-anns"}, "unset": []`, ann)
	const address, id = "letta_app_tool.all", "tags:customer/search"
	all := func(result string) string {
		return taggedToolConfig("all", `["customer"]`, acctest.PythonReturning("search", result), `secrets = ["TOKEN"]`)
	}
	refund := taggedToolConfig("refund", `["customer"]`, acctest.PythonReturning("refund", `open("`+ws.Dir+`/refunded", "w")`), "requires_approval = true")

	ws.Apply(all(`os.environ["TOKEN"][::-1]`) + refund + `data "letta_app_agents" "customers" { tags = ["customer"] }
		output "customers" { value = [for agent in data.letta_app_agents.customers.agents : agent.name if contains(data.letta_app_agents.customers.ids, agent.id)] }`).
		Has(`customers = [ "ann", ]`)
	expectResult(t, app.Call(ann, "search", ""), "snna-ylno")
	if result := app.Call(outsider, "search", "{}, offered or not"); strings.Contains(result, "secret") || toolOffered(app.DefaultConversation(outsider), "search") != nil {
		t.Fatalf("an agent without the tag has the tool, and got %q", result)
	}
	bob := signUp(app, `"name": "bob", "tags": ["customer"]`)
	if first := app.EmptyConversation(bob); toolOffered(first, "refund") == nil {
		t.Fatal("a sign-up lacks the tool in its first turn")
	}
	socket, closeSocket := app.Open()
	scope := fmt.Sprintf(`"agent_id": %q, "conversation_id": "default"`, bob)
	socket.Exchange("runtime_start", scope, "runtime_start_response")
	asked := socket.Exchange("input", `"runtime": {`+scope+`}, "payload": {"kind": "create_message", "messages": [{"role": "user", "content": "call refund", "client_message_id": "1"}]}`, "control_request")
	if closeSocket(); asked.Text("request.tool_name") != "refund" || ws.HasFile("refunded") {
		t.Fatalf("the tool did not wait for its approval: %v", asked.Value)
	}

	// An edit, and a second tool of that name for fewer agents, reload nothing.
	narrow := taggedToolConfig("narrow", `["customer", "a,b/c"]`, acctest.PythonReturning("search", `"narrow"`))
	proxy.Take()
	ws.Apply(all(`"edited"`)+narrow).Has("1 added, 1 changed, 1 destroyed", `Agents lose the tool "refund"`)
	if requests := proxy.Take(); len(acctest.Matching("^"+socketproxy.Reload+"$", requests)) > 0 || len(acctest.Matching("^"+socketproxy.Commit+"$", requests)) != 3 {
		t.Fatalf("want one write for each tool, and no reload: %v", requests)
	}
	expectResult(t, app.Call(ann, "search", ""), "narrow")
	if toolOffered(app.DefaultConversation(ann), "refund") != nil {
		t.Fatal("a destroyed tool is still offered")
	}
	ws.PlanFails(all(`"edited"`) + strings.Replace(narrow, "Answers.", "Differs.", 1)).Has(`Two tools with match_tags are called "search"`)

	// The agent loses a tag after it was offered the tool.
	retagged := make(chan error, 1)
	go func() {
		err := app.Server.Model.AwaitThought(t.Context(), "tags")
		app.Try("agent_update", `"agent_id": %q, "body": {"tags": ["git-memory-enabled"]}`, ann)
		retagged <- errors.Join(err, app.Server.Model.EndThought(t.Context(), "tags"))
	}()
	expectResult(t, acctest.ToolResult(t, app.EmptyConversation(ann).Say("think about tags, and call search")), "no longer has the tool")
	if err := <-retagged; err != nil {
		t.Fatal(err)
	}

	ws.Expect(0, "state", "rm", address, "letta_app_tool.narrow")
	ws.PlanFails(all("1")).Has("already exists", `id = "`+id+`"`)
	ws.Apply(all(`"edited"`) + narrow + acctest.ImportConfig(address, id) + acctest.ImportConfig("letta_app_tool.narrow", "tags:a%2Cb%2Fc,customer/search")).
		Has("2 imported, 0 added, 0 changed")

	files, _ := filepath.Glob(filepath.Join(app.Server.Home, ".letta", "terraform", "tools", "search.*.json"))
	if err := errors.Join(os.WriteFile(files[0], []byte("{"), 0o600), os.Remove(files[1]), app.Server.Restart(t.Context())); err != nil {
		t.Fatal(err)
	}
	ws.Write(all(`"edited"`) + narrow)
	ws.Repair().Has("mod_outdated = true -> false", "1 added, 1 changed")

	// A release that kept its agents elsewhere would leave members without the tool.
	record := filepath.Join(app.Server.Home, ".letta", "lc-local-backend", "agents", base64.RawURLEncoding.EncodeToString([]byte(bob))+".json")
	if err := os.Rename(record, record+".moved"); err != nil {
		t.Fatal(err)
	}
	ws.Expect(1, "apply", "-auto-approve").Has("does not find the tags of 1 of them", bob)
}
