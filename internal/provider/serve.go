package provider

import (
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
)

// Serve runs the provider until Terraform is done with it.
func Serve(address, version string, options ...tf6server.ServeOpt) error {
	// The framework would write a trace that Terraform parses and throws away: half of a plan's CPU time.
	if !slices.ContainsFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "TF_LOG") }) {
		for _, level := range []string{"TF_LOG_SDK", "TF_LOG_SDK_FRAMEWORK", "TF_LOG_SDK_PROTO"} {
			if err := os.Setenv(level, "off"); err != nil {
				return err
			}
		}
	}
	// It also makes much garbage beside a small heap. Collecting as often as Go would takes a quarter of the rest.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
	return tf6server.Serve(address, func() tfprotov6.ProviderServer {
		provider := NewInProcess(version)
		server, _ := provider.Server.(frameworkServer)
		return releasingServer{&onceWarningServer{frameworkServer: versionCheckingServer{untestedWarningServer{server, provider}, provider}}}
	}, options...)
}
