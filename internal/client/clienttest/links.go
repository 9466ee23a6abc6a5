package clienttest

import (
	"net/http"
	"slices"
)

// Tool is a custom tool.
type Tool struct {
	ID               string `json:"id"`
	Name             string `json:"name"`
	Type             string `json:"tool_type"`
	RequiresApproval bool   `json:"default_requires_approval"`
}

// Folder is a folder with no files.
type Folder struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

const approvalRule = "requires_approval"

// AddTool stores a custom tool.
func (s *Server) AddTool(name string, requiresApproval bool) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := s.newID("tool")
	s.tools[id] = Tool{ID: id, Name: name, Type: "custom", RequiresApproval: requiresApproval}
	return id
}

// AddFolder stores a folder.
func (s *Server) AddFolder(name string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := s.newID("source")
	s.folders[id] = Folder{ID: id, Name: name}
	return id
}

func (a *Agent) setApproval(tool string, required bool) {
	isRule := func(rule Rule) bool { return rule.Type == approvalRule && rule.ToolName == tool }
	if !required {
		a.Rules = slices.DeleteFunc(slices.Clone(a.Rules), isRule)
	} else if !slices.ContainsFunc(a.Rules, isRule) {
		a.Rules = append(a.Rules, Rule{Type: approvalRule, ToolName: tool})
	}
}

func (s *Server) routeLinks() {
	link := func(path string, write func(agent *Agent, id string)) {
		s.routeAgent("PATCH", path+"/{id}", func(r *http.Request, agent *Agent) any {
			write(agent, r.PathValue("id"))
			return nil
		})
	}
	link("/tools/attach", func(agent *Agent, id string) {
		if agent.ToolIDs = append(without(agent.ToolIDs, id), id); s.tools[id].RequiresApproval {
			agent.setApproval(s.tools[id].Name, true)
		}
	})
	link("/tools/detach", func(agent *Agent, id string) { agent.ToolIDs = without(agent.ToolIDs, id) })
	link("/core-memory/blocks/attach", func(agent *Agent, id string) { agent.BlockIDs = append(without(agent.BlockIDs, id), id) })
	link("/core-memory/blocks/detach", func(agent *Agent, id string) { agent.BlockIDs = without(agent.BlockIDs, id) })
	link("/folders/attach", func(agent *Agent, id string) { agent.FolderIDs = append(without(agent.FolderIDs, id), id) })
	link("/folders/detach", func(agent *Agent, id string) {
		agent.FolderIDs = without(agent.FolderIDs, id)
		if block := s.blockByLabel(agent, s.folders[id].Name); block != nil && agent.EnableSleeptime {
			s.deleteBlock(block.ID)
		}
	})
	s.routeAgent("PATCH", "/tools/approval/{name}", func(r *http.Request, agent *Agent) any {
		var body struct {
			Required bool `json:"requires_approval"`
		}
		s.decode(r, &body)
		agent.setApproval(r.PathValue("name"), body.Required)
		return nil
	})
	routeRead(s, "tools", s.tools)
	routeRead(s, "folders", s.folders)
}

func routeRead[T any](s *Server, collection string, objects map[string]T) {
	s.route("GET /v1/"+collection+"/{$}", func(*http.Request) any { return inOrder(objects) })
	s.route("GET /v1/"+collection+"/{id}", func(r *http.Request) any {
		if object, ok := objects[r.PathValue("id")]; ok {
			return object
		}
		return notFound(r.PathValue("id"))
	})
}
