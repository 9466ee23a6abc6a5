package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"terraform-provider-letta/internal/api"
)

var postAgent = endpoint[createAgentRequest, *Agent]{method: http.MethodPost, path: "/agents/", retry: api.Once}

// newAgentFields is what the provider's create and an application's sign-up both send.
type newAgentFields struct {
	agentFields
	MemoryBlocks     []blockBody `json:"memory_blocks,omitempty"`
	Tools            []string    `json:"tools,omitempty"`
	ToolIDs          []string    `json:"tool_ids,omitempty"`
	BlockIDs         []string    `json:"block_ids,omitempty"`
	IncludeBaseRules *bool       `json:"include_base_tool_rules,omitempty"`
}

func (s AgentSpec) newAgentFields(marker string) newAgentFields {
	fields := newAgentFields{agentFields: s.fieldsFrom(AgentSpec{}, &Agent{}), Tools: s.BuiltinTools, ToolIDs: s.ToolIDs, BlockIDs: s.BlockIDs}
	fields.MaxFilesOpen, fields.FileViewCharLimit, fields.EnableSleeptime = s.MaxFilesOpen, s.FileViewCharLimit, ifChanged(false, s.Sleeptime.On)
	for _, entry := range s.Memory.Blocks {
		// A block that exists is attached afterwards, once it has its label.
		if entry.ID == "" {
			fields.MemoryBlocks = append(fields.MemoryBlocks, entry.inlineBody(marker))
		}
	}
	if s.Env != nil || s.Secrets != nil {
		fields.Secrets = api.MergeMap(nil, s.Secrets, s.Env)
	}
	// Letta adds rules of its own beside any that it is given.
	if s.Rules != nil {
		fields.ToolRules, fields.IncludeBaseRules = declared(s.Rules), new(false)
	}
	return fields
}

// createAgentRequest has no folders: Letta would compile the prompt before it links their files, and
// collide with uploads. They are attached afterwards.
type createAgentRequest struct {
	newAgentFields
	Type             string `json:"agent_type"`
	IncludeBaseTools bool   `json:"include_base_tools"`
	Hidden           bool   `json:"hidden,omitempty"`
	InitialMessages  []none `json:"initial_message_sequence,omitzero"`
}

func (s AgentSpec) createRequest(model Model, marker string) createAgentRequest {
	request := createAgentRequest{newAgentFields: s.newAgentFields(marker), Type: cmp.Or(s.Type, DefaultAgentType), IncludeBaseTools: s.BuiltinTools == nil}
	request.modelRequest, request.Metadata = model.request(s.Settings, true), markedMetadata(marker, s.Metadata)
	// The defaults of these depend on the type and on the server.
	request.MessageBufferAutoclear, request.Timezone = &s.MessageBufferAutoclear, nonEmpty(&s.Timezone)
	// Letta gives the default type the rules and the greeting of the older types, unless it chooses the tools.
	if request.Type == DefaultAgentType {
		request.IncludeBaseRules, request.InitialMessages = new(false), []none{}
	}
	return request
}

// CreateAgent makes an agent with its tools and blocks, in one request as a rule. What fails part-way
// is rolled back. If that fails too, the error is an *api.UnconfirmedError.
func (c *Client) CreateAgent(ctx context.Context, spec AgentSpec) (*Agent, error) {
	model, err := c.Model(ctx, spec.Model)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(model.Check(spec.Settings), c.checkAgentChange(ctx, AgentSpec{}, spec, &Agent{})); err != nil {
		return nil, err
	}
	marker := api.NewMarker()
	// Letta would make up a name, but a create whose answer is lost is found by it.
	spec.Name = cmp.Or(spec.Name, "terraform-"+marker[:8])
	attempt := agentAttempt{name: spec.Name, marker: marker}
	for _, entry := range spec.Memory.Blocks {
		attempt.labels = append(attempt.labels, entry.Label)
	}

	request := spec.createRequest(model, marker)
	sent := false
	agent, err := create(ctx, c, attempt.key(), c.findCreatedAgent, func(ctx context.Context) (*Agent, error) {
		if sent {
			if err := c.undoCreate(ctx, attempt); err != nil {
				return nil, err
			}
		}
		sent = true
		return postAgent.call(ctx, c, request)
	})
	if err == nil {
		spec.Secrets, spec.Env = nil, nil
		target := &modelTarget{Model: model, settings: spec.Settings, endpoint: spec.Endpoint}
		update := agentUpdate{client: c, to: spec, model: target, first: agent, live: agent, journal: c.unstoredJournal()}
		err = c.locks.Hold(ctx, agent.ID, func() error { return update.run(ctx) })
		agent, err = update.live, update.journal.finishAfter(ctx, err)
	}
	if err == nil || !sent || (agent == nil && errors.As(err, new(*api.UnconfirmedError))) {
		return agent, err
	}
	return nil, c.rollBack(ctx, attempt, agent, err)
}

// rollBack cleans up even after a refusal: Letta stores the blocks before it looks at the rest, and
// the agent before its companion.
func (c *Client) rollBack(ctx context.Context, attempt agentAttempt, agent *Agent, cause error) error {
	if failure := new(*APIError); agent == nil && errors.As(cause, failure) && ((*failure).Kind != nil || (*failure).Passing) {
		// The request never reached Letta's own code.
		return cause
	}
	// No prompt is left to recompile.
	if stale, ok := errors.AsType[*api.StalePromptError](cause); ok {
		cause = fmt.Errorf("its prompt could not be recompiled: %w", stale.Err)
	}
	graceful, cancel := api.WithGrace(ctx)
	defer cancel()
	if err := c.undoCreate(graceful, attempt); err != nil {
		cause = fmt.Errorf("%w; removing the unfinished agent failed too: %s", cause, err.Error())
		return &api.UnconfirmedError{ID: api.UnconfirmedPrefix + attempt.key(), Err: cause}
	}
	return cause
}

// agentAttempt is enough to find all that one create has made.
type agentAttempt struct {
	name, marker string
	labels       []string
}

func (a agentAttempt) key() string {
	return createKey(url.Values{"name": {a.name}, "label": a.labels}.Encode(), a.marker)
}

func parseAgentAttempt(key string) agentAttempt {
	encoded, marker := splitCreateKey(strings.TrimPrefix(key, api.UnconfirmedPrefix))
	values, _ := url.ParseQuery(encoded)
	return agentAttempt{name: values.Get("name"), marker: marker, labels: values["label"]}
}

func (c *Client) findCreatedAgent(ctx context.Context, key string) (*Agent, error) {
	attempt := parseAgentAttempt(key)
	named := c.agentPages(url.Values{"name": {attempt.name}, "show_hidden_agents": {"true"}})
	return named.find(ctx, func(agent *Agent) bool { return agent.Metadata.markedBy(attempt.marker) })
}

func (c *Client) undoCreate(ctx context.Context, attempt agentAttempt) error {
	agent, err := c.findCreatedAgent(ctx, attempt.key())
	if err == nil {
		err = c.DeleteAgent(ctx, agent.ID, nil)
	} else {
		err = api.IgnoreNotFound(err)
	}
	if err != nil {
		return err
	}
	return forEach(attempt.labels, func(label string) error {
		block, err := c.findCreatedBlock(ctx, createKey(label, attempt.marker))
		if err != nil {
			return api.IgnoreNotFound(err)
		}
		return c.removeBlock(ctx, block.ID)
	})
}
