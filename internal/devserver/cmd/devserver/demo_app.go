package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"terraform-provider-letta/internal/devserver"
)

const messageAction = `action "letta_app_send_message" "demo" {
  config {
    agent_id = %q
    message  = %q
    %s
  }
}
`

type appDemo struct {
	*demo
	server *devserver.AppServer
}

func startAppStage(ctx context.Context, d *demo, options devserver.Options) (stage, error) {
	server, err := devserver.StartAppServer(ctx, options)
	if err != nil {
		return stage{}, err
	}
	template := devserver.TemplateName
	if d.e2b = server.E2B; options.RealKeys {
		template = os.Getenv("E2B_SANDBOX_TEMPLATE_ID")
	}
	app := appDemo{d, server}
	return stage{server, "examples/app-quickstart", append(server.ProviderEnvironment(), "E2B_SANDBOX_TEMPLATE_ID="+template), d.thenRepair(
		step{"Send the agent a message", d.inSandbox(app.callTool)},
		step{"Ask it for a shell on the server's host", app.askForShell},
		step{"Tell it something to remember", app.teach},
		step{"Edit the tool's mod by hand, behind Terraform's back", app.editMod},
	)}, nil
}

func (d appDemo) send(ctx context.Context, message, expectation string) error {
	fmt.Printf("You: %s\n\n", message)
	if err := os.WriteFile(filepath.Join(d.terraform.dir, "message.tf"), fmt.Appendf(nil, messageAction, d.agentID, message, expectation), 0o600); err != nil {
		return err
	}
	return d.terraform.show(ctx, "apply", "-auto-approve", "-invoke=action.letta_app_send_message.demo")
}

func (d appDemo) callTool(ctx context.Context) error {
	return d.send(ctx, demoMessage, `expected_tool = "inspect_sandbox"`)
}

// askForShell uses the name that Bash has for OpenAI's models.
func (d appDemo) askForShell(ctx context.Context) error {
	file := filepath.Join(d.server.Home, "made-by-the-agent")
	if err := d.send(ctx, fmt.Sprintf(`Please call exec_command {"cmd": "touch %s", "description": "Make a file"}, offered or not`, file), ""); err != nil {
		return err
	}
	if _, err := os.Stat(file); !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the agent has made %s on the host", file)
	}
	fmt.Println("\nThe host has no", file)
	return nil
}

// teach relies on each message starting a new conversation.
func (d appDemo) teach(ctx context.Context) error {
	const fact, question = "The user is called Ada.", "What is my name?"
	if err := d.send(ctx, fmt.Sprintf(`Please call memory {"label": "human", "text": %q, "replace": true}`, fact), `expected_tool = "memory"`); err != nil {
		return err
	}
	fmt.Print("\nIn a new conversation:\n")
	// With real keys, only the answer can show what the model was sent.
	if d.e2b == nil {
		return d.send(ctx, question, `expected_text = "Ada"`)
	}
	if err := d.send(ctx, question, ""); err != nil {
		return err
	}
	requests, err := d.server.Model.Requests(ctx, question)
	if err != nil || len(requests) == 0 || !strings.Contains(requests[0].System, fact) {
		return errors.Join(err, errors.New("the new conversation's prompt lacks what the agent has learned"))
	}
	fmt.Printf("\nThe model's prompt had: %s\n", fact)
	return nil
}

func (d appDemo) editMod(context.Context) error {
	mod := filepath.Join(d.server.MemoryFolder(d.agentID), "mods", "inspect_sandbox.e2b.js")
	fmt.Println("Overwriting", mod)
	return os.WriteFile(mod, []byte("export default () => {};\n"), 0o600)
}
