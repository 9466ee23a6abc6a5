package provider

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit"
	"terraform-provider-letta/internal/provider/v1/base"
)

// versionCheckingServer refuses every planned change and action on a V1 server that is too old.
// Only here is a plan final, so only here can a change be told from none.
type versionCheckingServer struct {
	frameworkServer
	provider *InProcess
}

func (s versionCheckingServer) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	resp, err := s.frameworkServer.PlanResourceChange(ctx, req)
	if err != nil || resp.PlannedState == nil {
		return resp, err
	}
	refusal := s.refusal(ctx, req.TypeName)
	if refusal == nil {
		return resp, nil
	}
	changes, err := s.differ(ctx, req.TypeName, req.PriorState, resp.PlannedState)
	if changes {
		resp.Diagnostics = append(resp.Diagnostics, refusal...)
	}
	return resp, err
}

func (s versionCheckingServer) PlanAction(ctx context.Context, req *tfprotov6.PlanActionRequest) (*tfprotov6.PlanActionResponse, error) {
	if refusal := s.refusal(ctx, req.ActionType); refusal != nil {
		return &tfprotov6.PlanActionResponse{Diagnostics: refusal}, nil
	}
	return s.frameworkServer.PlanAction(ctx, req)
}

// refusal is nil unless the type belongs to a V1 server that is too old.
func (s versionCheckingServer) refusal(ctx context.Context, typeName string) []*tfprotov6.Diagnostic {
	server := kit.SharedPart[*client.Client](s.provider.configured)
	if server == nil || strings.HasPrefix(typeName, "letta_app_") {
		return nil
	}
	refusal := base.Report.APIError("apply this "+typeName, "", server.CheckVersion(ctx))
	if refusal == nil {
		return nil
	}
	return []*tfprotov6.Diagnostic{{Severity: tfprotov6.DiagnosticSeverityError, Summary: refusal.Summary(), Detail: refusal.Detail()}}
}

func (s versionCheckingServer) differ(ctx context.Context, typeName string, prior, planned *tfprotov6.DynamicValue) (bool, error) {
	schemas, err := s.GetProviderSchema(ctx, &tfprotov6.GetProviderSchemaRequest{})
	if err != nil {
		return false, err
	}
	valueType := schemas.ResourceSchemas[typeName].ValueType()
	before, err := prior.Unmarshal(valueType)
	if err != nil {
		return false, err
	}
	after, err := planned.Unmarshal(valueType)
	return err == nil && !after.Equal(before), err
}
