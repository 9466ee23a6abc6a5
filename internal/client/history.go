package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"terraform-provider-letta/internal/api"
)

// By default Letta turns calls of send_message into answers, and drops the results of the calls beside them.
var listHistory = endpoint[none, []historyPart]{
	method: http.MethodGet, path: "/agents/{agent_id}/messages", retry: api.Repeatable,
	query: url.Values{"order": {"asc"}, "use_assistant_message": {"false"}},
}

// ErrListChanged means that the object at which a page was to start has been deleted.
var ErrListChanged = errors.New("the list changed while it was being read")

// StoredMessage is one message of an agent's history.
type StoredMessage struct {
	Date time.Time
	// Text has a paragraph for each part, which starts with who speaks or what happens.
	Text string
}

// historyPart is what Letta lists. One stored message can have several parts, all with its ID.
type historyPart struct {
	ID   string    `json:"id"`
	Date time.Time `json:"date"`
	Type string    `json:"message_type"`
	Name string    `json:"name"`
	// Content is a string, or a list of texts and images.
	Content   json.RawMessage `json:"content"`
	Reasoning string          `json:"reasoning"`
	Summary   string          `json:"summary"`
	Calls     []struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"tool_calls"`
	Returns []struct {
		Status string          `json:"status"`
		Return json.RawMessage `json:"tool_return"`
	} `json:"tool_returns"`
	Approvals json.RawMessage `json:"approvals"`
}

func (p historyPart) ObjectID() string { return p.ID }

// isPrompt reports whether the part is a compiled prompt, which Letta keeps among the messages and rewrites.
func (p historyPart) isPrompt() bool {
	return p.Type == "system_message" && strings.Contains(contentText(p.Content), "<memory_metadata>")
}

func (p historyPart) paragraphs() (paragraphs []string) {
	for _, call := range p.Calls {
		paragraphs = append(paragraphs, fmt.Sprintf("call of %s: %s", call.Name, call.Arguments))
	}
	for _, result := range p.Returns {
		paragraphs = append(paragraphs, fmt.Sprintf("result (%s): %s", result.Status, contentText(result.Return)))
	}
	if len(paragraphs) > 0 {
		return paragraphs
	}
	speaker := strings.ReplaceAll(strings.TrimSuffix(p.Type, "_message"), "_", " ")
	if p.Name != "" {
		speaker += " " + p.Name
	}
	return []string{speaker + ": " + cmp.Or(contentText(p.Content), p.Reasoning, p.Summary, string(p.Approvals))}
}

// contentText gives the type of each part that is not text, as in [image].
func contentText(content json.RawMessage) string {
	var text string
	var parts []struct{ Type, Text string }
	if len(content) == 0 || json.Unmarshal(content, &text) == nil {
		return text
	}
	if json.Unmarshal(content, &parts) != nil {
		return string(content)
	}
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = cmp.Or(part.Text, "["+part.Type+"]")
	}
	return strings.Join(texts, "\n")
}

// History lists the messages of all of an agent's conversations, oldest first. It holds one page at a time.
func (c *Client) History(ctx context.Context, agentID string) iter.Seq2[StoredMessage, error] {
	fetch := pagesOf(c, listHistory, nil, agentID)
	return func(yield func(StoredMessage, error) bool) {
		// The limit counts messages and the answer has parts, so only an empty page shows the end.
		for after := ""; ; {
			page, err := fetch(ctx, after)
			if err == nil && slices.ContainsFunc(page, func(part historyPart) bool { return part.ID == after }) {
				err = ErrListRepeats
			}
			if err != nil {
				yield(StoredMessage{}, err)
			}
			if err != nil || len(page) == 0 {
				return
			}
			after = page[len(page)-1].ID
			for _, message := range storedMessages(page) {
				if !yield(message, nil) {
					return
				}
			}
		}
	}
}

func storedMessages(parts []historyPart) (messages []StoredMessage) {
	for i, part := range parts {
		switch text := strings.Join(part.paragraphs(), "\n"); {
		case part.isPrompt():
		case i > 0 && parts[i-1].ID == part.ID:
			messages[len(messages)-1].Text += "\n" + text
		default:
			messages = append(messages, StoredMessage{part.Date, text})
		}
	}
	return messages
}

// AgentPassages lists the passages of all of an agent's archives, oldest first. It holds one page at a time.
func (c *Client) AgentPassages(ctx context.Context, agentID string) iter.Seq2[*Passage, error] {
	fetch := pagesOf(c, listAgentPassages, nil, agentID)
	return func(yield func(*Passage, error) bool) {
		// Each page starts with the last passage of the one before. After a passage that has been deleted,
		// Letta gives an empty page, which would otherwise pass for the end.
		for after, overlap := "", ""; ; {
			page, err := fetch(ctx, after)
			if err == nil && overlap != "" && (len(page) == 0 || page[0].ID != overlap) {
				err = ErrListChanged
			}
			if err != nil {
				yield(nil, err)
				return
			}
			for _, passage := range page {
				if passage.ID != overlap && !yield(passage, nil) {
					return
				}
			}
			if len(page) < pageSize {
				return
			}
			after, overlap = page[len(page)-2].ID, page[len(page)-1].ID
		}
	}
}

// Documents lists the files of a folder with their text, oldest first. It leaves out those that Letta could
// not process. One that is still being processed is an error.
func (c *Client) Documents(ctx context.Context, folderID string) iter.Seq2[*File, error] {
	return func(yield func(*File, error) bool) {
		for file, err := range pagesOf(c, listFiles, nil, folderID).all(ctx) {
			if err == nil && (file.Status == fileFailed || strings.HasPrefix(file.Name, StagedPrefix)) {
				continue
			}
			if err == nil {
				file.Text, _, err = c.FileText(ctx, folderID, file)
			}
			if err == nil && file.Text == "" && file.Status != fileCompleted {
				err = fmt.Errorf("Letta has not finished reading the document %q. Wait for it, or delete it", file.Name)
			}
			if !yield(file, err) || err != nil {
				return
			}
		}
	}
}

// NeedsApproval reports whether a call of the tool stops for approval, or is meant to.
func (a *Agent) NeedsApproval(tool string) bool {
	return slices.Contains(approvalsIn(a.ToolRules), tool) || slices.Contains(a.impliedApprovals(), tool)
}
