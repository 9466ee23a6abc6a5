package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// protectedKey marks, in private state, a plan for an object that is protected.
const protectedKey = "protected"

// protection guards an object that holds what an agent has learned. The value in the state decides,
// so lifting it takes an apply of its own.
type protection struct {
	noun string
	// loss is what a delete would take with it.
	loss string
}

func (p protection) attribute() schema.BoolAttribute {
	return schema.BoolAttribute{
		MarkdownDescription: fmt.Sprintf("Refuse, at plan, to destroy or replace the %s, which would lose %s. "+
			"To lift it, set it to false and apply that first. Defaults to true, after an import too.", p.noun, p.loss),
		Optional: true,
		Computed: true,
		Default:  booldefault.StaticBool(true),
	}
}

// plan refuses a destroy or a replacement before anything that depends on the object is removed.
// It reports whether there is a plan left to work on.
func (p protection) plan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) bool {
	switch {
	case req.Plan.Raw.IsNull():
		resp.Diagnostics.Append(p.check(ctx, req.State)...)
		return false
	case req.State.Raw.IsNull():
		// Terraform plans a replacement a second time, with no state and the first plan's private data.
		if hasMarker(ctx, req.Private, protectedKey) {
			resp.Diagnostics.Append(p.refusal("replace"))
		}
	default:
		protected := attribute[types.Bool](ctx, req.State, "deletion_protection", &resp.Diagnostics)
		resp.Diagnostics.Append(setMarker(ctx, resp.Private, protectedKey, protected.ValueBool())...)
	}
	return !resp.Diagnostics.HasError()
}

// check is for Delete as well, because a tainted resource is replaced without being asked.
func (p protection) check(ctx context.Context, state tfsdk.State) (diags diag.Diagnostics) {
	if attribute[types.Bool](ctx, state, "deletion_protection", &diags).ValueBool() {
		id := attribute[types.String](ctx, state, "id", &diags).ValueString()
		diags.Append(protection{noun: p.noun + " " + id, loss: p.loss}.refusal("destroy"))
	}
	return diags
}

func (p protection) refusal(verb string) diag.Diagnostic {
	return diag.NewAttributeErrorDiagnostic(path.Root("deletion_protection"), "Protected from deletion", fmt.Sprintf(
		"This would %s the %s, and lose %s.\n\nTo go ahead, set deletion_protection = false and apply that on its own first "+
			"(after `terraform untaint`, if the resource is tainted). To keep it and stop managing it, use a `removed` block with destroy = false.",
		verb, p.noun, p.loss))
}

// protectedUnlessSet gives the value to store: an import is protected.
func protectedUnlessSet(prior types.Bool) types.Bool {
	return types.BoolValue(prior.IsNull() || prior.ValueBool())
}
