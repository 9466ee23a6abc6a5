package base

import (
	"cmp"
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"terraform-provider-letta/internal/api"
	"terraform-provider-letta/internal/provider/kit"
)

// A resource's unfinished work is in the client's journal under the resource's ID. recompile_pending only shows it in the plan.

// releasedStaleAgentsKey is where versions 0.1.0 and 0.2.0 listed, in private state, the agents left to recompile.
const releasedStaleAgentsKey = "stale_agents"

// FinishWork ends an update or a delete of something that shows in prompts. It does what earlier applies have left,
// and returns the write's error or its own.
func (d *Data) FinishWork(ctx context.Context, private kit.PrivateState, state *tfsdk.State, diags *diag.Diagnostics, err error) error {
	journal := d.Client.Journal(stateID(ctx, *state, diags))
	if err == nil {
		err = journal.Finish(ctx)
	}
	if stale, _ := privateValue[[]string](ctx, private, releasedStaleAgentsKey); err == nil {
		err = d.Client.Recompile(ctx, stale...)
	}
	if err == nil {
		diags.Append(private.SetKey(ctx, releasedStaleAgentsKey, nil)...)
	} else if errors.As(err, new(*api.StalePromptError)) {
		// A plan without a refresh must show the work too.
		diags.Append(state.SetAttribute(ctx, path.Root("recompile_pending"), true)...)
	}
	return err
}

// ReadFailed is Wording.ReadFailed for what shows in prompts. A resource that is gone stays in the
// state while an apply that was cut short has left work to do.
func (d *Data) ReadFailed(ctx context.Context, resp *resource.ReadResponse, noun, name string, err error) bool {
	if errors.Is(err, api.ErrNotFound) {
		pending, failed := d.showWork(ctx, resp)
		if err = cmp.Or(failed, err); pending {
			resp.Diagnostics.Append(kit.CopyIdentity(ctx, resp.State, resp.Identity)...)
			return true
		}
	}
	return Report.ReadFailed(ctx, resp, noun, name, err)
}

// RefreshWork comes last in Read, and sets recompile_pending.
func (d *Data) RefreshWork(ctx context.Context, resp *resource.ReadResponse) {
	_, err := d.showWork(ctx, resp)
	resp.Diagnostics.Append(Report.APIError("look for an unfinished apply", "", err))
}

func (d *Data) showWork(ctx context.Context, resp *resource.ReadResponse) (pending bool, err error) {
	work, err := d.Client.Journal(stateID(ctx, resp.State, &resp.Diagnostics)).Pending(ctx)
	if err != nil {
		return false, err
	}
	pending = len(work) > 0 || kit.HasMarker(ctx, resp.Private, releasedStaleAgentsKey)
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("recompile_pending"), pending)...)
	return pending, nil
}
