package agent

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64default"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit"
	"terraform-provider-letta/internal/provider/v1/base"
)

func (r *fleetResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	tags := setvalidator.ValueStringsAre(stringvalidator.LengthAtLeast(1))
	protection := fleetProtection.Attribute()
	protection.MarkdownDescription = "Refuse, at plan, to destroy or replace the fleet, which would detach its tools, blocks and folders from every member, " +
		"or to unset a value that members would keep. " +
		"To lift it, set it to false and apply that first. Defaults to true."
	resp.Schema = schema.Schema{
		MarkdownDescription: "Keeps the agents that an application creates up to date, such as one for each end user.\n\n" +
			"It finds them by their tags, and sets only what is configured. It never creates or deletes an agent, and never changes what one has learned. " +
			"Each change reaches the next request to the model, in open conversations too. " +
			"A fleet needs no import: creating one takes on the agents that exist. See the guide [Fleets](../guides/fleets.md).",
		Attributes: map[string]schema.Attribute{
			"id": kit.IDAttribute("An ID that the provider makes up. Letta has no object for a fleet."),
			"match_tags": schema.SetAttribute{
				MarkdownDescription: "Members have all of these tags. Hidden agents can be members, and sleeptime companions cannot. " +
					"An agent that stops being a member keeps all that it has.",
				ElementType: types.StringType,
				Required:    true,
				Validators:  []validator.Set{setvalidator.SizeAtLeast(1), tags},
			},
			"exclude_tags": fleetSetAttribute("Members have none of these tags.", tags),
			"rollout_percent": kit.NumberAttribute("The share of members to keep up to date, from 0 to 100. They are picked by a hash of their ID, "+
				"so raising it only adds members. The rest are left alone.", client.Everyone, int64validator.Between(0, client.Everyone)),

			"system": schema.StringAttribute{
				MarkdownDescription: "The system prompt. When unset, each member keeps its own.",
				Optional:            true,
				Validators:          []validator.String{stringvalidator.LengthAtLeast(1)},
			},
			"model": schema.StringAttribute{
				MarkdownDescription: "The model's handle, as in `openai/gpt-4o-mini`. When unset, each member keeps its own.",
				Optional:            true,
				Validators:          []validator.String{kit.ValidHandle()},
			},
			"context_window_limit": schema.Int64Attribute{
				MarkdownDescription: "How many tokens of context a member uses. When unset, each keeps its own limit.",
				Optional:            true,
				Validators:          []validator.Int64{int64validator.Between(1024, 100_000_000)},
			},
			"model_settings": fleetSettingsAttribute(),

			"builtin_tools": fleetLinksAttribute("built-in tools, by name", kit.CheckText("Unknown built-in tool", checkBuiltinTool)),
			"tool_ids":      fleetLinksAttribute("custom and MCP tools, with their approval rules", kit.ValidID("tool")),
			"block_ids":     fleetLinksAttribute("shared blocks", kit.ValidID("block")),
			"folder_ids":    fleetLinksAttribute("folders", kit.ValidID("source")),
			"memory":        fleetMemoryAttribute(),

			"deletion_protection": protection,
			"timeouts":            fleetTimeoutsAttribute(ctx),

			"out_of_date": schema.Int64Attribute{
				MarkdownDescription: "How many of the members within `rollout_percent` differ from the fleet as it was last applied. The next apply repairs them.",
				Computed:            true,
				Default:             int64default.StaticInt64(0),
			},
			"create_body": schema.StringAttribute{
				MarkdownDescription: "The JSON to post to `/v1/agents/` for a new member that is up to date. " +
					"The application adds what the fleet does not set, such as a `name`, or a `model` if that is unset here. " +
					"With `folder_ids`, it must then post to the agent's `/recompile`.",
				Computed: true,
			},
			"sandbox_mismatch": base.SandboxMismatchAttribute(),
		},
	}
}

func fleetSetAttribute(description string, validators ...validator.Set) schema.SetAttribute {
	attribute := kit.TagsAttribute()
	attribute.MarkdownDescription, attribute.Validators = description+" Defaults to none.", validators
	return attribute
}

func fleetLinksAttribute(objects string, valid validator.String) schema.SetAttribute {
	return fleetSetAttribute("Members have at least these "+objects+", beside their own. One that leaves the list is detached from them.",
		setvalidator.ValueStringsAre(valid))
}

func fleetSettingsAttribute() schema.SingleNestedAttribute {
	attribute := modelSettingsAttribute()
	attribute.MarkdownDescription = "How the model is called. For a key that is unset, each member keeps its own value: the defaults are those of a new one. " +
		"A key that Letta would not send to a member's model is refused."
	return attribute
}

func fleetMemoryAttribute() schema.MapNestedAttribute {
	text := blockTextAttributes()
	return schema.MapNestedAttribute{
		MarkdownDescription: "Blocks that each member has of its own, by label. A member that lacks the label gets a new block. " +
			"A block that exists is never changed or detached, whatever becomes of its entry. When unset, no block is made.",
		Optional: true,
		NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
			"initial_value": schema.StringAttribute{
				MarkdownDescription: "Text that a new block starts with. The member owns it from then on. Defaults to empty.",
				Optional:            true,
			},
			"description": schema.StringAttribute{
				MarkdownDescription: "What the model is told that a new block is for. " +
					"Defaults to empty, except that Letta describes a `human` or `persona` block that is made at sign-up.",
				Optional: true,
			},
			"limit":     text["limit"],
			"read_only": kit.FlagAttribute("Stop the member from editing the text."),
		}},
		Validators: []validator.Map{mapvalidator.KeysAre(validLabel())},
	}
}

func fleetTimeoutsAttribute(ctx context.Context) schema.Attribute {
	attribute, _ := timeouts.Attributes(ctx, timeouts.Opts{
		Create: true, CreateDescription: "For the first rollout, such as `\"30m\"`. Defaults to 2 hours.",
		Update: true, UpdateDescription: "For each later one. Defaults to 2 hours.",
		Delete: true, DeleteDescription: "For detaching the fleet's links. Defaults to 2 hours.",
	}).(schema.SingleNestedAttribute)
	attribute.MarkdownDescription = "How long a rollout may take. It then stops with an error, and the next apply does the rest. Defaults to 2 hours."
	return attribute
}
