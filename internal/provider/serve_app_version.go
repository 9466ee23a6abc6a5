package provider

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform-provider-letta/internal/provider/app"
	"terraform-provider-letta/internal/provider/kit"
)

// untestedWarningServer warns, at the first type that uses it, of an App Server that is newer than the tested one.
type untestedWarningServer struct {
	frameworkServer
	provider *InProcess
}

func (s untestedWarningServer) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	resp, err := s.frameworkServer.PlanResourceChange(ctx, req)
	if err == nil {
		resp.Diagnostics = s.withWarning(ctx, req.TypeName, resp.Diagnostics)
	}
	return resp, err
}

func (s untestedWarningServer) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	resp, err := s.frameworkServer.ReadResource(ctx, req)
	if err == nil {
		resp.Diagnostics = s.withWarning(ctx, req.TypeName, resp.Diagnostics)
	}
	return resp, err
}

func (s untestedWarningServer) ReadDataSource(ctx context.Context, req *tfprotov6.ReadDataSourceRequest) (*tfprotov6.ReadDataSourceResponse, error) {
	resp, err := s.frameworkServer.ReadDataSource(ctx, req)
	if err == nil {
		resp.Diagnostics = s.withWarning(ctx, req.TypeName, resp.Diagnostics)
	}
	return resp, err
}

func (s untestedWarningServer) withWarning(ctx context.Context, typeName string, diagnostics []*tfprotov6.Diagnostic) []*tfprotov6.Diagnostic {
	data := kit.SharedPart[*app.Data](s.provider.configured)
	if data == nil || !strings.HasPrefix(typeName, "letta_app_") {
		return diagnostics
	}
	if warning := data.UntestedWarning(ctx); warning != nil {
		return append(diagnostics, &tfprotov6.Diagnostic{Severity: tfprotov6.DiagnosticSeverityWarning, Summary: warning.Summary(), Detail: warning.Detail()})
	}
	return diagnostics
}
