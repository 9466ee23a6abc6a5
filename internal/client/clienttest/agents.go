package clienttest

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// Agent is an agent as it is stored.
type Agent struct {
	ID              string                     `json:"id"`
	Name            string                     `json:"name"`
	Description     string                     `json:"description"`
	System          string                     `json:"system"`
	Type            string                     `json:"agent_type"`
	Timezone        string                     `json:"timezone"`
	Tags            []string                   `json:"tags"`
	Metadata        map[string]json.RawMessage `json:"metadata"`
	Rules           []Rule                     `json:"tool_rules"`
	EnableSleeptime bool                       `json:"enable_sleeptime"`
	Group           *Group                     `json:"managed_group"`

	BlockIDs, ToolIDs, FolderIDs []string `json:"-"`
	// ConversationID is that of the one conversation that each agent has.
	ConversationID string `json:"-"`
}

// Rule is a tool rule.
type Rule struct {
	Type     string `json:"type"`
	ToolName string `json:"tool_name"`
	Note     string `json:"prompt_template,omitempty"`
}

// Group links an agent and its sleeptime companion.
type Group struct {
	ID       string   `json:"id"`
	Type     string   `json:"manager_type"`
	AgentIDs []string `json:"agent_ids"`
}

type shownAgent struct {
	*Agent
	Blocks  []*Block `json:"blocks"`
	Tools   []Tool   `json:"tools"`
	Folders []Folder `json:"sources"`
}

type reference struct {
	ID string `json:"id"`
}

// AddAgent stores an agent with one conversation, and with a companion if it has sleeptime.
func (s *Server) AddAgent(agent Agent) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.addAgent(&agent)
}

// Retag replaces an agent's tags.
func (s *Server) Retag(id string, tags ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.agents[id].Tags = tags
}

func (s *Server) addAgent(agent *Agent) string {
	agent.ID, agent.ConversationID = s.newID("agent"), s.newID("conv")
	s.agents[agent.ID] = agent
	s.prompts[agent.ID], s.prompts[agent.ConversationID] = s.compile(agent), s.compile(agent)
	s.giveCompanion(agent)
	return agent.ID
}

func (s *Server) giveCompanion(agent *Agent) {
	if agent.EnableSleeptime && agent.Group == nil {
		companion := s.addAgent(&Agent{Type: "sleeptime_agent", BlockIDs: slices.Clone(agent.BlockIDs)})
		agent.Group = &Group{ID: s.newID("group"), Type: "sleeptime", AgentIDs: []string{companion}}
	}
}

// Agent gives a stored agent. It is empty for one that is gone.
func (s *Server) Agent(id string) Agent {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.agents[id] == nil {
		return Agent{}
	}
	return *s.agents[id]
}

// Prompts gives what the model would be sent for the agent, and for its conversation.
func (s *Server) Prompts(agentID string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return []string{s.prompts[agentID], s.prompts[s.agents[agentID].ConversationID]}
}

// compile gives the system text, each block as LABEL=TEXT and each folder's name, joined by spaces.
func (s *Server) compile(agent *Agent) string {
	parts, shown := []string{agent.System}, s.show(agent)
	for _, block := range shown.Blocks {
		parts = append(parts, block.Label+"="+block.Value)
	}
	for _, folder := range shown.Folders {
		parts = append(parts, folder.Name)
	}
	return strings.Join(parts, " ")
}

func (s *Server) show(agent *Agent) shownAgent {
	return shownAgent{agent, lookUp(s.blocks, agent.BlockIDs), lookUp(s.tools, agent.ToolIDs), lookUp(s.folders, agent.FolderIDs)}
}

func lookUp[T any](objects map[string]T, ids []string) []T {
	found := []T{}
	for _, id := range ids {
		if object, ok := objects[id]; ok {
			found = append(found, object)
		}
	}
	return found
}

func inOrder[T any](objects map[string]T) []T {
	return lookUp(objects, slices.Sorted(maps.Keys(objects)))
}

// routeAgent is route for a path below one agent.
func (s *Server) routeAgent(method, path string, handle func(r *http.Request, agent *Agent) any) {
	s.route(method+" /v1/agents/{agent}"+path, func(r *http.Request) any {
		if agent := s.agents[r.PathValue("agent")]; agent != nil {
			return handle(r, agent)
		}
		return notFound(r.PathValue("agent"))
	})
}

func (s *Server) routeAgents() {
	s.route("GET /v1/agents/{$}", func(r *http.Request) any {
		listed := []shownAgent{}
		for _, agent := range inOrder(s.agents) {
			if !slices.ContainsFunc(r.URL.Query()["tags"], func(tag string) bool { return !slices.Contains(agent.Tags, tag) }) {
				listed = append(listed, s.show(agent))
			}
		}
		return listed
	})
	s.routeAgent("GET", "", func(_ *http.Request, agent *Agent) any { return s.show(agent) })
	s.routeAgent("PATCH", "", func(r *http.Request, agent *Agent) any {
		// Letta replaces these whole.
		metadata, rules := agent.Metadata, agent.Rules
		agent.Metadata, agent.Rules, agent.Tags = nil, nil, slices.Clone(agent.Tags)
		if s.decode(r, agent); agent.Metadata == nil {
			agent.Metadata = metadata
		}
		if agent.Rules == nil {
			agent.Rules = rules
		}
		s.giveCompanion(agent)
		return s.show(agent)
	})
	s.routeAgent("DELETE", "", func(_ *http.Request, agent *Agent) any {
		delete(s.agents, agent.ID)
		for _, other := range s.agents {
			if other.Group != nil && slices.Contains(other.Group.AgentIDs, agent.ID) {
				other.Group = nil
			}
		}
		return nil
	})
	s.routeAgent("POST", "/recompile", func(_ *http.Request, agent *Agent) any {
		s.prompts[agent.ID] = s.compile(agent)
		return nil
	})
	s.route("GET /v1/conversations/{$}", func(r *http.Request) any {
		if agent := s.agents[r.FormValue("agent_id")]; agent != nil {
			return []reference{{agent.ConversationID}}
		}
		return []reference{}
	})
	s.route("POST /v1/conversations/{id}/recompile", func(r *http.Request) any {
		for _, agent := range s.agents {
			if agent.ConversationID == r.PathValue("id") {
				s.prompts[agent.ConversationID] = s.compile(agent)
				return nil
			}
		}
		return notFound(r.PathValue("id"))
	})
}
