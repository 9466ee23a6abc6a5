package v1

import (
	"context"
	"maps"
	"slices"

	"terraform-provider-letta/internal/api"
	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit"
	"terraform-provider-letta/internal/provider/v1/tool"
)

func (s *stocktaking) addTools(ctx context.Context) error {
	tools, err := byName(s.client.CustomTools(ctx), func(live *client.Tool) string { return live.Name })
	var theirs []string
	for _, live := range tools {
		if !s.wants(live.ID) {
			continue
		}
		// A tool that several members hold is the product's code.
		if s.isTheirs(live.ID) && s.unmanaged[live.ID] == 1 {
			theirs = append(theirs, live.Name)
			continue
		}
		s.use(tool.SandboxConfigID)
		files := kit.ToolFiles()
		if live.Language() == client.SourceTypeScript {
			files["source_code"] = "tools/{name}.ts"
		}
		files["json_schema"], files["args_json_schema"] = "tools/{name}.json", "tools/{name}_args.json"
		derived := []string{"default_requires_approval"}
		// Export tries a plan without each of these, and a plan with another name would claim that name.
		if tool.NameIsImplied(live) {
			derived = append(derived, "name")
		}
		s.Add(&kit.Object{Type: "letta_tool", ImportID: live.ID, Name: live.Name, Files: files, Derived: derived})
	}
	s.leaveOutAll("tools", theirs, theirsReason)
	return err
}

func (s *stocktaking) addMCPServers(ctx context.Context) error {
	servers, err := byName(s.client.MCPServers(ctx), func(server *client.MCPServer) string { return server.Name })
	if err != nil {
		return err
	}
	for _, server := range servers {
		tools, err := s.client.MCPToolIDs(ctx, server.ID)
		switch {
		case err != nil:
			return err
		case !s.wants(slices.Collect(maps.Values(tools))...):
		default:
			s.Add(mcpServerObject(server))
		}
	}
	return nil
}

// addSandbox adds what every tool of the user's own runs with.
func (s *stocktaking) addSandbox(ctx context.Context) error {
	if !s.wants(tool.SandboxConfigID) {
		return nil
	}
	config, err := s.client.SandboxConfig(ctx)
	if err != nil {
		return api.IgnoreNotFound(err)
	}
	if config.Timeout != client.DefaultSandboxTimeout || len(config.PipRequirements) > 0 {
		s.Add(&kit.Object{Type: "letta_sandbox_config", ImportID: tool.SandboxConfigID, Name: tool.SandboxConfigID})
	}
	variables, err := s.client.SandboxVariables(ctx)
	sortByName(variables, func(variable client.SandboxVariable) string { return variable.Key })
	for _, variable := range variables {
		s.Add(&kit.Object{Type: "letta_sandbox_variable", ImportID: variable.Key, Name: variable.Key, Secrets: map[string][]string{"value_wo": nil}})
	}
	return err
}
