package appserver

import (
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-letta/internal/api"
)

// The server has no tool objects. A tool is a mod: the forwarder's code, and then the tool as data.

var (
	//go:embed forwarder/forwarder.js
	forwarderSource string
	//go:embed servermod/e2b.mjs
	e2bSource string
	//go:embed servermod/forward.mjs
	forwardSource string
	// forwarder has each module in place of its import, since a mod is one file.
	forwarder = inlined(forwarderSource, inlined(forwardSource, e2bSource))
	//go:embed forwarder/runner.py
	runner string

	toolName = regexp.MustCompile(`^[\w-]{1,64}$`)
	toolPath = regexp.MustCompile(`^mods/([\w-]{1,64})\.e2b\.js$`)
)

var importLine = regexp.MustCompile(`(?m)^import .*\n`)

// inlined puts a module in place of the one import that a source has.
func inlined(source, module string) string {
	return importLine.ReplaceAllLiteralString(source, module)
}

const definitionStart = "\nconst tool = "

// Tool is a Python function that an agent calls in an E2B sandbox.
type Tool struct {
	Code
	Description      string            `json:"description"`
	PipRequirements  []string          `json:"pipRequirements"`
	Env              map[string]string `json:"env"`
	Secrets          []string          `json:"secrets"`
	RequiresApproval bool              `json:"requiresApproval"`
	// Template is "" for that of the server's environment, or else E2B's stock one.
	Template       string `json:"template"`
	TimeoutSeconds int64  `json:"timeoutSeconds"`
}

// Code is the part of a tool that follows from its source.
type Code struct {
	Name string `json:"name"`
	// Parameters is a JSON schema. As text, it reaches the mod unchanged whatever its keys are.
	Parameters string `json:"parameters"`
	// Source defines a function of that name, which takes the arguments by keyword.
	Source       string `json:"source"`
	TakesAgentID bool   `json:"takesAgentId"`
}

// definition is what the forwarder reads.
type definition struct {
	Tool
	// MatchTags is set for a tool that agents have by their tags.
	MatchTags []string `json:"matchTags,omitempty"`
	Runner    string   `json:"runner"`
	// Proof tells this very text from any other. An agent's own mod offers a command with that ID.
	Proof string `json:"proof"`
}

// StoredTool is a tool as the server has it.
type StoredTool struct {
	// Tool is nil if the mod has been edited beyond recognition.
	*Tool
	// Sound says that the mod is exactly the one for Tool, and is committed and loaded.
	Sound bool
}

// ToolPath is the memory file that holds a tool.
func ToolPath(name string) string { return "mods/" + name + ".e2b.js" }

// ToolOf names the tool that a memory file holds, or is "".
func ToolOf(path string) string {
	if match := toolPath.FindStringSubmatch(path); match != nil {
		return match[1]
	}
	return ""
}

// CheckToolName refuses a name that the server would refuse, or with which a tool would replace one of its own.
func CheckToolName(name string) error {
	switch {
	case !toolName.MatchString(name):
		return fmt.Errorf("%q must have 1 to 64 ASCII letters, digits, hyphens and underscores", name)
	case slices.Contains(BuiltinTools(), name):
		return fmt.Errorf("%q is one of Letta Code's own tools, which this one would replace", name)
	}
	return nil
}

func (t Tool) definition(matchTags []string) definition {
	t.PipRequirements, t.Secrets = append([]string{}, t.PipRequirements...), append([]string{}, t.Secrets...)
	if t.Env == nil {
		t.Env = map[string]string{}
	}
	slices.Sort(t.PipRequirements)
	slices.Sort(t.Secrets)
	d := definition{Tool: t, MatchTags: slices.Sorted(slices.Values(matchTags)), Runner: runner}
	digest := sha256.Sum256(append(encode(d), forwarder...))
	d.Proof = "terraform-" + hex.EncodeToString(digest[:8])
	return d
}

func (t Tool) mod() (text, proof string) {
	d := t.definition(nil)
	data, _ := json.MarshalIndent(d, "", "  ")
	return forwarder + definitionStart + string(data) + ";\n", d.Proof
}

// parseMod is nil for a text that holds no tool of that name.
func parseMod(name, text string) *Tool {
	_, data, _ := strings.Cut(text, definitionStart)
	var t Tool
	if json.NewDecoder(strings.NewReader(data)).Decode(&t) != nil || t.Name != name {
		return nil
	}
	return &t
}

// Tool reads one of an agent's tools.
func (c *Client) Tool(ctx context.Context, agentID, name string) (StoredTool, error) {
	file, err := c.File(ctx, agentID, ToolPath(name))
	if err != nil {
		return StoredTool{}, err
	}
	// The server loads what is on disk.
	stored := StoredTool{Tool: parseMod(name, *file.newest())}
	if stored.Tool == nil {
		return stored, nil
	}
	if text, proof := stored.mod(); !file.Uncommitted() && file.HoldsOnly(text) {
		stored.Sound, err = c.offersCommand(ctx, agentID, proof)
	}
	return stored, err
}

// CheckToolIsFree returns an *api.NameTakenError if the agent has another tool of that name.
func (c *Client) CheckToolIsFree(ctx context.Context, agentID string, tool Tool) error {
	file, err := c.file(ctx, fileKey{agentID, ToolPath(tool.Name)})
	if err != nil {
		return err
	}
	return tool.checkFree(agentID, file)
}

func (t Tool) checkFree(agentID string, file File) error {
	if text, _ := t.mod(); file.HoldsOnly(text) {
		return nil
	}
	return &api.NameTakenError{Noun: "app tool", Name: agentID + "/" + t.Name, ID: ToolPath(t.Name)}
}

// CreateTool succeeds once the server has loaded the tool. A second call finishes one that failed.
func (c *Client) CreateTool(ctx context.Context, agentID string, tool Tool) error {
	return c.putTool(ctx, agentID, tool.Name, func(live File) (Tool, error) { return tool, tool.checkFree(agentID, live) })
}

// UpdateTool succeeds once the server has loaded the tool. It always writes the present forwarder.
func (c *Client) UpdateTool(ctx context.Context, agentID string, change api.Change[Tool]) error {
	return c.putTool(ctx, agentID, change.To.Name, func(file File) (Tool, error) {
		return mergeTool(change, parseMod(change.To.Name, *cmp.Or(file.newest(), new("")))), nil
	})
}

// mergeTool lays a change over the live tool, which is nil if it cannot be read.
func mergeTool(change api.Change[Tool], live *Tool) Tool {
	from, to := change.From, change.To
	if live == nil {
		return to
	}
	return Tool{
		Code:             api.Merge(from.Code, to.Code, live.Code),
		Description:      api.Merge(from.Description, to.Description, live.Description),
		PipRequirements:  api.MergeSet(from.PipRequirements, to.PipRequirements, live.PipRequirements),
		Env:              api.MergeMap(from.Env, to.Env, live.Env),
		Secrets:          api.MergeSet(from.Secrets, to.Secrets, live.Secrets),
		RequiresApproval: api.Merge(from.RequiresApproval, to.RequiresApproval, live.RequiresApproval),
		Template:         api.Merge(from.Template, to.Template, live.Template),
		TimeoutSeconds:   api.Merge(from.TimeoutSeconds, to.TimeoutSeconds, live.TimeoutSeconds),
	}
}

// DeleteTool succeeds once the server has unloaded the tool.
func (c *Client) DeleteTool(ctx context.Context, agentID, name string) error {
	return c.DeleteFile(ctx, agentID, ToolPath(name))
}

func (c *Client) putTool(ctx context.Context, agentID, name string, compose func(live File) (Tool, error)) error {
	var text, proof string
	err := c.putFile(ctx, FileSpec{AgentID: agentID, Path: ToolPath(name)}, func(live File) (string, error) {
		tool, err := compose(live)
		text, proof = tool.mod()
		return text, errors.Join(err, CheckSize(text))
	})
	if err != nil {
		return err
	}
	loaded, err := c.offersCommand(ctx, agentID, proof)
	if err == nil && !loaded {
		return &api.UnconfirmedError{ID: name, Err: fmt.Errorf("the server has not loaded %s, and gives no reason. Check that it runs with mods turned on", ToolPath(name))}
	}
	return err
}
