package model

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// reply is a text, or a call if tool is set.
type reply struct {
	text      string
	tool      string
	arguments string
	callID    string
}

type arguments map[string]json.RawMessage

var callOrder = regexp.MustCompile(`\b([Kk]eep calling|[Cc]all) ([\w-]+)\s*`)

func decide(r Request) (reply, error) {
	order, since := lastOrder(r.Messages)
	if strings.Contains(order, "fail the model") {
		return reply{}, errors.New("the stand-in model was told to fail")
	}
	text := "This is the stand-in model."
	if at := callOrder.FindStringSubmatchIndex(order); at != nil {
		forever, name, rest := strings.HasSuffix(order[at[2]:at[3]], "calling"), order[at[4]:at[5]], order[at[1]:]
		tool, offered := r.tool(name)
		// A real model can name a tool that it was never offered.
		if strings.Contains(order, "offered or not") {
			tool.Name, offered = name, true
		}
		if offered && (forever || !called(since, name)) {
			args, err := readArguments(rest)
			return call(tool, args, true), err
		}
		text = fmt.Sprintf("I have no tool named %s.", name)
	}
	for _, message := range since {
		if message.Role == "tool" {
			text = "The tool returned: " + message.Text
		}
	}
	return say(r, text), nil
}

// say answers with text, in the way that the request allows.
func say(r Request, text string) reply {
	// Older agent types speak only through this tool.
	if tool, offered := r.tool("send_message"); offered {
		quoted, _ := json.Marshal(text)
		return call(tool, arguments{"message": quoted}, false)
	}
	if r.ToolRequired && len(r.Tools) > 0 {
		return call(r.Tools[0], arguments{}, false)
	}
	return reply{text: text}
}

// call adds the arguments that older agent types put into every tool's schema.
func call(tool Tool, args arguments, wantsResult bool) reply {
	var schema struct {
		Properties arguments `json:"properties"`
	}
	_ = json.Unmarshal(tool.Parameters, &schema)
	for name, value := range map[string]string{
		"request_heartbeat": fmt.Sprint(wantsResult),
		"thinking":          `"Doing as I was told."`,
		"inner_thoughts":    `"Doing as I was told."`,
	} {
		if schema.Properties[name] != nil && args[name] == nil {
			args[name] = json.RawMessage(value)
		}
	}
	encoded, _ := json.Marshal(args)
	return reply{tool: tool.Name, arguments: string(encoded), callID: "call_" + rand.Text()[:24]}
}

func readArguments(text string) (arguments, error) {
	args := arguments{}
	if !strings.HasPrefix(text, "{") {
		return args, nil
	}
	if err := json.NewDecoder(strings.NewReader(text)).Decode(&args); err != nil {
		return arguments{}, fmt.Errorf("the arguments after the tool's name are not a JSON object: %w", err)
	}
	return args, nil
}

// lastOrder returns what the user said last, and the messages since then.
func lastOrder(messages []Message) (string, []Message) {
	for i, message := range slices.Backward(messages) {
		if message.Role != "user" {
			continue
		}
		// Letta can wrap the user's text in JSON, and sends its heartbeats and alerts in the user's role.
		var wrapped struct{ Type, Message string }
		if json.Unmarshal([]byte(message.Text), &wrapped) != nil || wrapped.Type == "" {
			return message.Text, messages[i+1:]
		}
		if wrapped.Type == "user_message" {
			return wrapped.Message, messages[i+1:]
		}
	}
	return "", nil
}

func called(messages []Message, tool string) bool {
	return slices.ContainsFunc(messages, func(m Message) bool { return slices.Contains(m.ToolCalls, tool) })
}

func (r *Request) tool(name string) (Tool, bool) {
	for _, tool := range r.Tools {
		if tool.Name == name {
			return tool, true
		}
	}
	return Tool{}, false
}
