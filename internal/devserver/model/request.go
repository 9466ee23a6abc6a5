package model

import (
	"encoding/json"
	"strings"
)

// Request is a chat request, in one form for all three APIs. What was not sent is zero or nil.
type Request struct {
	Model             string
	System            string    // the text of the system prompt
	Messages          []Message // all that follow the system prompt
	Tools             []Tool
	ToolRequired      bool // the model must answer with a tool call
	Temperature       *float64
	MaxOutputTokens   int
	ParallelToolCalls *bool
	ReasoningEffort   string
	ThinkingBudget    int             // Anthropic's budget_tokens
	ResponseFormat    json.RawMessage `json:",omitempty"`
	Stream            bool
	APIKey            string
	APIVersion        string // Azure's
	Body              string // as received
}

// Message is one message. A tool's result has the role "tool", whatever the API calls it.
type Message struct {
	Role      string
	Text      string
	ToolCalls []string // the names of the tools that an assistant's message calls
}

// Tool is a tool that the model is offered.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters,omitempty"`
	Strict      bool            `json:"strict"`
}

// add appends a message, or takes it as the system prompt if it is one.
func (r *Request) add(message Message) {
	if r.System == "" && len(r.Messages) == 0 && (message.Role == "system" || message.Role == "developer") {
		r.System = message.Text
		return
	}
	r.Messages = append(r.Messages, message)
}

// inputTokens is a rough count, which keeps Letta's view of the context window plausible.
func (r *Request) inputTokens() int {
	if order, _ := lastOrder(r.Messages); strings.Contains(order, "fill the context") {
		return fullContext
	}
	return len(r.Body) / bytesPerToken
}

const (
	bytesPerToken = 4
	outputTokens  = 10
	fullContext   = 1_000_000
)

// content is a message's content, which every API takes as a string or as a list of parts.
type content []part

type part struct {
	Type    string  `json:"type"`
	Text    string  `json:"text"`
	Name    string  `json:"name"`    // of Anthropic's tool_use
	Content content `json:"content"` // of Anthropic's tool_result
}

func (c *content) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*c = content{{Type: "text", Text: text}}
		return nil
	}
	return json.Unmarshal(data, (*[]part)(c))
}

func (c content) text() string {
	var texts []string
	for _, part := range c {
		if part.Text != "" {
			texts = append(texts, part.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// requiresTool reads OpenAI's tool_choice, which is a word or an object that names one tool.
func requiresTool(choice json.RawMessage) bool {
	return string(choice) == `"required"` || strings.HasPrefix(string(choice), "{")
}

func withoutNull(value json.RawMessage) json.RawMessage {
	if string(value) == "null" {
		return nil
	}
	return value
}
