package agent

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-letta/internal/api"
	"terraform-provider-letta/internal/provider/kit"
	"terraform-provider-letta/internal/provider/v1/base"
)

// newTools gives the known IDs that tool_ids has and the state does not.
func newTools(plan, state agentModel) []string {
	return api.Without(kit.StringsOf(plan.ToolIDs), kit.StringsOf(state.ToolIDs))
}

func (r *agentResource) checkSandbox(ctx context.Context, config, plan, state agentModel, heldBuiltinTools []string, writesSecrets bool, diags *diag.Diagnostics) {
	attaches := !kit.Known(plan.ToolIDs) || len(newTools(plan, state)) > 0
	if attaches {
		r.CheckSandboxForChange(ctx, "give tools to this agent", diags)
	}
	r.CheckAgentInSandbox(ctx, base.AgentInSandbox{
		ID: state.ID, Name: plan.Name, ToolIDs: plan.ToolIDs, BuiltinTools: plan.BuiltinTools, HeldBuiltinTools: heldBuiltinTools,
		Variables: api.MergeMap(nil, kit.StringMapOf(config.Secrets), kit.StringMapOf(plan.Env)),
		Changes:   attaches || writesSecrets || kit.Changed(plan.Env, state.Env) || kit.Changed(plan.BuiltinTools, state.BuiltinTools),
	}, diags)
}

func (r *agentResource) requireNewToolsInSandbox(ctx context.Context, plan, state agentModel) diag.Diagnostic {
	ids := newTools(plan, state)
	if len(ids) == 0 {
		return nil
	}
	return r.RequireToolsInSandbox(ctx, "give tools to agent", plan.Name.ValueString(), ids...)
}
