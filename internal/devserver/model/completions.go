package model

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"terraform-provider-letta/internal/devserver/loopback"
)

// OpenAI's Chat Completions API.

type completionRequest struct {
	Model    string `json:"model"`
	Messages []struct {
		Role      string           `json:"role"`
		Content   content          `json:"content"`
		ToolCalls []completionCall `json:"tool_calls"`
	} `json:"messages"`
	Tools []struct {
		Function Tool `json:"function"`
	} `json:"tools"`
	ToolChoice          json.RawMessage `json:"tool_choice"`
	Temperature         *float64        `json:"temperature"`
	MaxTokens           int             `json:"max_tokens"`
	MaxCompletionTokens int             `json:"max_completion_tokens"`
	ParallelToolCalls   *bool           `json:"parallel_tool_calls"`
	ReasoningEffort     string          `json:"reasoning_effort"`
	ResponseFormat      json.RawMessage `json:"response_format"`
	Stream              bool            `json:"stream"`
}

type completion struct {
	ID      string             `json:"id"`
	Object  string             `json:"object"`
	Created int64              `json:"created"`
	Model   string             `json:"model"`
	Choices []completionChoice `json:"choices"`
	Usage   map[string]int     `json:"usage,omitempty"`
}

type completionChoice struct {
	Index        int                `json:"index"`
	Message      *completionMessage `json:"message,omitempty"`
	Delta        *completionMessage `json:"delta,omitempty"`
	FinishReason string             `json:"finish_reason,omitempty"`
}

type completionMessage struct {
	Role      string           `json:"role,omitempty"`
	Content   string           `json:"content,omitempty"`
	ToolCalls []completionCall `json:"tool_calls,omitempty"`
}

type completionCall struct {
	Index    int    `json:"index"`
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
}

func parseCompletion(body []byte) (Request, error) {
	var in completionRequest
	if err := json.Unmarshal(body, &in); err != nil {
		return Request{}, err
	}
	r := Request{
		Model:             in.Model,
		ToolRequired:      requiresTool(in.ToolChoice),
		Temperature:       in.Temperature,
		MaxOutputTokens:   cmp.Or(in.MaxCompletionTokens, in.MaxTokens),
		ParallelToolCalls: in.ParallelToolCalls,
		ReasoningEffort:   in.ReasoningEffort,
		ResponseFormat:    withoutNull(in.ResponseFormat),
		Stream:            in.Stream,
	}
	for _, m := range in.Messages {
		message := Message{Role: m.Role, Text: m.Content.text()}
		for _, call := range m.ToolCalls {
			message.ToolCalls = append(message.ToolCalls, call.Function.Name)
		}
		r.add(message)
	}
	for _, tool := range in.Tools {
		r.Tools = append(r.Tools, tool.Function)
	}
	return r, nil
}

func answerCompletion(w http.ResponseWriter, r Request, reply reply) {
	message, finish := &completionMessage{Role: "assistant", Content: reply.text}, "stop"
	if reply.tool != "" {
		call := completionCall{ID: reply.callID, Type: "function"}
		call.Function.Name, call.Function.Arguments = reply.tool, reply.arguments
		message.ToolCalls, finish = []completionCall{call}, "tool_calls"
	}
	usage := map[string]int{"prompt_tokens": r.inputTokens(), "completion_tokens": outputTokens, "total_tokens": r.inputTokens() + outputTokens}
	out := completion{ID: "chatcmpl-" + rand.Text(), Object: "chat.completion", Created: time.Now().Unix(), Model: r.Model}
	if !r.Stream {
		out.Choices, out.Usage = []completionChoice{{Message: message, FinishReason: finish}}, usage
		loopback.WriteJSON(w, http.StatusOK, out)
		return
	}
	out.Object, out.Choices = "chat.completion.chunk", []completionChoice{{Delta: message}}
	sendEvent(w, "", out)
	out.Choices, out.Usage = []completionChoice{{Delta: &completionMessage{}, FinishReason: finish}}, usage
	sendEvent(w, "", out)
	fmt.Fprint(w, "data: [DONE]\n\n")
}
