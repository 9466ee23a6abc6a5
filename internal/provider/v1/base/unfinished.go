package base

import (
	"cmp"
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"terraform-provider-letta/internal/api"
	"terraform-provider-letta/internal/provider/kit"
)

// FinishRecompiles follows every write that can change a prompt. It does the recompiles that earlier
// applies left, remembers those that fail, and returns the write's error with any of its own.
func (d *Data) FinishRecompiles(ctx context.Context, private kit.PrivateState, state *tfsdk.State, diags *diag.Diagnostics, err error) error {
	pending := kit.StaleAgents(ctx, private)
	var stale *api.StalePromptError
	if !errors.As(err, &stale) && len(pending) > 0 {
		failed := d.Client.FinishRecompile(ctx, kit.Attribute[types.String](ctx, state, "id", diags).ValueString(), pending...)
		if err = errors.Join(err, failed); failed == nil {
			pending = nil
		}
	}
	if errors.As(err, &stale) {
		pending = append(pending, api.Without(stale.AgentIDs, pending)...)
	}
	diags.Append(kit.RememberStale(ctx, private, state, pending)...)
	return err
}

// ReadFailed is Wording.ReadFailed for what shows in prompts. A resource that is gone stays in the
// state while an apply that was cut short has left work to do.
func (d *Data) ReadFailed(ctx context.Context, resp *resource.ReadResponse, noun, name string, err error) bool {
	if errors.Is(err, api.ErrNotFound) {
		err = cmp.Or(d.findUnfinished(ctx, resp), err)
	}
	return Report.ReadFailed(ctx, resp, noun, name, err)
}

// RefreshRecompile comes last in Read, and sets recompile_pending. An apply that died after a write
// has left an object that differs from the state, so only then is the server asked for its notes.
func (d *Data) RefreshRecompile(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse, differs bool) {
	pending := path.Root("recompile_pending")
	prior := kit.Attribute[types.Bool](ctx, req.State, "recompile_pending", &resp.Diagnostics)
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, pending, prior)...)
	// It is null in an import.
	if !prior.IsNull() && (differs || !resp.State.Raw.Equal(req.State.Raw)) {
		resp.Diagnostics.Append(Report.APIError("look for an unfinished apply", "", d.findUnfinished(ctx, resp)))
	}
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, pending, kit.RecompilePending(ctx, resp.Private))...)
}

// findUnfinished remembers the agents that the server has noted under the resource's ID.
func (d *Data) findUnfinished(ctx context.Context, resp *resource.ReadResponse) error {
	noted, err := d.Client.NotedRecompile(ctx, kit.Attribute[types.String](ctx, resp.State, "id", &resp.Diagnostics).ValueString())
	if len(noted) > 0 {
		remembered := kit.StaleAgents(ctx, resp.Private)
		resp.Diagnostics.Append(kit.RememberStale(ctx, resp.Private, &resp.State, append(remembered, api.Without(noted, remembered)...))...)
	}
	return err
}
