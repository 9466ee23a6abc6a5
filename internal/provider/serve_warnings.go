package provider

import (
	"context"
	"slices"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// step is one of the calls that Terraform makes for a resource.
type step int

const (
	validating step = iota
	reading
	planning
	applying
)

// onceWarningServer keeps a plan, or an apply, from giving one warning twice.
type onceWarningServer struct {
	frameworkServer
	// firstGiven has the step that first gave each warning, by its words.
	firstGiven sync.Map
}

// Terraform validates all resources in one process, and each one again in the process that plans it. The first
// process cannot tell a plan from `terraform validate`, so both warn.
func (s *onceWarningServer) ValidateResourceConfig(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	resp, err := s.frameworkServer.ValidateResourceConfig(ctx, req)
	if err == nil {
		resp.Diagnostics = s.withoutRepeats(validating, resp.Diagnostics)
	}
	return resp, err
}

func (s *onceWarningServer) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	resp, err := s.frameworkServer.ReadResource(ctx, req)
	if err == nil {
		resp.Diagnostics = s.withoutRepeats(reading, resp.Diagnostics)
	}
	return resp, err
}

func (s *onceWarningServer) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	resp, err := s.frameworkServer.PlanResourceChange(ctx, req)
	if err == nil {
		resp.Diagnostics = s.withoutRepeats(planning, resp.Diagnostics)
	}
	return resp, err
}

func (s *onceWarningServer) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	resp, err := s.frameworkServer.ApplyResourceChange(ctx, req)
	if err == nil {
		resp.Diagnostics = s.withoutRepeats(applying, resp.Diagnostics)
	}
	return resp, err
}

// withoutRepeats drops the warnings that another step has given. Within one step, equal words are
// about different resources, and Terraform adds which.
func (s *onceWarningServer) withoutRepeats(current step, diagnostics []*tfprotov6.Diagnostic) []*tfprotov6.Diagnostic {
	return slices.DeleteFunc(diagnostics, func(d *tfprotov6.Diagnostic) bool {
		if !isWarning(d) {
			return false
		}
		first, _ := s.firstGiven.LoadOrStore([2]string{d.Summary, d.Detail}, current)
		return first != current
	})
}

func isWarning(d *tfprotov6.Diagnostic) bool {
	return d.Severity == tfprotov6.DiagnosticSeverityWarning
}
