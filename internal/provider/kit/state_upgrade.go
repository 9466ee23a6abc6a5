package kit

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
)

// AddedInVersion1 upgrades a state of version 0, which lacks these attributes. It gives them their
// defaults, so that a plan without a refresh shows no change.
func AddedInVersion1(defaults map[string]attr.Value) map[int64]resource.StateUpgrader {
	upgrade := func(ctx context.Context, req resource.UpgradeStateRequest, resp *resource.UpgradeStateResponse) {
		var err error
		if resp.State.Raw, err = req.RawState.Unmarshal(resp.State.Schema.Type().TerraformType(ctx)); err != nil {
			resp.Diagnostics.AddError("Cannot read the state", Sentence(err.Error())+" Restore the state from a backup.")
			return
		}
		for name, value := range defaults {
			resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root(name), value)...)
		}
	}
	return map[int64]resource.StateUpgrader{0: {StateUpgrader: upgrade}}
}
