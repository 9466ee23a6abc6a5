package acctest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"terraform-provider-letta/internal/devserver"
)

// NewProbeTool makes a tool that behaves as its argument says.
func (a *LettaAPI) NewProbeTool(name string, fields ...string) string {
	a.T.Helper()
	source := fmt.Sprintf(`import os

def %s(mode: str = "plain") -> str:
    """Behave as told.

    Args:
        mode: How.
    """
    if mode == "raise":
        raise ValueError("refused " + os.environ.get("TOKEN", "without a token"))
    if mode == "unruly":
        return "\x1b[2J\x07start\r\n::warning::forged\u202e\n" + "x" * 20000 + "end"
    if mode == "object":
        return {"count": 3}
    return "token is " + os.environ.get("TOKEN", "unset")
`, name)
	return a.Post("/tools/", `{`+strings.Join(append([]string{fmt.Sprintf(`"source_code": %q`, source)}, fields...), ", ")+`}`).Text("id")
}

// SandboxThatRan gives the last sandbox whose code holds the text.
func (w *Workspace) SandboxThatRan(text string) devserver.Sandbox {
	w.T.Helper()
	sandboxes, err := w.API.Server.E2B.Sandboxes(w.T.Context())
	for _, sandbox := range slices.Backward(sandboxes) {
		if strings.Contains(sandbox.Code, w.Unique(text)) {
			return sandbox
		}
	}
	w.T.Fatalf("no sandbox ran %s: %v", text, err)
	return devserver.Sandbox{}
}

// ToolNamed finds a tool of any type.
func (a *LettaAPI) ToolNamed(name string) Document {
	a.T.Helper()
	return a.Get("/tools/?after=tool-00000000-0000-4000-8000-000000000000&name="+name).Where("", "name", name)
}

// SendToModal marks a tool as the server does for a client that asks for Modal's sandbox.
func (a *LettaAPI) SendToModal(id string) {
	a.T.Helper()
	request, _ := http.NewRequestWithContext(a.T.Context(), http.MethodPatch, a.Server.URL+"/v1/tools/"+id, strings.NewReader("{}"))
	request.Header = http.Header{"Authorization": {"Bearer " + a.Server.Password}, "Content-Type": {"application/json"}, "X-Experimental-Modal-Sandbox": {"true"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		a.T.Fatal(err)
	}
	response.Body.Close()
	a.Get("/tools/"+id).Is("metadata_.sandbox", `"modal"`)
}
