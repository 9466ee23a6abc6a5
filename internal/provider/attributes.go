package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64default"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/listdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/mapdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/setdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-letta/internal/client"
)

// The kinds of attribute that resources have in common. Those with a default say so themselves.

func idAttribute(description string) schema.StringAttribute {
	return schema.StringAttribute{
		MarkdownDescription: description,
		Computed:            true,
		PlanModifiers:       []planmodifier.String{stringplanmodifier.UseStateForUnknown()},
	}
}

// keyAttribute is a part of the object's identity.
func keyAttribute(description string, validators ...validator.String) schema.StringAttribute {
	return schema.StringAttribute{
		MarkdownDescription: description + " A change replaces the resource.",
		Required:            true,
		Validators:          validators,
		PlanModifiers:       []planmodifier.String{stringplanmodifier.RequiresReplace()},
	}
}

func textAttribute(description string) schema.StringAttribute {
	return schema.StringAttribute{
		MarkdownDescription: description + " Defaults to empty.",
		Optional:            true,
		Computed:            true,
		Default:             stringdefault.StaticString(""),
	}
}

// keptTextAttribute keeps its live value when it is unset.
func keptTextAttribute(description string, validators ...validator.String) schema.StringAttribute {
	return schema.StringAttribute{
		MarkdownDescription: description,
		Optional:            true,
		Computed:            true,
		Validators:          append(validators, stringvalidator.LengthAtLeast(1)),
		PlanModifiers:       []planmodifier.String{stringplanmodifier.UseStateForUnknown()},
	}
}

func flagAttribute(description string) schema.BoolAttribute {
	return schema.BoolAttribute{
		MarkdownDescription: description + " Defaults to false.",
		Optional:            true,
		Computed:            true,
		Default:             booldefault.StaticBool(false),
	}
}

func numberAttribute(description string, fallback int64, validators ...validator.Int64) schema.Int64Attribute {
	return schema.Int64Attribute{
		MarkdownDescription: description + " Defaults to " + types.Int64Value(fallback).String() + ".",
		Optional:            true,
		Computed:            true,
		Default:             int64default.StaticInt64(fallback),
		Validators:          validators,
	}
}

func listAttribute(description string, validators ...validator.List) schema.ListAttribute {
	return schema.ListAttribute{
		MarkdownDescription: description + " Defaults to none.",
		ElementType:         types.StringType,
		Optional:            true,
		Computed:            true,
		Default:             listdefault.StaticValue(stringList(nil)),
		Validators:          validators,
	}
}

func tagsAttribute() schema.SetAttribute {
	return schema.SetAttribute{
		MarkdownDescription: "Tags to find it by. Defaults to none.",
		ElementType:         types.StringType,
		Optional:            true,
		Computed:            true,
		Default:             setdefault.StaticValue(stringSet(nil)),
	}
}

func metadataAttribute() schema.MapAttribute {
	return schema.MapAttribute{
		MarkdownDescription: "Your own keys and values. A value that is not a string on the server reads as JSON text, " +
			"and keeps its type until that text changes. Defaults to none.",
		ElementType: types.StringType,
		Optional:    true,
		Computed:    true,
		Default:     mapdefault.StaticValue(stringMap(nil)),
		Validators:  []validator.Map{mapvalidator.KeysAre(stringvalidator.NoneOf(client.ReservedMetadataKeys()...))},
	}
}

// faultAttribute is always planned false. Read sets it for a fault that no argument can show, which
// puts the repair in the plan.
func faultAttribute(description string) schema.BoolAttribute {
	return schema.BoolAttribute{MarkdownDescription: description, Computed: true, Default: booldefault.StaticBool(false)}
}

// exactSetAttribute is exact when set, and left alone when unset.
func exactSetAttribute(description string, validators ...validator.Set) schema.SetAttribute {
	return schema.SetAttribute{
		MarkdownDescription: description,
		ElementType:         types.StringType,
		Optional:            true,
		Computed:            true,
		Validators:          validators,
		PlanModifiers:       []planmodifier.Set{leftAloneWhenUnset{}},
	}
}

// leftAloneWhenUnset plans no change for an unset attribute. Planning null would read as a removal.
type leftAloneWhenUnset struct{}

func (leftAloneWhenUnset) Description(context.Context) string {
	return "When unset, the live value is left alone."
}

func (m leftAloneWhenUnset) MarkdownDescription(ctx context.Context) string {
	return m.Description(ctx)
}

func (leftAloneWhenUnset) PlanModifySet(_ context.Context, req planmodifier.SetRequest, resp *planmodifier.SetResponse) {
	if req.ConfigValue.IsNull() {
		resp.PlanValue = req.StateValue
	}
}

func (leftAloneWhenUnset) PlanModifyList(_ context.Context, req planmodifier.ListRequest, resp *planmodifier.ListResponse) {
	if req.ConfigValue.IsNull() {
		resp.PlanValue = req.StateValue
	}
}
