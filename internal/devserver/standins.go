package devserver

import (
	"terraform-provider-letta/internal/devserver/e2b"
	"terraform-provider-letta/internal/devserver/model"
)

const (
	// TemplateName is what the server is given as E2B_SANDBOX_TEMPLATE_ID.
	TemplateName = e2b.TemplateName
	// TemplateID is what a sandbox reports as E2B_TEMPLATE_ID.
	TemplateID = e2b.TemplateID
	// ModelKey, and any key that starts with it, is accepted by the model stand-in.
	ModelKey = model.Key
	// ServerModelKey is the server's own OpenAI and Anthropic key.
	ServerModelKey = ModelKey + "-of-the-server"
)

type (
	// Model is the stand-in for OpenAI and Anthropic.
	Model = model.StandIn
	// ModelRequest is a chat request that the model received.
	ModelRequest = model.Request
	// ModelMessage is one message of a ModelRequest.
	ModelMessage = model.Message
	// ModelTool is a tool that a ModelRequest offers.
	ModelTool = model.Tool
	// E2B is the stand-in for E2B's cloud.
	E2B = e2b.StandIn
	// Sandbox is the record of one sandbox.
	Sandbox = e2b.Sandbox
)

// StartModel starts the model stand-in alone, without Letta. The caller closes it.
func StartModel() (*Model, error) {
	return model.Start()
}
