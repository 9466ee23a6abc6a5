package migrate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-letta/internal/api"
	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/export"
	"terraform-provider-letta/internal/provider/kit"
	"terraform-provider-letta/internal/pytool"
)

// maxToolSeconds is the most that a letta_app_tool takes.
const maxToolSeconds = 300

var (
	usesClient    = regexp.MustCompile(`(^|[^\w.])client\.`)
	definesClient = regexp.MustCompile(`\bclient\s*=[^=]|\b(as|import) client\b`)
)

type toolArguments struct {
	MatchTags        []string          `json:"match_tags,omitempty"`
	Name             string            `json:"name"`
	Description      string            `json:"description,omitempty"`
	SourceCode       string            `json:"source_code"`
	Function         string            `json:"function,omitempty"`
	ArgsClass        string            `json:"args_class,omitempty"`
	Modules          map[string]string `json:"modules,omitempty"`
	PipRequirements  []string          `json:"pip_requirements,omitempty"`
	Secrets          []string          `json:"secrets,omitempty"`
	RequiresApproval bool              `json:"requires_approval,omitempty"`
	Timeout          int64             `json:"timeout,omitempty"`
}

// toolHolder is a named agent, or all the agents that have a fleet's tag.
type toolHolder struct {
	subject, name string
	agents        []*client.Agent
	// One of these two is set.
	agent     *export.Resource
	matchTags []string
}

// addTools gives no agent a tool that it did not have, and asks for approval wherever one of the agents did.
func (t *translator) addTools(ctx context.Context, holder toolHolder) error {
	holders, tools := map[string]int{}, map[string]client.AttachedTool{}
	for _, agent := range holder.agents {
		for _, tool := range agent.Tools {
			if tool.Type.Custom() {
				holders[tool.Name], tools[tool.Name] = holders[tool.Name]+1, tool
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(tools)) {
		if holders[name] < len(holder.agents) {
			t.gap(holder.subject, "The tool %q is left out, since only %d of %d members have it. Give those a tag of their own, and a letta_app_tool with that tag.",
				name, holders[name], len(holder.agents))
			continue
		}
		live, err := t.v1.Tool(ctx, tools[name].ID)
		if err != nil {
			return err
		}
		arguments, gaps, err := translateTool(live, t.sandboxConfig)
		if err != nil {
			t.gap(holder.subject, "The tool %q is left out. %s", name, kit.Sentence(err.Error()))
			continue
		}
		for _, gap := range gaps {
			t.gap(holder.subject, "The tool %q %s", name, gap)
		}
		arguments.MatchTags, arguments.Secrets = holder.matchTags, t.commonSecrets(holder)
		arguments.RequiresApproval = slices.ContainsFunc(holder.agents, func(agent *client.Agent) bool { return agent.NeedsApproval(name) })
		// Each agent has a resource of its own for a tool, and they share its file.
		files := kit.ToolFiles()
		files["source_code"] = "tools/" + slug(name) + ".py"
		resource := t.add(kit.Object{Type: "letta_app_tool", Name: holder.name + "_" + name, Files: files}, arguments)
		if resource.Agent, resource.Subject = holder.agent, holder.subject; holder.agent == nil {
			resource.After = []*kit.Object{&t.denial.Object}
		}
	}
	return nil
}

// commonSecrets gives the keys that a tool can ask for. On V1 it got them all, and here a call fails if one is missing.
func (t *translator) commonSecrets(holder toolHolder) (keys []string) {
	holders := map[string]int{}
	for _, agent := range holder.agents {
		secrets, _ := secretsOf(agent, t.sandbox)
		for key := range secrets {
			holders[key]++
		}
	}
	for _, key := range slices.Sorted(maps.Keys(holders)) {
		if holders[key] == len(holder.agents) {
			keys = append(keys, key)
		} else {
			t.gap(holder.subject, "No tool gets the secret %s, since only %d of %d members have it. Give it to all, and list it in the tools' secrets.",
				key, holders[key], len(holder.agents))
		}
	}
	if holder.agent == nil && len(keys) > 0 {
		t.gap(holder.subject, "Its tools need the secrets %s. migrate copies each member's. A new member must get them from the application, or from the fleet's secrets_wo.",
			strings.Join(keys, ", "))
	}
	return keys
}

// translateTool returns an error for a tool that has no counterpart. Each gap continues a sentence that starts with the tool.
func translateTool(live *client.Tool, sandbox client.SandboxConfig) (arguments toolArguments, gaps []string, err error) {
	source, opts, wrapped := pytool.Unwrap(live.SourceCode)
	if !wrapped || opts.Name != live.Name {
		source, opts = live.SourceCode, pytool.Options{Name: live.Name}
	}
	texts := slices.AppendSeq([]string{source, live.Description}, maps.Values(opts.Modules))
	arguments.PipRequirements = slices.Clone(sandbox.PipRequirements)
	for _, requirement := range live.PipRequirements {
		arguments.PipRequirements = api.MergeSet(nil, []string{pytool.Requirement(requirement).Pip()}, arguments.PipRequirements)
	}
	switch {
	case live.Language() == client.SourceTypeScript:
		return arguments, nil, errors.New("the App Server's tools cannot be TypeScript. Write it in Python, as a letta_app_tool")
	case pytool.IsClientSide(live.Name, live.SourceCode):
		return arguments, nil, errors.New("it runs in your application. Have that register it with each conversation, and add its name to allow in letta_app_permissions")
	case kit.SeemsToHoldCredential(slices.Concat(texts, arguments.PipRequirements)...):
		return arguments, nil, errors.New("it seems to hold a credential. Have it read that from a secret on V1, and export again")
	case !suitsFolder(source) || slices.ContainsFunc(slices.Collect(maps.Values(opts.Modules)), func(module string) bool { return !suitsFolder(module) }):
		return arguments, nil, errors.New(`its code has Unicode that Terraform would compose. Write those characters as escapes, such as \u0301, and export again`)
	}
	derived, err := pytool.Derive(source, opts)
	if description := strings.TrimSpace(live.Description); description != "" && (err != nil || derived.Description != description) {
		opts.Description = description
		derived, err = pytool.Derive(source, opts)
	}
	if problem, ok := errors.AsType[*pytool.Problem](err); ok {
		return arguments, nil, fmt.Errorf("its schema must come from its source. %s: %s", problem.Summary, problem.Detail)
	}
	if slices.Contains(derived.Injected, "agent_state") {
		return arguments, nil, errors.New("the App Server has no agent_state. Have it take agent_id, an argument or a secret instead")
	}
	if !slices.Equal(parametersOf(derived.Schema), parametersOf(live.JSONSchema)) {
		gaps = append(gaps, "has other arguments in its source than in its schema on V1. The source decides now, so check it.")
	}
	if usesClient.MatchString(source) && !definesClient.MatchString(source) {
		gaps = append(gaps, "seems to use V1's `client`, which is None on the App Server. Rewrite that part.")
	}
	if sandbox.Timeout != client.DefaultSandboxTimeout {
		arguments.Timeout = min(sandbox.Timeout, maxToolSeconds)
	}
	arguments.Name, arguments.Description, arguments.SourceCode = live.Name, opts.Description, source
	arguments.Function, arguments.ArgsClass, arguments.Modules = opts.Function, opts.ArgsClass, opts.Modules
	return arguments, gaps, err
}

func parametersOf(schema json.RawMessage) []string {
	var tool struct {
		Parameters struct{ Properties map[string]json.RawMessage }
	}
	_ = json.Unmarshal(schema, &tool)
	return slices.Sorted(maps.Keys(tool.Parameters.Properties))
}
