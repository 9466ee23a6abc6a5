package provider

import (
	"slices"
	"strings"
	"testing"

	"terraform-provider-letta/internal/devserver"
)

func TestAccQuickstart(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	ws.copyExample("quickstart")
	ws.writeFile("inspect_sandbox.py", strings.Replace(ws.readFile("inspect_sandbox.py"), "def inspect_sandbox", "def inspect_UNIQ", 1))
	ws.env = append(ws.env, "E2B_SANDBOX_TEMPLATE_ID="+devserver.TemplateID)

	ws.repair().has(`name = "inspect_UNIQ"`, "List the working folder", "3 added")
	agent, tool := ws.id("letta_agent.assistant"), ws.id("letta_tool.inspect_sandbox")
	if got := ws.api.toolReturn(agent, "inspect_UNIQ"); !strings.Contains(got, " holds ") {
		t.Fatalf("the tool returned %q", got)
	}
	if sandbox := ws.sandboxThatRan("inspect_UNIQ"); sandbox.Template != devserver.TemplateName || sandbox.Ended.IsZero() {
		t.Fatalf("the sandbox has the template %q, and ended at %v", sandbox.Template, sandbox.Ended)
	}

	ws.api.patch("/agents/"+agent+"/tools/detach/"+tool, "")
	ws.repair().has("letta_agent_tool_attachment.inspect_sandbox will be created", "1 added, 0 changed")
	ws.api.agent(agent).where("tools", "id", tool).is("name", `"inspect_UNIQ"`)

	ws.destroy()
	ws.api.isGone("/agents/" + agent)
	ws.api.isGone("/tools/" + tool)
}

// sandboxThatRan gives the latest sandbox whose code has the text.
func (w *workspace) sandboxThatRan(text string) devserver.Sandbox {
	w.t.Helper()
	sandboxes, err := w.api.server.E2B.Sandboxes(w.t.Context())
	for _, sandbox := range slices.Backward(sandboxes) {
		if strings.Contains(sandbox.Code, w.unique(text)) {
			return sandbox
		}
	}
	w.t.Fatalf("no sandbox ran %s: %v", text, err)
	return devserver.Sandbox{}
}
