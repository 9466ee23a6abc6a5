package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"terraform-provider-letta/internal/api"
)

var (
	postConversation        = endpoint[conversationRequest, reference]{method: http.MethodPost, path: "/conversations/", retry: api.Once}
	postConversationMessage = endpoint[messageRequest, turnAnswer]{method: http.MethodPost, path: "/conversations/{conversation_id}/messages", retry: api.Once}
	deleteConversation      = endpoint[none, none]{method: http.MethodDelete, path: "/conversations/{conversation_id}", retry: api.Repeatable}
)

type conversationRequest struct {
	Summary string `json:"summary"`
	// The conversation gets copies of these blocks, which are deleted with it.
	IsolatedBlockLabels []string `json:"isolated_block_labels,omitempty"`
}

// Scratch is a conversation with its own copy of the agent's blocks, to be thrown away.
type Scratch struct {
	ID     string
	client *Client
}

// ErrNoScratch refuses a scratch conversation for an older type of agent.
var ErrNoScratch = errors.New("Letta keeps conversations apart only for a " + DefaultAgentType)

// NewScratch starts a scratch conversation. The caller must Close it.
func (c *Client) NewScratch(ctx context.Context, agent *Agent) (Scratch, error) {
	// The older loops accept a conversation, and write to the agent's own history all the same.
	if agent.Type != DefaultAgentType && agent.Type != "sleeptime_agent" {
		return Scratch{}, fmt.Errorf("%w, and would add the message to the history of this %s", ErrNoScratch, agent.Type)
	}
	request := conversationRequest{Summary: "Terraform scratch conversation " + api.NewMarker()}
	for _, block := range agent.Blocks {
		request.IsolatedBlockLabels = append(request.IsolatedBlockLabels, block.Label)
	}
	find := func(ctx context.Context, summary string) (reference, error) {
		matches := pagesOf(c, listConversations, url.Values{"agent_id": {agent.ID}, "summary_search": {summary}})
		return matches.find(ctx, func(reference) bool { return true })
	}
	conversation, err := create(ctx, c, request.Summary, find, func(ctx context.Context) (reference, error) {
		return postConversation.with(url.Values{"agent_id": {agent.ID}}).call(ctx, c, request)
	})
	return Scratch{ID: conversation.ID, client: c}, err
}

// Send waits for the turn to end.
func (s Scratch) Send(ctx context.Context, message Message) (Turn, error) {
	return s.client.takeTurn(ctx, postConversationMessage, s.ID, message)
}

// Close deletes the conversation, its messages and its blocks, after an interrupt too.
func (s Scratch) Close(ctx context.Context) error {
	ctx, cancel := api.WithGrace(ctx)
	defer cancel()
	_, err := deleteConversation.call(ctx, s.client, none{}, s.ID)
	return api.IgnoreNotFound(err)
}
