package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"terraform-provider-letta/internal/devserver"
)

type agentMessage struct {
	Type     string `json:"message_type"`
	Content  string `json:"content"`
	ToolCall struct {
		Name string `json:"name"`
	} `json:"tool_call"`
	ToolReturn string `json:"tool_return"`
	Status     string `json:"status"`
}

// converse sends an agent a message, and returns all that the agent did in answer.
func converse(ctx context.Context, server *devserver.Server, agentID, text string) ([]agentMessage, error) {
	body, err := json.Marshal(map[string]string{"input": text})
	if err != nil {
		return nil, err
	}
	var answer struct {
		Messages []agentMessage `json:"messages"`
	}
	err = callLetta(ctx, server, http.MethodPost, "/v1/agents/"+agentID+"/messages", body, &answer)
	return answer.Messages, err
}

// callLetta decodes the answer into out, unless that is nil.
func callLetta(ctx context.Context, server *devserver.Server, method, path string, body []byte, out any) error {
	req, err := http.NewRequestWithContext(ctx, method, server.URL+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Authorization", "Bearer "+server.Password)
	req.Header.Set("Content-Type", "application/json")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	answer, err := io.ReadAll(resp.Body)
	if err != nil {
		return err
	}
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("%s %s: %s: %s", method, path, resp.Status, answer)
	}
	if out == nil {
		return nil
	}
	return json.Unmarshal(answer, out)
}
