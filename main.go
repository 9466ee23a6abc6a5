// The Terraform provider for Letta, and its `export` and `migrate` commands.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	"terraform-provider-letta/internal/export"
	"terraform-provider-letta/internal/migrate"
	"terraform-provider-letta/internal/provider"
)

// The makefile reads the address from here. A publisher changes it to their registry's.
const address = "terraform.local/local/letta"

// version is set by the linker.
var version = "dev"

const usage = `This is the Terraform provider for Letta, which Terraform and OpenTofu start by themselves.

  export -out DIR         Write a server's agents and tools as configuration. For more: export -h
  migrate -ids FILE.csv   Copy what a V1 server's agents have learned to an App Server. For more: migrate -h
  -debug                  Wait for Terraform to attach, so that a debugger can be used
`

func main() {
	if len(os.Args) > 1 && os.Args[1] == "export" {
		os.Exit(export.Main(export.Program{Address: address, Version: version, ForAppServer: migrate.Translate}, os.Args[2:], os.Stdout, os.Stderr))
	}
	if len(os.Args) > 1 && os.Args[1] == "migrate" {
		os.Exit(migrate.Main(version, os.Args[2:], os.Stdout, os.Stderr))
	}
	flag.Usage = func() { fmt.Fprint(os.Stderr, usage) }
	debug := flag.Bool("debug", false, "")
	flag.Parse()
	// Terraform sets the variable. Without it a person has started the program, and wants to know what it does.
	if !*debug && os.Getenv("TF_PLUGIN_MAGIC_COOKIE") == "" {
		flag.Usage()
		os.Exit(2)
	}

	var options []tf6server.ServeOpt
	if *debug {
		options = append(options, tf6server.WithManagedDebug())
	}
	if err := provider.Serve(address, version, options...); err != nil {
		log.Fatal(err)
	}
}
