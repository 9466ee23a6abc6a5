package clienttest

import (
	"net/http"
	"slices"
	"time"
)

// Turn is a turn in flight. It holds the agent and its blocks as they were when it began.
type Turn struct {
	ID        string    `json:"id"`
	AgentID   string    `json:"agent_id"`
	CreatedAt time.Time `json:"created_at"`

	server *Server
	agent  Agent
	blocks []Block
	// steps is the run's last step, or empty. messages is that step's last message.
	steps    []step
	messages []message
}

type step struct {
	ID            string `json:"id"`
	Status        string `json:"status"`
	StopReason    string `json:"stop_reason"`
	TotalTokens   int    `json:"total_tokens"`
	ContextWindow int    `json:"context_window_limit"`
}

type message struct {
	Type string `json:"message_type"`
}

const contextWindow = 1000

// BeginTurn starts a turn that began some time ago.
func (s *Server) BeginTurn(agentID string, ago time.Duration) *Turn {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := &Turn{ID: s.newID("run"), AgentID: agentID, CreatedAt: time.Now().Add(-ago), server: s, agent: *s.agents[agentID]}
	t.steps, t.messages = []step{{ID: t.ID, Status: "pending", ContextWindow: contextWindow}}, []message{{"assistant_message"}}
	for _, block := range lookUp(s.blocks, t.agent.BlockIDs) {
		t.blocks = append(t.blocks, *block)
	}
	s.turns = append(s.turns, t)
	return t
}

// Learn adds to a block as a memory tool does: it writes back every block that differs and that still has its label.
func (t *Turn) Learn(label, text string) {
	s := t.server
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range t.blocks {
		held := &t.blocks[i]
		if held.Label == label {
			held.Value += text
		}
		if s.blockByLabel(s.agents[t.AgentID], held.Label) != nil && s.blocks[held.ID] != nil {
			s.blocks[held.ID].Value = held.Value
			s.blockWritten(held.ID)
		}
	}
}

// Answer ends the step, with a stop reason or none. The run stays active, as that of a conversation's message does.
// With overflow, the step has filled the context, and Compact follows.
func (t *Turn) Answer(stopReason string, overflow bool) {
	t.server.mu.Lock()
	defer t.server.mu.Unlock()
	if t.steps[0].Status, t.steps[0].StopReason = "success", stopReason; overflow {
		t.steps[0].TotalTokens = contextWindow
	}
}

// Compact compiles the conversation's prompt from the agent as the turn holds it, and stores the summary.
func (t *Turn) Compact() {
	t.server.mu.Lock()
	defer t.server.mu.Unlock()
	t.server.prompts[t.agent.ConversationID], t.messages = t.server.compile(&t.agent), []message{{"user_message"}}
}

// Refuse leaves the run active and without a step, as Letta does with a conversation that awaits an approval.
func (t *Turn) Refuse() {
	t.server.mu.Lock()
	defer t.server.mu.Unlock()
	t.steps = []step{}
}

// End closes the run.
func (t *Turn) End() {
	t.server.mu.Lock()
	defer t.server.mu.Unlock()
	t.server.turns = slices.DeleteFunc(t.server.turns, func(other *Turn) bool { return other == t })
}

func (s *Server) routeTurns() {
	s.route("GET /v1/runs/{$}", func(r *http.Request) any {
		turns := slices.DeleteFunc(append([]*Turn{}, s.turns...), func(t *Turn) bool {
			return r.FormValue("agent_id") != "" && t.AgentID != r.FormValue("agent_id")
		})
		slices.SortFunc(turns, func(a, b *Turn) int { return b.CreatedAt.Compare(a.CreatedAt) })
		return turns
	})
	one := func(pattern string, part func(*Turn) any) {
		s.route(pattern, func(r *http.Request) any {
			if i := slices.IndexFunc(s.turns, func(t *Turn) bool { return t.ID == r.PathValue("id") }); i >= 0 {
				return part(s.turns[i])
			}
			return notFound(r.PathValue("id"))
		})
	}
	one("GET /v1/runs/{id}/steps", func(t *Turn) any { return t.steps })
	one("GET /v1/steps/{id}/messages", func(t *Turn) any { return t.messages })
}
