package provider

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
)

// Serve runs the provider until Terraform is done with it.
func Serve(ctx context.Context, version string, options providerserver.ServeOpts) error {
	// The framework would write a trace that Terraform parses and throws away: half of a plan's CPU time.
	if !slices.ContainsFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "TF_LOG") }) {
		if err := os.Setenv("TF_LOG_SDK", "off"); err != nil {
			return err
		}
	}
	return providerserver.Serve(ctx, New(version), options)
}
