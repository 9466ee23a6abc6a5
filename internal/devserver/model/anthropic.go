package model

import (
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"

	"terraform-provider-letta/internal/devserver/loopback"
)

// Anthropic's Messages API.

type anthropicRequest struct {
	Model    string  `json:"model"`
	System   content `json:"system"`
	Messages []struct {
		Role    string  `json:"role"`
		Content content `json:"content"`
	} `json:"messages"`
	Tools []struct {
		Tool
		InputSchema json.RawMessage `json:"input_schema"`
	} `json:"tools"`
	ToolChoice struct {
		Type            string `json:"type"`
		DisableParallel *bool  `json:"disable_parallel_tool_use"`
	} `json:"tool_choice"`
	Temperature *float64 `json:"temperature"`
	MaxTokens   int      `json:"max_tokens"`
	Thinking    struct {
		BudgetTokens int `json:"budget_tokens"`
	} `json:"thinking"`
	OutputConfig struct {
		Effort string `json:"effort"`
	} `json:"output_config"`
	OutputFormat json.RawMessage `json:"output_format"`
	Stream       bool            `json:"stream"`
}

type anthropicMessage struct {
	ID         string           `json:"id"`
	Type       string           `json:"type"`
	Role       string           `json:"role"`
	Model      string           `json:"model"`
	Content    []anthropicBlock `json:"content"`
	StopReason string           `json:"stop_reason,omitempty"`
	Usage      map[string]int   `json:"usage"`
}

type anthropicBlock struct {
	Type  string          `json:"type"`
	Text  *string         `json:"text,omitempty"`
	ID    string          `json:"id,omitempty"`
	Name  string          `json:"name,omitempty"`
	Input json.RawMessage `json:"input,omitempty"`
}

type anthropicEvent struct {
	Type    string            `json:"type"`
	Index   int               `json:"index"`
	Message *anthropicMessage `json:"message,omitempty"`
	Block   *anthropicBlock   `json:"content_block,omitempty"`
	Delta   map[string]string `json:"delta,omitempty"`
	Usage   map[string]int    `json:"usage,omitempty"`
}

func parseAnthropic(body []byte) (Request, error) {
	var in anthropicRequest
	if err := json.Unmarshal(body, &in); err != nil {
		return Request{}, err
	}
	r := Request{
		Model:           in.Model,
		System:          in.System.text(),
		ToolRequired:    in.ToolChoice.Type == "any" || in.ToolChoice.Type == "tool",
		Temperature:     in.Temperature,
		MaxOutputTokens: in.MaxTokens,
		ReasoningEffort: in.OutputConfig.Effort,
		ThinkingBudget:  in.Thinking.BudgetTokens,
		ResponseFormat:  withoutNull(in.OutputFormat),
		Stream:          in.Stream,
	}
	if in.ToolChoice.DisableParallel != nil {
		r.ParallelToolCalls = new(!*in.ToolChoice.DisableParallel)
	}
	// One message can hold a tool's result, a heartbeat and the user's text, so each part counts as its own.
	for _, message := range in.Messages {
		for _, part := range message.Content {
			switch part.Type {
			case "tool_use":
				r.add(Message{Role: message.Role, ToolCalls: []string{part.Name}})
			case "tool_result":
				r.add(Message{Role: "tool", Text: part.Content.text()})
			case "text":
				r.add(Message{Role: message.Role, Text: part.Text})
			}
		}
	}
	for _, tool := range in.Tools {
		tool.Parameters = tool.InputSchema
		r.Tools = append(r.Tools, tool.Tool)
	}
	return r, nil
}

func answerAnthropic(w http.ResponseWriter, r Request, reply reply) {
	whole, empty := anthropicBlock{Type: "text", Text: &reply.text}, anthropicBlock{Type: "text", Text: new("")}
	delta, stop := map[string]string{"type": "text_delta", "text": reply.text}, "end_turn"
	if reply.tool != "" {
		empty = anthropicBlock{Type: "tool_use", ID: reply.callID, Name: reply.tool, Input: json.RawMessage("{}")}
		whole = anthropicBlock{Type: "tool_use", ID: reply.callID, Name: reply.tool, Input: json.RawMessage(reply.arguments)}
		delta, stop = map[string]string{"type": "input_json_delta", "partial_json": reply.arguments}, "tool_use"
	}
	out := anthropicMessage{
		ID: "msg_" + rand.Text(), Type: "message", Role: "assistant", Model: r.Model, Content: []anthropicBlock{},
		Usage: map[string]int{"input_tokens": r.inputTokens(), "output_tokens": outputTokens},
	}
	if !r.Stream {
		out.Content, out.StopReason = []anthropicBlock{whole}, stop
		loopback.WriteJSON(w, http.StatusOK, out)
		return
	}
	for _, event := range []anthropicEvent{
		{Type: "message_start", Message: &out},
		{Type: "content_block_start", Block: &empty},
		{Type: "content_block_delta", Delta: delta},
		{Type: "content_block_stop"},
		{Type: "message_delta", Delta: map[string]string{"stop_reason": stop}, Usage: out.Usage},
		{Type: "message_stop"},
	} {
		sendEvent(w, event.Type, event)
	}
}

func countTokens(w http.ResponseWriter, r *http.Request) {
	size, _ := io.Copy(io.Discard, r.Body)
	loopback.WriteJSON(w, http.StatusOK, map[string]int64{"input_tokens": size / bytesPerToken})
}
