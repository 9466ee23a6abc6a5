package appserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"terraform-provider-letta/internal/api"
)

const (
	// DefaultConversation is the one that every agent has. It is never listed.
	DefaultConversation = "default"
	// NewConversation stands for one that is made for the purpose.
	NewConversation = "new"
)

type (
	runtimeScope struct {
		AgentID        string `json:"agent_id"`
		ConversationID string `json:"conversation_id"`
	}
	syncRequest struct {
		Runtime           runtimeScope `json:"runtime"`
		ForceDeviceStatus bool         `json:"force_device_status"`
		RecoverApprovals  bool         `json:"recover_approvals"`
	}
	conversationKey struct {
		ConversationID string `json:"conversation_id"`
	}
	conversationReply struct {
		Conversation conversation `json:"conversation"`
	}
	conversation struct {
		ID string `json:"id"`
		agentKey
	}
)

func (c conversation) ObjectID() string { return c.ID }

var (
	retrieveConversation = command[conversationKey, conversationReply]{name: "conversation_retrieve"}
	syncScope            = command[syncRequest, none]{name: "sync"}
)

// quietScope names a conversation that does not exist, for requests that need one and concern the whole
// agent. So no application sees their events.
func quietScope(agentID string) runtimeScope {
	return runtimeScope{agentID, "terraform"}
}

// UnknownConversationError names a conversation that an agent does not have.
type UnknownConversationError struct {
	AgentID, ID string
}

func (e *UnknownConversationError) Error() string {
	return fmt.Sprintf("the agent %s has no conversation %q", e.AgentID, e.ID)
}

// CheckConversation returns an *UnknownConversationError unless the ID is empty, one of the two words or
// one of the agent's. The server would take any for a schedule, and log each lost run as a success.
func (c *Client) CheckConversation(ctx context.Context, agentID, id string) error {
	if id == "" || id == DefaultConversation || id == NewConversation {
		return nil
	}
	reply, err := retrieveConversation.call(ctx, c, conversationKey{id})
	if errors.Is(err, api.ErrNotFound) || (err == nil && reply.Conversation.AgentID != agentID) {
		return &UnknownConversationError{agentID, id}
	}
	return err
}

// event is what the server sends about a conversation, unasked.
type event struct {
	Type    string       `json:"type"`
	Runtime runtimeScope `json:"runtime"`
	Device  deviceStatus `json:"device_status"`
	turnEvent
}

// subscribe has the server send a conversation's present status, and its events from then on. Unlike
// runtime_start, it resets nothing that an application has set there.
func (c *Client) subscribe(scope runtimeScope) func(context.Context, *connection) error {
	return func(ctx context.Context, conn *connection) error {
		_, err := syncScope.send(ctx, c, conn, syncRequest{Runtime: scope, ForceDeviceStatus: true})
		return err
	}
}

// follow calls start, and passes the conversation's events to last until it returns true. All that is
// one attempt, within one timeout.
func (c *Client) follow(ctx context.Context, scope runtimeScope, policy api.Policy, start func(context.Context, *connection) error, last func(event) bool) error {
	return c.retry(ctx, policy, func(ctx context.Context) error {
		conn, _, err := c.connect(ctx)
		if err != nil {
			return err
		}
		watching, finish := context.WithCancel(context.Background())
		defer finish()
		defer conn.watch(func(message []byte) {
			var e event
			// A field of another type is one that this event does not need.
			_ = json.Unmarshal(message, &e)
			if watching.Err() == nil && e.Runtime == scope && last(e) {
				finish()
			}
		})()
		if err := start(ctx, conn); err != nil {
			return err
		}
		select {
		case <-watching.Done():
			return nil
		case <-ctx.Done():
			err = ctx.Err()
		case <-conn.closed:
			err = conn.failure
		}
		return c.lost("wait for the agent", err)
	})
}
