package clienttest

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
)

// Block is a block as it is stored.
type Block struct {
	ID          string                     `json:"id"`
	Label       string                     `json:"label"`
	Value       string                     `json:"value"`
	Description string                     `json:"description"`
	Limit       int64                      `json:"limit"`
	ReadOnly    bool                       `json:"read_only"`
	Hidden      bool                       `json:"hidden"`
	Metadata    map[string]json.RawMessage `json:"metadata"`
}

// AddBlock stores a block that no agent holds.
func (s *Server) AddBlock(block Block) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.addBlock(&block).ID
}

func (s *Server) addBlock(block *Block) *Block {
	block.ID = s.newID("block")
	s.blocks[block.ID] = block
	return block
}

// Block gives a stored block. It is empty for one that is gone.
func (s *Server) Block(id string) Block {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.blocks[id] == nil {
		return Block{}
	}
	return *s.blocks[id]
}

// Notes gives the texts of the hidden blocks, in which the client notes unfinished work.
func (s *Server) Notes() (texts []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, block := range inOrder(s.blocks) {
		if block.Hidden {
			texts = append(texts, block.Value)
		}
	}
	return texts
}

func (s *Server) holders(blockID string) []*Agent {
	return slices.DeleteFunc(inOrder(s.agents), func(agent *Agent) bool { return !slices.Contains(agent.BlockIDs, blockID) })
}

func (s *Server) blockByLabel(agent *Agent, label string) *Block {
	for _, block := range lookUp(s.blocks, agent.BlockIDs) {
		if block.Label == label {
			return block
		}
	}
	return nil
}

// blockWritten recompiles the holders, as Letta does, and not their conversations.
func (s *Server) blockWritten(id string) {
	for _, agent := range s.holders(id) {
		s.prompts[agent.ID] = s.compile(agent)
	}
}

func (s *Server) deleteBlock(id string) {
	for _, agent := range s.holders(id) {
		agent.BlockIDs = without(agent.BlockIDs, id)
	}
	delete(s.blocks, id)
}

func (s *Server) routeBlocks() {
	one := func(method, path string, handle func(r *http.Request, block *Block) any) {
		s.route(method+" /v1/blocks/{id}"+path, func(r *http.Request) any {
			if block := s.blocks[r.PathValue("id")]; block != nil {
				return handle(r, block)
			}
			return notFound(r.PathValue("id"))
		})
	}
	one("GET", "", func(_ *http.Request, block *Block) any { return block })
	one("GET", "/agents", func(_ *http.Request, block *Block) any { return s.holders(block.ID) })
	one("PATCH", "", func(r *http.Request, block *Block) any {
		s.decode(r, block)
		s.blockWritten(block.ID)
		return block
	})
	one("DELETE", "", func(_ *http.Request, block *Block) any {
		s.deleteBlock(block.ID)
		return nil
	})
	s.route("POST /v1/blocks/{$}", func(r *http.Request) any {
		block := &Block{}
		s.decode(r, block)
		return s.addBlock(block)
	})
	s.route("GET /v1/blocks/{$}", func(r *http.Request) any {
		return slices.DeleteFunc(inOrder(s.blocks), func(block *Block) bool {
			return (block.Hidden && r.FormValue("show_hidden_blocks") == "") ||
				(r.FormValue("label") != "" && block.Label != r.FormValue("label")) ||
				!strings.Contains(block.Description, r.FormValue("description_search")) ||
				(r.FormValue("connected_to_agents_count_lt") == "1" && len(s.holders(block.ID)) > 0)
		})
	})
}
