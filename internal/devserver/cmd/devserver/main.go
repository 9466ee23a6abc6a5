// Command devserver runs a real Letta server for development, and installs the project's pinned programs.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"terraform-provider-letta/internal/devserver"
)

const usage = `usage:
  devserver serve [-without-e2b] [-real-keys]   keep both kinds of server running until Ctrl-C
  devserver run -- COMMAND...                   run tests, and start each server when they first ask for it
  devserver path PROGRAM                        print the path of a pinned program
  devserver demo [-server v1|app|migrate] [-real-keys] ADDRESS VERSION
                                                show a quickstart at work, from the checkout's root`

const interruptedStatus = 130

func main() {
	ctx := untilInterrupted()
	err := dispatch(ctx, os.Args[1:])
	var status exitStatus
	switch {
	case err == nil:
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "Interrupted.")
		os.Exit(interruptedStatus)
	case errors.As(err, &status):
		os.Exit(int(status))
	default:
		fmt.Fprintln(os.Stderr, "devserver:", err)
		os.Exit(1)
	}
}

func dispatch(ctx context.Context, args []string) error {
	switch {
	case len(args) > 0 && args[0] == "serve":
		return serve(ctx, args[1:])
	case len(args) > 0 && args[0] == "demo":
		return runDemo(ctx, args[1:])
	case len(args) > 2 && args[0] == "run" && args[1] == "--":
		return run(ctx, args[2:])
	case len(args) == 2 && args[0] == "path":
		path, err := devserver.Program(ctx, args[1])
		if err == nil {
			fmt.Println(path)
		}
		return err
	default:
		return errors.New(usage)
	}
}

// untilInterrupted is done at the first signal, or when the parent process ends:
// `go run` and make can be killed without passing a signal on.
func untilInterrupted() context.Context {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	parent := os.Getppid()
	go func() {
		defer stop()
		for ctx.Err() == nil && os.Getppid() == parent {
			time.Sleep(200 * time.Millisecond)
		}
	}()
	return ctx
}
