package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"terraform-provider-letta/internal/devserver"
)

type v1Demo struct {
	*demo
	server *devserver.Server
}

func startV1Stage(ctx context.Context, d *demo, options devserver.Options) (stage, error) {
	server, err := devserver.Start(ctx, options)
	if err != nil {
		return stage{}, err
	}
	if !options.RealKeys {
		d.e2b = server.E2B
	}
	v1 := v1Demo{d, server}
	return stage{server, "examples/quickstart", server.ProviderEnvironment(), d.thenRepair(
		step{"Send the agent a message", d.inSandbox(v1.sendMessage)},
		step{"Detach the tool by hand, behind Terraform's back", v1.detach},
	)}, nil
}

func (d v1Demo) sendMessage(ctx context.Context) error {
	fmt.Println("You:      ", demoMessage)
	messages, err := converse(ctx, d.server, d.agentID, demoMessage)
	if err != nil {
		return err
	}
	toolRan := false
	for _, message := range messages {
		switch message.Type {
		case "tool_call_message":
			fmt.Println("Tool call:", message.ToolCall.Name)
		case "tool_return_message":
			fmt.Printf("Output:    %s (%s)\n", message.ToolReturn, message.Status)
			toolRan = toolRan || message.Status == "success"
		case "assistant_message":
			fmt.Println("Agent:    ", message.Content)
		}
	}
	if !toolRan {
		return errors.New("the agent did not run its tool successfully")
	}
	return nil
}

func (d v1Demo) detach(ctx context.Context) error {
	toolID, err := d.terraform.output(ctx, "tool_id")
	if err != nil {
		return err
	}
	path := "/v1/agents/" + d.agentID + "/tools/detach/" + toolID
	fmt.Println(http.MethodPatch, path)
	return callLetta(ctx, d.server, http.MethodPatch, path, nil, nil)
}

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
