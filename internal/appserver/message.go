package appserver

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"terraform-provider-letta/internal/api"
)

// DefaultMaxSteps is how often the model is called for one message, at most.
const DefaultMaxSteps = 50

// Reasons for which a turn stops. The server gives others for its failures.
const (
	StopEndTurn  = "end_turn"
	StopMaxSteps = "max_steps"
	StopApproval = "requires_approval"
)

// settleTime keeps a turn from following straight on another, which would lose its approvals and hang.
const settleTime = time.Second

// ErrPendingApproval means that a conversation takes no message until an earlier tool call is decided.
var ErrPendingApproval = errors.New("the conversation is waiting for the approval of an earlier tool call")

// Message is what a user says to an agent.
type Message struct {
	// ConversationID is NewConversation, DefaultConversation or an ID.
	ConversationID string
	Text           string
	MaxSteps       int64
}

// Turn is what an agent did with a message. All its text is untrusted.
type Turn struct {
	StopReason string
	// Failure is the server's account of a turn that failed.
	Failure string
	Calls   []ToolCall
	// Unapproved is the tool that asked for approval.
	Unapproved string
	Reply      string
}

// ToolCall is a call that has ended.
type ToolCall struct {
	Name, Return string
	Succeeded    bool
}

type (
	conversationCreation struct {
		Body agentKey `json:"body"`
	}
	inputRequest struct {
		Runtime runtimeScope `json:"runtime"`
		Payload inputPayload `json:"payload"`
	}
	inputPayload struct {
		Kind     string        `json:"kind"`
		Messages []userMessage `json:"messages"`
		// Nobody is there to answer a question.
		ExcludeInteractiveTools bool `json:"exclude_interactive_tools"`
	}
	userMessage struct {
		Role    string `json:"role"`
		Content string `json:"content"`
		ID      string `json:"client_message_id"`
	}
	abortRequest struct {
		Runtime runtimeScope `json:"runtime"`
	}
	// turnEvent has the fields of all the events of a turn.
	turnEvent struct {
		Loop       struct{ Status string } `json:"loop_status"`
		StopReason string                  `json:"stop_reason"`
		Error      string                  `json:"error"`
		Request    struct {
			ToolName string `json:"tool_name"`
		} `json:"request"`
		Delta delta `json:"delta"`
	}
	delta struct {
		Type       string          `json:"message_type"`
		Content    json.RawMessage `json:"content"`
		Message    string          `json:"message"`
		StopReason string          `json:"stop_reason"`
		// These three are for the end of a mod's command.
		Input, Output string
		Success       bool
		Call          struct {
			ID   string `json:"tool_call_id"`
			Name string `json:"name"`
		} `json:"tool_call"`
		Returns []struct {
			CallID string          `json:"tool_call_id"`
			Status string          `json:"status"`
			Return json.RawMessage `json:"tool_return"`
		} `json:"tool_returns"`
	}
)

var (
	createConversation = command[conversationCreation, conversationReply]{name: "conversation_create", retry: api.Once}
	sendInput          = command[inputRequest, none]{name: "input"}
	abortMessage       = command[abortRequest, none]{name: "abort_message"}
)

// SendMessage waits for the agent's turn to end. It ends one that asks for approval, runs out of steps
// or outlasts the timeout, so that the conversation is not left blocked.
func (c *Client) SendMessage(ctx context.Context, agentID string, message Message) (turn Turn, err error) {
	scope := runtimeScope{agentID, message.ConversationID}
	if scope.ConversationID == NewConversation {
		reply, err := createConversation.call(ctx, c, conversationCreation{agentKey{agentID}})
		if err != nil {
			return turn, err
		}
		return c.takeTurn(ctx, runtimeScope{agentID, reply.Conversation.ID}, message)
	}
	err = c.locks.Hold(ctx, agentID+"/"+scope.ConversationID, func() (err error) {
		if err = c.awaitIdle(ctx, scope); err == nil {
			turn, err = c.takeTurn(ctx, scope, message)
		}
		return err
	})
	return turn, err
}

// awaitIdle comes before a message, which the server would slip into a turn that is running.
func (c *Client) awaitIdle(ctx context.Context, scope runtimeScope) error {
	if err := c.CheckConversation(ctx, scope.AgentID, scope.ConversationID); err != nil {
		return err
	}
	blocked := false
	err := c.follow(ctx, scope, api.Once, c.subscribe(scope), func(e event) bool {
		blocked = e.Loop.Status == "WAITING_ON_APPROVAL"
		return blocked || e.Loop.Status == "WAITING_ON_INPUT"
	})
	if blocked {
		return ErrPendingApproval
	}
	return cmp.Or(err, api.Sleep(ctx, settleTime))
}

func (c *Client) takeTurn(ctx context.Context, scope runtimeScope, message Message) (Turn, error) {
	record := turnRecord{stepsLeft: cmp.Or(message.MaxSteps, DefaultMaxSteps), names: map[string]string{}}
	err := c.follow(ctx, scope, api.Once, func(ctx context.Context, conn *connection) error {
		if err := c.subscribe(scope)(ctx, conn); err != nil {
			return err
		}
		_, err := sendInput.send(ctx, c, conn, inputRequest{scope, inputPayload{"create_message", []userMessage{{"user", message.Text, rand.Text()}}, true}})
		return err
	}, record.add)
	if record.accepted && !record.finished {
		ctx, cancel := api.WithGrace(ctx)
		defer cancel()
		_, abortErr := abortMessage.call(ctx, c, abortRequest{scope})
		err = cmp.Or(err, abortErr)
	}
	return record.Turn, err
}

// turnRecord builds a Turn from its events.
type turnRecord struct {
	Turn
	accepted, finished bool
	stepsLeft          int64
	names              map[string]string // by the call's ID
	callIDs            []string          // those of Calls
}

// add reports whether the turn is over, or is to be ended.
func (r *turnRecord) add(e event) bool {
	if r.accepted = r.accepted || e.Type == "input_accepted"; !r.accepted {
		return false
	}
	switch e.Type {
	case "turn_finished":
		r.finished, r.StopReason, r.Failure = true, cmp.Or(e.StopReason, "unknown"), cmp.Or(r.Failure, e.Error)
	case "control_request":
		r.StopReason, r.Unapproved = StopApproval, e.Request.ToolName
	case "stream_delta":
		r.addDelta(e.Delta)
	}
	return r.StopReason != ""
}

func (r *turnRecord) addDelta(d delta) {
	switch d.Type {
	case "assistant_message":
		r.Reply += api.TextOf(d.Content)
	case "error_message":
		r.Failure = d.Message
	case "approval_request_message":
		// Every call comes as one of these, in pieces of which only the first has the name.
		r.names[d.Call.ID] = cmp.Or(r.names[d.Call.ID], d.Call.Name)
	case "tool_return_message":
		for _, result := range d.Returns {
			if name, called := r.names[result.CallID]; called {
				r.addCall(result.CallID, ToolCall{name, api.TextOf(result.Return), result.Status == "success"})
			}
		}
	case "stop_reason":
		if r.stepsLeft--; r.stepsLeft == 0 && d.StopReason == StopApproval {
			r.StopReason = StopMaxSteps
		}
	}
}

// addCall keeps the last report of each call: one that streams its output has several.
func (r *turnRecord) addCall(id string, call ToolCall) {
	if i := slices.Index(r.callIDs, id); i >= 0 {
		r.Calls[i] = call
		return
	}
	r.callIDs, r.Calls = append(r.callIDs, id), append(r.Calls, call)
}
