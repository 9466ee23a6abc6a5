package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"

	"terraform-provider-letta/internal/devserver"
	"terraform-provider-letta/internal/devserver/process"
)

const (
	demoExample = "examples/quickstart"
	demoMessage = "Please call inspect_sandbox and tell me what it finds."
	clockTime   = "15:04:05.000"
)

// demo takes the quickstart through its life on a throw-away server.
type demo struct {
	server    *devserver.Server
	terraform *workspace
	realKeys  bool

	agentID, toolID string
}

func runDemo(ctx context.Context, args []string) (err error) {
	d := &demo{}
	flags := flag.NewFlagSet("demo", flag.ExitOnError)
	flags.BoolVar(&d.realKeys, "real-keys", false, realKeysHelp)
	if err := flags.Parse(args); err != nil || flags.NArg() != 2 {
		return errors.New(usage)
	}
	notice := standInNotice + "\nTo use OpenAI and E2B, export OPENAI_API_KEY, E2B_API_KEY and E2B_SANDBOX_TEMPLATE_ID,\nand run: make demo REAL_KEYS=1"
	if d.realKeys {
		notice = "This run uses your OpenAI and E2B keys, and both services charge for it."
	}

	heading("Start a Letta server and build the provider")
	fmt.Printf("%s\n\n", notice)
	if d.server, err = devserver.Start(ctx, devserver.Options{RealKeys: d.realKeys, Progress: os.Stdout}); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.server.Close()) }()
	folder, err := process.NewFolder()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, folder.Remove()) }()
	if d.terraform, err = newWorkspace(ctx, folder.Path, demoExample, d.server); err != nil {
		return err
	}
	if err := d.terraform.installProvider(ctx, flags.Arg(0), flags.Arg(1)); err != nil {
		return err
	}

	for _, step := range []struct {
		title string
		run   func(context.Context) error
	}{
		{"Apply " + demoExample, d.apply},
		{"Send the agent a message", d.sendMessage},
		{"Detach the tool by hand, behind Terraform's back", d.detach},
		{"The next plan finds that", d.findDrift},
		{"Apply repairs it", d.repair},
		{"Destroy", d.destroy},
	} {
		heading(step.title)
		if err := step.run(ctx); err != nil {
			return err
		}
	}
	heading("Done")
	fmt.Println(notice)
	return nil
}

func (d *demo) apply(ctx context.Context) (err error) {
	if err := d.terraform.show(ctx, "apply", "-auto-approve"); err != nil {
		return err
	}
	if d.agentID, err = d.terraform.output(ctx, "agent_id"); err != nil {
		return err
	}
	d.toolID, err = d.terraform.output(ctx, "tool_id")
	return err
}

func (d *demo) sendMessage(ctx context.Context) error {
	earlier, err := d.server.E2B.Sandboxes(ctx)
	if err != nil {
		return err
	}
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
	if d.realKeys {
		fmt.Println("\nE2B's dashboard shows when the sandbox started and ended.")
		return nil
	}
	sandboxes, err := d.server.E2B.Sandboxes(ctx)
	if err != nil {
		return err
	}
	if len(sandboxes) == len(earlier) {
		return errors.New("the tool did not run in a sandbox")
	}
	for _, sandbox := range sandboxes[len(earlier):] {
		fmt.Printf("\nSandbox %s, from the template %s\n  started %s\n  ended   %s\n",
			sandbox.ID, sandbox.Template, sandbox.Started.Format(clockTime), sandbox.Ended.Format(clockTime))
	}
	return nil
}

func (d *demo) detach(ctx context.Context) error {
	path := "/v1/agents/" + d.agentID + "/tools/detach/" + d.toolID
	fmt.Println(http.MethodPatch, path)
	return callLetta(ctx, d.server, http.MethodPatch, path, nil, nil)
}

func (d *demo) findDrift(ctx context.Context) error {
	changes, err := d.terraform.plan(ctx)
	if err == nil && !changes {
		return errors.New("the plan missed the detached tool")
	}
	return err
}

func (d *demo) repair(ctx context.Context) error {
	if err := d.terraform.show(ctx, "apply", "-auto-approve"); err != nil {
		return err
	}
	fmt.Println()
	changes, err := d.terraform.plan(ctx)
	if changes {
		return errors.New("the plan is not empty after the repair")
	}
	return err
}

// destroy hides its plan, which would push the rest of the demo off the screen.
func (d *demo) destroy(ctx context.Context) error {
	if err := d.terraform.run(ctx, io.Discard, "plan", "-destroy", "-out", "destroy.tfplan"); err != nil {
		return err
	}
	return d.terraform.show(ctx, "apply", "destroy.tfplan")
}

func heading(title string) {
	fmt.Printf("\n==> %s\n\n", title)
}
