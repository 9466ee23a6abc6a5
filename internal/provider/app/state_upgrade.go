package app

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-letta/internal/provider/kit"
)

// Releases 0.1.0 and 0.2.0 wrote version 0 of these schemas.

func (r *agentResource) UpgradeState(context.Context) map[int64]resource.StateUpgrader {
	return kit.AddedInVersion1(map[string]attr.Value{"recompile_pending": types.BoolValue(false), "sandbox_mismatch": types.BoolValue(false)})
}

func (r *permissionsResource) UpgradeState(context.Context) map[int64]resource.StateUpgrader {
	return kit.AddedInVersion1(map[string]attr.Value{"allow": kit.StringSet(nil)})
}

func (r *scheduleResource) UpgradeState(context.Context) map[int64]resource.StateUpgrader {
	return kit.AddedInVersion1(map[string]attr.Value{"mod_outdated": types.BoolValue(false)})
}
