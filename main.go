// The Terraform provider for Letta.
package main

import (
	"flag"
	"log"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	"terraform-provider-letta/internal/provider"
)

// The makefile reads the address from here. A publisher changes it to their registry's.
const address = "terraform.local/local/letta"

// version is set by the linker.
var version = "dev"

func main() {
	debug := flag.Bool("debug", false, "wait for Terraform to attach, so that a debugger can be used")
	flag.Parse()

	var options []tf6server.ServeOpt
	if *debug {
		options = append(options, tf6server.WithManagedDebug())
	}
	if err := provider.Serve(address, version, options...); err != nil {
		log.Fatal(err)
	}
}
