// The Terraform provider for Letta.
package main

import (
	"context"
	"flag"
	"log"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"

	"terraform-provider-letta/internal/provider"
)

// The makefile reads the address from here. A publisher changes it to their registry's.
const address = "terraform.local/local/letta"

// version is set by the linker.
var version = "dev"

func main() {
	debug := flag.Bool("debug", false, "wait for Terraform to attach, so that a debugger can be used")
	flag.Parse()

	err := provider.Serve(context.Background(), version, providerserver.ServeOpts{Address: address, Debug: *debug})
	if err != nil {
		log.Fatal(err)
	}
}
