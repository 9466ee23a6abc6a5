package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"

	"terraform-provider-letta/internal/devserver"
	"terraform-provider-letta/internal/devserver/process"
)

const (
	demoMessage = "Please call inspect_sandbox and tell me what it finds."
	clockTime   = "15:04:05.000"
)

// demo takes a quickstart through its life on a throw-away server.
type demo struct {
	terraform *workspace
	// e2b is nil with real keys.
	e2b     *devserver.E2B
	agentID string
}

// stage is a running server, and the part of the demo that is its own.
type stage struct {
	io.Closer
	example string
	env     []string
	// steps come after the apply.
	steps []step
}

type step struct {
	title string
	run   func(context.Context) error
}

func runDemo(ctx context.Context, args []string) (err error) {
	d, options := &demo{}, devserver.Options{Progress: os.Stdout}
	flags := flag.NewFlagSet("demo", flag.ExitOnError)
	flags.BoolVar(&options.RealKeys, "real-keys", false, realKeysHelp)
	kind := flags.String("server", "v1", "v1, app or migrate")
	if err := flags.Parse(args); err != nil || flags.NArg() != 2 {
		return errors.New(usage)
	}
	start := map[string]func(context.Context, *demo, devserver.Options) (stage, error){
		"v1": startV1Stage, "app": startAppStage, "migrate": startMigrateStage,
	}[*kind]
	if start == nil {
		return fmt.Errorf("there is no demo for the server %q. Choose v1, app or migrate", *kind)
	}
	notice := standInNotice + "\nTo use OpenAI and E2B, export OPENAI_API_KEY, E2B_API_KEY and E2B_SANDBOX_TEMPLATE_ID,\nand add REAL_KEYS=1 to the command."
	if options.RealKeys {
		notice = "This run uses your OpenAI and E2B keys, and both services charge for it."
	}

	heading("Start a Letta server and build the provider")
	fmt.Printf("%s\n\n", notice)
	server, err := start(ctx, d, options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Close()) }()
	folder, err := process.NewFolder()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, folder.Remove()) }()
	if d.terraform, err = newWorkspace(ctx, folder.Path, server.example, server.env); err != nil {
		return err
	}
	if err := d.terraform.installProvider(ctx, flags.Arg(0), flags.Arg(1)); err != nil {
		return err
	}

	for _, step := range slices.Concat([]step{{"Apply " + server.example, d.apply}}, server.steps) {
		heading(step.title)
		if err := step.run(ctx); err != nil {
			return err
		}
	}
	heading("Done")
	fmt.Println(notice)
	return nil
}

// thenRepair follows steps that end with a change behind Terraform's back.
func (d *demo) thenRepair(steps ...step) []step {
	return append(steps, step{"The next plan finds that", d.findDrift}, step{"Apply repairs it", d.repair}, step{"Destroy", d.destroy})
}

func (d *demo) apply(ctx context.Context) (err error) {
	if err = d.terraform.show(ctx, "apply", "-auto-approve"); err == nil {
		d.agentID, err = d.terraform.output(ctx, "agent_id")
	}
	return err
}

// inSandbox gives a step that calls the tool, and then shows the sandbox that it ran in.
func (d *demo) inSandbox(call func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		if d.e2b == nil {
			defer fmt.Println("\nE2B's dashboard shows when the sandbox started and ended.")
			return call(ctx)
		}
		earlier, err := d.e2b.Sandboxes(ctx)
		if err != nil {
			return err
		}
		if err := call(ctx); err != nil {
			return err
		}
		sandboxes, err := d.e2b.Sandboxes(ctx)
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
}

func (d *demo) findDrift(ctx context.Context) error {
	changes, err := d.terraform.plan(ctx)
	if err == nil && !changes {
		return errors.New("the plan missed the change")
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
