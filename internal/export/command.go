package export

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"terraform-provider-letta/internal/provider/kit"
)

const usage = `Usage: terraform-provider-letta export -out DIR [-name NAME]... [-tag TAG]...

Writes what a Letta server holds as Terraform configuration that imports it.
It changes no object on the server, and runs one probe to see where tools run.
Secrets, learned memory, metadata and text that seems to hold a credential are not written.

  -out DIR     A new or empty folder
  -name NAME   Only the agents with this name, and what they use. Repeat it for more names
  -tag TAG     Only the agents with this tag, and what they use. Repeated, they need every tag

The servers come from the provider's variables. With both addresses, both are exported.

  LETTA_BASE_URL           A V1 (REST) server. With neither address, http://localhost:8283
  LETTA_SERVER_PASSWORD    Its password (or LETTA_API_KEY)
  LETTA_APP_SERVER_URL     An App Server
  LETTA_APP_SERVER_TOKEN   Its token
`

// Main runs the command with the arguments that follow `export`, and gives its exit status.
func Main(program Program, arguments []string, stdout, stderr io.Writer) int {
	dir, selection, err := parse(arguments)
	if errors.Is(err, flag.ErrHelp) {
		fmt.Fprint(stdout, usage)
		return 0
	}
	if err != nil {
		fmt.Fprintf(stderr, "Error: %s\n\n%s", kit.Sentence(err.Error()), usage)
		return 2
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	result, err := export(ctx, program, dir, selection, stderr)
	if err != nil {
		if ctx.Err() != nil {
			err = errors.New("interrupted")
		}
		fmt.Fprintf(stderr, "Error: %s\n\nNothing was exported.\n", err)
		return 1
	}
	result.print(stdout, dir)
	return 0
}

func parse(arguments []string) (dir string, selection kit.Selection, err error) {
	addTo := func(values *[]string) func(string) error {
		return func(value string) error {
			if *values = append(*values, value); value == "" {
				return errors.New("it is empty")
			}
			return nil
		}
	}
	flags := flag.NewFlagSet("export", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&dir, "out", "", "")
	flags.Func("name", "", addTo(&selection.Names))
	flags.Func("tag", "", addTo(&selection.Tags))
	switch err = flags.Parse(arguments); {
	case err != nil:
	case flags.NArg() > 0:
		err = fmt.Errorf("%q follows no flag", flags.Arg(0))
	case dir == "":
		err = errors.New("give the folder to write with -out")
	}
	return dir, selection, err
}
