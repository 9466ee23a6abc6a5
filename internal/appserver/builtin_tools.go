package appserver

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-letta/internal/api"
)

// Letta Code's own tools change with each release. The names here are those of the tested releases. The
// denial does not depend on their being complete: it also asks the server, and its hook stops any other name.

// HarmlessTools are the built-in tools that reach nothing but the agent's own memory, skills and plans.
func HarmlessTools() []string {
	return []string{"AskUserQuestion", "Memory", "Skill", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate", "UpdatePlan", "memory", "memory_apply_patch"}
}

// deniedTools has the other built-in tools, each with the further names that a rule for it covers.
func deniedTools() map[string][]string {
	return map[string][]string{
		"Bash":  {"exec_command", "write_stdin", "shell", "Shell", "shell_command", "ShellCommand", "run_shell_command"},
		"Read":  {"read_file", "ReadFile"},
		"Edit":  {"MultiEdit", "NotebookEdit"},
		"Grep":  {"grep_files", "GrepFiles"},
		"Agent": {"agent", "Dispatch", "dispatch"}, "Handoff": {"handoff", "Task", "task"}, "ListDir": {"list_dir", "LS"},

		"ApplyPatch": nil, "AskUserQuestionAsync": nil, "CodeMode": nil, "CodeModeWait": nil, "EnterWorktree": nil, "ExitWorktree": nil,
		"Glob": nil, "KillBash": nil, "ListAgents": nil, "MessageChannel": nil, "Monitor": nil, "ReadLSP": nil, "SendAgentMessage": nil,
		"SetWorkingDirectory": nil, "TaskStop": nil, "TodoWrite": nil, "ViewImage": nil, "Wake": nil, "WatchPR": nil, "Workflow": nil,
		"Write": nil, "read_artifact_file": nil, "write_artifact_file": nil,
	}
}

// HostRules deny every known built-in tool that is not harmless.
func HostRules() []string {
	return slices.Sorted(maps.Keys(deniedTools()))
}

// ReachesHost reports whether a built-in tool is known to run code on the host, to use its files, or to start an agent that could.
func ReachesHost(name string) bool {
	contained := []string{"AskUserQuestionAsync", "ListAgents", "MessageChannel", "TaskStop", "TodoWrite", "Wake"}
	return slices.Contains(api.Without(HostRules(), contained), name)
}

// withAliases adds the further names of each tool.
func withAliases(names []string) []string {
	all := slices.Clone(names)
	for _, name := range names {
		all = append(all, deniedTools()[name]...)
	}
	return all
}

// BuiltinTools names all of Letta Code's own tools that are known.
func BuiltinTools() []string {
	return append(withAliases(HostRules()), HarmlessTools()...)
}

var rulePattern = regexp.MustCompile(`^([\w-]+)(\(.+\))?$`)

// CheckRule refuses a rule that the server would keep and never match.
func CheckRule(rule string) error {
	match := rulePattern.FindStringSubmatch(rule)
	if match == nil {
		return fmt.Errorf(`%q must be a tool's name, as in "Skill", or have a pattern in brackets after that, as in "Bash(git push:*)"`, rule)
	}
	name, pattern := match[1], match[2]
	builtin := BuiltinTools()
	if i := slices.IndexFunc(builtin, func(other string) bool { return strings.EqualFold(other, name) }); i >= 0 && !slices.Contains(builtin, name) {
		return fmt.Errorf("the server matches a tool's name in its exact case. Write %q", builtin[i]+pattern)
	}
	if start, _, wild := strings.Cut(strings.TrimSuffix(pattern, ":*)"), "*"); wild && slices.Contains(withAliases([]string{"Bash"}), name) {
		if start = strings.TrimRight(start, "( :"); start != "" {
			name += start + ":*)"
		}
		return fmt.Errorf("%q would never match: in a shell's rule, only a final :* is a wildcard. Write %q", rule, name)
	}
	return nil
}

// CheckAllowedTool refuses a name that the denial could not leave alone.
func CheckAllowedTool(name string) error {
	if strings.Contains(name, "(") || !rulePattern.MatchString(name) {
		return fmt.Errorf(`%q must be a tool's name, as in "Wake", with no pattern`, name)
	}
	for tool, aliases := range deniedTools() {
		if slices.Contains(aliases, name) {
			return fmt.Errorf("the server treats %s as %s. Write %[2]q, which covers both", name, tool)
		}
	}
	return CheckRule(name)
}

type toolsetChoice struct {
	Runtime runtimeScope `json:"runtime"`
	Toolset string       `json:"toolset_preference"`
}

var chooseToolset = command[toolsetChoice, none]{name: "update_toolset"}

// scratchTag marks the agent that offeredTools makes, so that the next call removes one that a killed apply has left.
const scratchTag = markerPrefix + "scratch"

// offeredTools asks the server for the tools of all its toolsets. It tells them only for an agent, and
// stores the choice, so this uses a scratch agent. No model is called.
func (c *Client) offeredTools(ctx context.Context) (names []string, err error) {
	id, err := c.findCreatedAgent(ctx, scratchTag)
	if errors.Is(err, api.ErrNotFound) {
		id, err = api.Creation[api.ID]{Key: scratchTag, Find: c.findCreatedAgent, Send: func(ctx context.Context) (api.ID, error) {
			reply, err := createAgent.call(ctx, c, agentWrite{Body: agentBody{Name: "Terraform's scratch agent", Tags: []string{scratchTag}}})
			return api.ID(reply.Agent.ID), err
		}}.Run(ctx, c.retrier)
	}
	if err != nil {
		return nil, errors.New("ask the server for its tools: " + err.Error())
	}
	defer func() { err = errors.Join(err, c.DeleteAgent(ctx, string(id))) }()

	scope := runtimeScope{string(id), DefaultConversation}
	server, err := c.deviceStatus(ctx, scope)
	if err != nil {
		return nil, err
	}
	for _, toolset := range append(server.Toolsets, struct{ ID string }{"auto"}) {
		if _, err := chooseToolset.call(ctx, c, toolsetChoice{scope, toolset.ID}); err != nil {
			return nil, err
		}
		status, err := c.deviceStatus(ctx, scope)
		if err != nil {
			return nil, err
		}
		names = append(names, api.Without(status.LoadedTools, names)...)
	}
	return names, nil
}
