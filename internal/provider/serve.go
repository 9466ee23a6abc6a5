package provider

import (
	"context"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
)

// Serve runs the provider until Terraform is done with it.
func Serve(ctx context.Context, version string, options providerserver.ServeOpts) error {
	// The framework would write a trace that Terraform parses and throws away: half of a plan's CPU time.
	if !slices.ContainsFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "TF_LOG") }) {
		for _, level := range []string{"TF_LOG_SDK", "TF_LOG_SDK_FRAMEWORK", "TF_LOG_SDK_PROTO"} {
			if err := os.Setenv(level, "off"); err != nil {
				return err
			}
		}
	}
	// The framework makes much garbage beside a small heap, and collecting it as often as Go would takes a quarter of the rest.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
	return providerserver.Serve(ctx, New(version), options)
}
