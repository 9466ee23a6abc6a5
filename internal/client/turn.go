package client

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"

	"terraform-provider-letta/internal/api"
)

// Letta lists a turn as an active run. It never closes the run of a conversation's message that is not streamed, nor
// one that a crash has cut short. So a run's last step decides whether its turn is still in flight.

var (
	listTurns = endpoint[none, []turn]{
		method: http.MethodGet, path: "/runs/", retry: api.Repeatable, query: url.Values{"active": {"true"}, "order": {"desc"}},
	}
	getLastStep        = endpoint[none, []step]{method: http.MethodGet, path: "/runs/{run_id}/steps", retry: api.Repeatable, query: newestOnly}
	getLastStepMessage = endpoint[none, []stepMessage]{method: http.MethodGet, path: "/steps/{step_id}/messages", retry: api.Repeatable, query: newestOnly}

	newestOnly = url.Values{"order": {"desc"}, "limit": {"1"}}
)

const (
	// AbandonedTurnAge is the age from which a turn is taken for one that a crash has cut short.
	AbandonedTurnAge = 30 * time.Minute
	// refusedTurnAge is the age from which a turn with no step is taken for one that Letta has refused.
	refusedTurnAge = time.Minute
	// nextStepWithin is how soon another step follows a finished one. Letta gives no stop reason when max_steps ends a turn.
	nextStepWithin = 10 * time.Second
	// compactionWithin is how soon a compaction ends. One that fails leaves no trace.
	compactionWithin = 90 * time.Second
	// compactionShare is the share of the context window above which Letta compacts after a step.
	compactionShare = 0.9
)

type turn struct {
	ID        string    `json:"id"`
	AgentID   string    `json:"agent_id"`
	CreatedAt time.Time `json:"created_at"`
}

func (t turn) ObjectID() string { return t.ID }

type step struct {
	ID     string `json:"id"`
	Status string `json:"status"`
	// StopReason is set on a turn's last step, before that step's compaction.
	StopReason    string `json:"stop_reason"`
	TotalTokens   int64  `json:"total_tokens"`
	ContextWindow int64  `json:"context_window_limit"`
}

type stepMessage struct {
	Type string `json:"message_type"`
}

// turnsInFlight gives those turns of the agents that count. Without any, it takes one request.
func (c *Client) turnsInFlight(ctx context.Context, agents map[string]bool, counts func(turn) bool) ([]turn, error) {
	query := url.Values{}
	if len(agents) == 1 {
		query["agent_id"] = slices.Collect(maps.Keys(agents))
	}
	listed := map[string]turn{}
	for t, err := range pagesOf(c, listTurns, query).all(ctx) {
		if err != nil {
			return nil, err
		}
		if time.Since(t.CreatedAt) > AbandonedTurnAge {
			break
		}
		if agents[t.AgentID] && counts(t) && !c.hasEnded(t) {
			listed[t.ID] = t
		}
	}
	ids := slices.Sorted(maps.Keys(listed))
	err := forEach(ids, func(id string) error {
		ended, err := c.readEnd(ctx, listed[id])
		if ended {
			c.endedTurns.Store(id, true)
		}
		return api.IgnoreNotFound(err)
	})
	var turns []turn
	for _, id := range ids {
		if !c.hasEnded(listed[id]) {
			turns = append(turns, listed[id])
		}
	}
	return turns, err
}

func (c *Client) hasEnded(t turn) bool {
	_, ended := c.endedTurns.Load(t.ID)
	return ended
}

func (c *Client) readEnd(ctx context.Context, t turn) (ended bool, err error) {
	steps, err := getLastStep.call(ctx, c, none{}, t.ID)
	if err != nil || len(steps) == 0 {
		return err == nil && time.Since(t.CreatedAt) > refusedTurnAge, err
	}
	last := steps[0]
	if last.StopReason == "" && last.Status == "pending" {
		return false, nil
	}
	if float64(last.TotalTokens) > compactionShare*float64(last.ContextWindow) {
		// A compaction ends by storing its summary, as a message in the user's role.
		messages, err := getLastStepMessage.call(ctx, c, none{}, last.ID)
		if err != nil || len(messages) == 0 || messages[0].Type != "user_message" {
			return err == nil && c.sinceFirstSeen("compaction "+last.ID) > compactionWithin, err
		}
	}
	return last.StopReason != "" || c.sinceFirstSeen(last.ID) > nextStepWithin, nil
}

// sinceFirstSeen measures on this machine's clock, since a step has no times.
func (c *Client) sinceFirstSeen(what string) time.Duration {
	stored, _ := c.firstSeen.LoadOrStore(what, time.Now())
	first, _ := stored.(time.Time)
	return time.Since(first)
}
