package client

import (
	"encoding/json"
	"net/http"
)

var runTool = endpoint[runRequest, ToolResult]{method: http.MethodPost, path: "/tools/run", retry: once}

type runRequest struct {
	Name            string          `json:"name"`
	SourceCode      string          `json:"source_code"`
	SourceType      string          `json:"source_type"`
	JSONSchema      json.RawMessage `json:"json_schema"`
	PipRequirements []Requirement   `json:"pip_requirements,omitempty"`
	Args            json.RawMessage `json:"args"`
}

// ToolResult is what a tool returned. Its text is untrusted.
type ToolResult struct {
	// Status is "success" or "error". Letta answers 200 for both.
	Status string   `json:"status"`
	Return string   `json:"tool_return"`
	Stderr []string `json:"stderr"`
}

// Succeeded reports whether the tool ran and raised nothing.
func (r ToolResult) Succeeded() bool { return r.Status == "success" }
