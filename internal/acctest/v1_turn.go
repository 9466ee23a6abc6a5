package acctest

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"sync"
)

// Turn is a turn of one step, whose model is still thinking.
type Turn struct {
	RunID string
	// End lets the model answer, and returns when the turn is over. It may be called again.
	End func()
}

// BeginTurn sends a message to an agent or a conversation, and returns once the model has got it. The model
// obeys the order when the turn is ended.
func (a *LettaAPI) BeginTurn(id, order string) Turn {
	a.T.Helper()
	agentID, path := id, "/agents/"+id+"/messages"
	if !strings.HasPrefix(id, "agent-") {
		agentID, path = a.Get("/conversations/"+id).Text("agent_id"), "/conversations/"+id+"/messages"
	}
	word := rand.Text()
	// The context ends with the turn, so that a turn that fails before the model gets it does not hang the test.
	running, ended := context.WithCancel(context.Background())
	go func() {
		defer ended()
		body := fmt.Sprintf(`{"input": %q, "streaming": false, "max_steps": 1}`, "think about "+word+", "+order)
		if answer, status := a.Try(http.MethodPost, path, body); status != http.StatusOK {
			a.T.Errorf("the turn of %s: %d %v", id, status, answer.Value)
		}
	}()
	turn := Turn{End: sync.OnceFunc(func() {
		if err := a.Server.Model.EndThought(context.Background(), word); err != nil {
			a.T.Error(err)
		}
		<-running.Done()
	})}
	a.T.Cleanup(turn.End)
	if err := a.Server.Model.AwaitThought(running, word); err != nil {
		a.T.Fatalf("the model got no request: %v", err)
	}
	turn.RunID = a.Get("/runs/?limit=1&order=desc&agent_id=" + agentID).Text("0.id")
	return turn
}
