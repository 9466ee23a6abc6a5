package appserver

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"terraform-provider-letta/internal/api"
	"terraform-provider-letta/internal/devserver"
	"terraform-provider-letta/internal/devserver/devtest"
	"terraform-provider-letta/internal/devserver/e2b"
	"terraform-provider-letta/internal/devserver/socketproxy"
)

func pythonTool(name, body string) Tool {
	source := fmt.Sprintf("def %s(**arguments):\n    import hashlib, os, time\n    %s\n", name, body)
	return Tool{Code: Code{Name: name, Parameters: `{"type": "object", "properties": {}}`, Source: source}, Description: "A tool.", TimeoutSeconds: 120}
}

func callTool(t *testing.T, c *Client, agentID, name, arguments string) ToolCall {
	t.Helper()
	turn := must(c.SendMessage(t.Context(), agentID, Message{ConversationID: NewConversation, Text: "call " + name + " " + arguments}))(t)
	if len(turn.Calls) != 1 || turn.StopReason != StopEndTurn {
		t.Fatalf("calling %s gave %+v", name, turn)
	}
	return turn.Calls[0]
}

// sandboxesOf gives the sandboxes of an agent's calls, each with its decoded job after its code.
func sandboxesOf(t *testing.T, server *devserver.AppServer, agentID string) (found []devserver.Sandbox) {
	t.Helper()
	for _, sandbox := range must(server.E2B.Sandboxes(t.Context()))(t) {
		_, encoded, _ := strings.Cut(sandbox.Code, `await answer("`)
		job, _ := base64.StdEncoding.DecodeString(strings.TrimSuffix(encoded, `")`))
		if sandbox.Code += string(job); strings.Contains(sandbox.Code, agentID) {
			found = append(found, sandbox)
		}
	}
	return found
}

func await(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !happened(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%s did not happen", what)
		}
	}
}

func TestEachOutcomeOfAToolReachesTheModel(t *testing.T) {
	t.Parallel()
	server, c := devtest.AppServer(t), directClient(t)
	id := newAgent(t, c)
	const hostile = "it's \"quoted\" `${process.exit(1)}` \\n\n\u2028 é 😀 </script> $& */"
	check(t, errors.Join(c.CreateSecret(t.Context(), id, "MINE", hostile), c.CreateSecret(t.Context(), id, "OTHER", "not for this tool")))
	digest, quoted := fmt.Sprintf("%x", sha256.Sum256([]byte(hostile))), string(encode(hostile))
	literal := `"it's \"quoted\" ` + "`${process.exit(1)}`" + ` \\n\n` + "\u2028" + ` é 😀 </script> $& */"`

	cases := []struct {
		name, body string
		change     func(*Tool)
		succeeds   bool
		want       string
	}{
		{"intact", `return " ".join(hashlib.sha256(text.encode()).hexdigest() for text in (` + literal + `, arguments["text"], os.environ["MINE"]))`,
			func(t *Tool) { t.Secrets = []string{"MINE"} }, true, digest + " " + digest + " " + digest},
		{"confined", `return [os.environ.get(name) for name in ("OTHER", "E2B_API_KEY", "E2B_TEMPLATE_ID")], arguments["agent_id"]`,
			func(t *Tool) {
				t.Template, t.TakesAgentID, t.PipRequirements = e2b.TemplateName, true, []string{"a>=1,<2"}
			},
			true, fmt.Sprintf(`[[null,null,%q],%q]`, e2b.TemplateID, id)},
		{"leaks", `raise KeyError(os.environ["MINE"])`, func(t *Tool) { t.Secrets = []string{"MINE"} }, false, "KeyError: 'MINE=<REDACTED>'"},
		{"leaks_in_a_url", `import urllib.parse as u; raise OSError(u.quote(os.environ["MINE"]) + "&" + u.quote_plus(os.environ["MINE"]))`,
			func(t *Tool) { t.Secrets = []string{"MINE"} }, false, "OSError: MINE=<REDACTED>&MINE=<REDACTED>"},
		{"has_env", `return os.environ["RETRIES"] + " 13.5 " + hashlib.sha256(os.environ["TEXT"].encode()).hexdigest()`,
			func(t *Tool) { t.Env = map[string]string{"RETRIES": "3", "TEXT": hostile} }, true, "3 13.5 " + digest},
		{"exits", "raise SystemExit(3)", nil, false, "SystemExit: 3"},
		{"slow", "time.sleep(600)", func(t *Tool) { t.TimeoutSeconds = 1 }, false, "did not finish within 1 seconds"},
		{"floods", `print("x" * 20_000_000)`, nil, false, "its output is larger than"},
		{"no_secret", "return 1", func(t *Tool) { t.Secrets = []string{"ABSENT"} }, false, "the agent has no secret ABSENT"},
		{"no_package", "return 1", func(t *Tool) { t.PipRequirements = []string{"no-such-package"} }, false, "pip could not install no-such-package"},
		{"no_template", "return 1", func(t *Tool) { t.Template = "absent" }, false, "no sandbox from the template absent: HTTP 404"},
		{"no_interpreter", "return 1", func(t *Tool) { t.Template = e2b.BareTemplate }, false, "code interpreter gave no result: HTTP 502"},
	}
	var creates errgroup.Group
	for _, tt := range cases {
		tool := pythonTool(tt.name, tt.body)
		if tt.change != nil {
			tt.change(&tool)
		}
		creates.Go(func() error { return c.CreateTool(t.Context(), id, tool) })
	}
	check(t, creates.Wait())
	for _, tt := range cases {
		if got := callTool(t, c, id, tt.name, `{"text": `+quoted+`, "agent_id": "forged"}`); got.Succeeded != tt.succeeds || !strings.Contains(got.Return, tt.want) {
			t.Errorf("%s gave %+v, want %q", tt.name, got, tt.want)
		}
	}

	sandboxes := sandboxesOf(t, server, id)
	if sandboxes[0].Template != e2b.StockTemplate || !strings.Contains(fmt.Sprint(sandboxes[1].Commands), "a>=1,<2") {
		t.Errorf("the first sandbox is from %s, and the second ran %v", sandboxes[0].Template, sandboxes[1].Commands)
	}
	for _, sandbox := range sandboxes {
		if sandbox.Ended.IsZero() || !sandbox.Private || strings.Contains(fmt.Sprint(sandbox.Code, sandbox.Env), "e2b_") || strings.Contains(sandbox.Code, "not for this tool") {
			t.Errorf("a sandbox is left running, is public, or was given too much: %+v", sandbox)
		}
	}
}

// The server moves a call to the background after 10 seconds, so this one must really take longer.
func TestASlowToolAnswersInItsOwnTurn(t *testing.T) {
	t.Parallel()
	c := directClient(t)
	id := newAgent(t, c)
	check(t, c.CreateTool(t.Context(), id, pythonTool("slow", "time.sleep(13); return 'finished'")))
	if got := callTool(t, c, id, "slow", ""); got != (ToolCall{"slow", "finished", true}) {
		t.Fatalf("the call gave %+v", got)
	}
}

func testWithoutAKeyAToolRunsNowhere(t *testing.T, server *devserver.AppServer) {
	c, marker := clientFor(t, server.URL, server.Token), filepath.Join(t.TempDir(), "ran")
	id := newAgent(t, c)
	check(t, c.CreateTool(t.Context(), id, pythonTool("touch", fmt.Sprintf("open(%q, 'w')", marker))))
	got := callTool(t, c, id, "touch", "")
	if _, err := os.Stat(marker); err == nil || got.Succeeded || !strings.Contains(got.Return, "the server has no E2B_API_KEY") {
		t.Fatalf("the call gave %+v, and its file %v", got, err)
	}
	if failure, ok := errors.AsType[*SandboxError](c.CheckTemplate(t.Context(), "")); !ok || !failure.Lasting {
		t.Fatalf("the check of the template gave %+v", failure)
	}
}

// waitingTool returns once its file exists.
func waitingTool(file string) Tool {
	return pythonTool("waits", fmt.Sprintf("while not os.path.exists(%q): time.sleep(0.05)\n    return 'finished'", file))
}

func TestOnlyAnAbortCutsACallShort(t *testing.T) {
	t.Parallel()
	server, c, release := devtest.AppServer(t), directClient(t), filepath.Join(t.TempDir(), "release")
	id := newAgent(t, c)
	check(t, c.CreateTool(t.Context(), id, waitingTool(release)))
	during := func(calls int, act func()) (turn Turn) {
		var sending errgroup.Group
		sending.Go(func() (err error) {
			turn, err = c.SendMessage(t.Context(), id, Message{ConversationID: DefaultConversation, Text: "call waits"})
			return err
		})
		await(t, "the call", func() bool { return len(sandboxesOf(t, server, id)) == calls })
		act()
		check(t, sending.Wait())
		return turn
	}

	turn := during(1, func() {
		must(abortMessage.call(t.Context(), c, abortRequest{runtimeScope{id, DefaultConversation}}))(t)
	})
	await(t, "the end of the sandbox", func() bool { return !sandboxesOf(t, server, id)[0].Ended.IsZero() })
	if turn.StopReason != "cancelled" {
		t.Fatalf("the aborted turn is %+v", turn)
	}
	turn = during(2, func() {
		check(t, directClient(t).CreateTool(t.Context(), id, pythonTool("another", "return 1")))
		check(t, os.WriteFile(release, nil, 0o600))
	})
	if !slices.Contains(turn.Calls, ToolCall{"waits", "finished", true}) {
		t.Fatalf("with a reload, the turn is %+v", turn)
	}
}

func testAModThatDoesNotLoadIsTakenBack(t *testing.T, server *devserver.AppServer) {
	c, ctx := clientFor(t, server.URL, server.Token), t.Context()
	id := newAgent(t, c)
	offering := func(name string) string {
		return fmt.Sprintf(`export default (letta) => { letta.tools.register({ name: %q, description: "d", run: () => "from the mod" }); };`, name)
	}
	check(t, c.CreateFile(ctx, FileSpec{AgentID: id, Path: "mods/m.js", Text: offering("taken")}))
	for text, reason := range map[string]string{
		"export default (":    "Unexpected end of input",
		"export const x = 1;": "must export a default function",
		`export default () => { throw new Error("no!"); }`: "no!",
	} {
		err := c.UpdateFile(ctx, FileSpec{AgentID: id, Path: "mods/m.js", Text: text}, unguarded)
		if !errors.As(err, new(*ModError)) || !strings.Contains(err.Error(), reason) {
			t.Errorf("%s gave %v", text, err)
		}
	}
	// Mods load in the order of their names, and the later of two fails.
	for _, err := range []error{c.CreateFile(ctx, FileSpec{AgentID: id, Path: "mods/a.js", Text: offering("taken")}), c.CreateTool(ctx, id, pythonTool("taken", "return 1"))} {
		if !errors.As(err, new(*ModError)) || !strings.Contains(err.Error(), "already registered") {
			t.Errorf("a second tool of one name gave %v", err)
		}
	}
	if contents := must(c.Contents(ctx, id))(t); !slices.Equal(api.Without(contents.Files, []string{indexFile}), []string{"mods/m.js"}) || contents.Tools != nil {
		t.Errorf("the memory holds %+v", contents)
	}
	if got := callTool(t, c, id, "taken", ""); got.Return != "from the mod" {
		t.Errorf("the first mod's tool gave %+v", got)
	}
}

func testAnotherAgentsReportHidesNoError(t *testing.T, server *devserver.AppServer) {
	direct, ctx := clientFor(t, server.URL, server.Token), t.Context()
	mine, other := newAgent(t, direct), newAgent(t, direct)
	c, proxy := proxiedClientFor(t, server)
	overwritten := false
	proxy.Spoil(func(requestType string) socketproxy.Fault {
		if requestType == readHostFile.name && !overwritten {
			overwritten = direct.CreateTool(ctx, other, pythonTool("sound", "return 1")) == nil
		}
		return socketproxy.None
	})
	if err := c.CreateFile(ctx, FileSpec{AgentID: mine, Path: "mods/m.js", Text: "export default ("}); !errors.As(err, new(*ModError)) || !overwritten {
		t.Fatalf("got %v, with the report overwritten: %t", err, overwritten)
	}
}

func TestAToolUpdateKeepsWhatOthersChanged(t *testing.T) {
	t.Parallel()
	c, ctx := directClient(t), t.Context()
	id, planned := newAgent(t, c), pythonTool("tool", "return 1")
	check(t, c.CreateTool(ctx, id, planned))
	theirs, ours := planned, planned
	theirs.RequiresApproval, theirs.Secrets, ours.TimeoutSeconds, ours.Secrets = true, []string{"THEIRS"}, 5, []string{"OURS"}
	check(t, directClient(t).UpdateTool(ctx, id, api.Change[Tool]{From: planned, To: theirs}))
	check(t, c.UpdateTool(ctx, id, api.Change[Tool]{From: planned, To: ours}))
	got := must(directClient(t).Tool(ctx, id, "tool"))(t)
	if !got.Sound || !got.RequiresApproval || got.TimeoutSeconds != 5 || !slices.Equal(got.Secrets, []string{"OURS", "THEIRS"}) {
		t.Fatalf("the tool is %+v, sound: %t", got.Tool, got.Sound)
	}
}

func TestAModHoldsItsToolAsData(t *testing.T) {
	tool := pythonTool("t", "return '"+definitionStart+"{}\u2028"+rand.Text()+"'")
	text, proof := tool.mod()
	data, found := strings.CutPrefix(text, forwarder+definitionStart)
	if !found || !json.Valid([]byte(strings.TrimSuffix(data, ";\n"))) || parseMod("t", text).Code != tool.Code {
		t.Fatalf("the mod is:\n%s", text)
	}
	if tool.RequiresApproval = true; parseMod("other", text) != nil || parseMod("t", "export default 1") != nil {
		t.Fatal("a text that is not this tool's was read")
	}
	if _, changed := tool.mod(); changed == proof {
		t.Fatal("another tool has the same proof")
	}
}
