package agent

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64default"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit"
	"terraform-provider-letta/internal/provider/v1/base"
	"terraform-provider-letta/internal/rollout"
)

func (r *fleetResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	tags := setvalidator.ValueStringsAre(stringvalidator.LengthAtLeast(1))
	protection := fleetProtection.Attribute()
	protection.MarkdownDescription = "Refuse, at plan, to destroy or replace the fleet, which would take what it gave from every member. " +
		"To lift that, set it to false and apply that first. It also refuses to unset a value that members would keep, and a first rollout " +
		"over prompts, texts or variables that differ between members. For those two, false takes effect in the same apply. Defaults to true."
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
			"canary_tags": schema.SetAttribute{
				MarkdownDescription: "Members with any of these tags go first, whatever `rollout_percent` is. When unset, only `rollout_percent` decides.",
				ElementType:         types.StringType,
				Optional:            true,
				Validators:          []validator.Set{tags},
			},
			"placeholders": schema.SetAttribute{
				MarkdownDescription: "Keys of each member's metadata. `{{KEY}}` in `system` and in the texts of `memory` is replaced by the member's value, as plain text. " +
					"Other braces are text. A member that lacks a key is named in the plan, and left alone. When unset, nothing is replaced.",
				ElementType: types.StringType,
				Optional:    true,
				Validators:  []validator.Set{tags},
			},
			"rollout_percent": kit.NumberAttribute("The share of members to keep up to date, from 0 to 100. They are picked by a hash of their ID, "+
				"so raising it only adds members. The rest get only approval rules, and the rollback of an edit that has not reached everyone.", rollout.Everyone, int64validator.Between(0, rollout.Everyone)),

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
			"model_endpoint": schema.StringAttribute{
				MarkdownDescription: "The address at which Letta calls `model`, such as a gateway's. Letta sends the model provider's key there. When unset, each member keeps its own.",
				Optional:            true,
				Validators:          []validator.String{kit.CheckText("Invalid address", checkEndpoint), stringvalidator.AlsoRequires(path.MatchRoot("model"))},
			},
			"embedding": schema.StringAttribute{
				MarkdownDescription: "The embedding model's handle. Without one, a member's search of its archival memory finds nothing. When unset, each member keeps its own.",
				Optional:            true,
				Validators:          []validator.String{kit.ValidHandle()},
			},
			"context_window_limit": schema.Int64Attribute{
				MarkdownDescription: "How many tokens of context a member uses. When unset, each keeps its own limit.",
				Optional:            true,
				Validators:          []validator.Int64{int64validator.Between(1024, 100_000_000)},
			},
			"model_settings":      fleetSettingsAttribute(),
			"compaction_settings": fleetCompactionAttribute(),

			"builtin_tools": fleetLinksAttribute("built-in tools, by name", kit.CheckText("Unknown built-in tool", checkBuiltinTool)),
			"tool_ids":      fleetLinksAttribute("custom and MCP tools, with their approval rules", kit.ValidID("tool")),
			"block_ids":     fleetLinksAttribute("shared blocks", kit.ValidID("block")),
			"folder_ids":    fleetLinksAttribute("folders", kit.ValidID("source")),
			"tool_rules":    fleetRulesAttribute(),
			"memory":        fleetMemoryAttribute(),

			"metadata":           fleetMapAttribute("keys in their metadata", stringvalidator.NoneOf(client.ReservedMetadataKeys()...)),
			"env":                fleetMapAttribute("environment variables for their tools, which are no secret and show in the plan", kit.ValidVariableName()),
			"secrets_wo":         fleetSecretsAttribute(),
			"secrets_wo_version": fleetSecretsVersionAttribute(),
			"secrets_revision":   kit.SecretsRevisionAttribute(),

			"deletion_protection": protection,
			"timeouts":            fleetTimeoutsAttribute(ctx),

			"out_of_date": schema.Int64Attribute{
				MarkdownDescription: "How many members differ from the fleet as it was last applied, other than by waiting outside the canary. The next apply repairs them.",
				Computed:            true,
				Default:             int64default.StaticInt64(0),
			},
			"behind": schema.Int64Attribute{
				MarkdownDescription: "How many members the last apply left waiting outside the canary. A refresh lowers it when some are gone, and a sign-up does not raise it.",
				Computed:            true,
			},
			"canary_ids": schema.ListAttribute{
				MarkdownDescription: "The IDs of at most 20 members that the last apply reached, those with `canary_tags` first, for a pipeline to check. It is empty at a `rollout_percent` of 100.",
				ElementType:         types.StringType,
				Computed:            true,
			},
			"create_body": schema.StringAttribute{
				MarkdownDescription: "The JSON to post to `/v1/agents/` for a new member that is up to date. " +
					"The application adds what the fleet does not set, such as a `name`, or a `model` if that is unset here. " +
					"It has all but `secrets_wo`, and the application fills in its placeholders. With `folder_ids`, it must then post to the agent's `/recompile`.",
				Computed: true,
			},
			"sandbox_mismatch": base.SandboxMismatchAttribute(),
		},
	}
}

const takenBack = " One that is removed here is taken from the members that got it from the fleet."

func fleetMapAttribute(objects string, validKey validator.String) schema.MapAttribute {
	return schema.MapAttribute{
		MarkdownDescription: "Members have at least these " + objects + ", beside their own." + takenBack + " When unset, the fleet gives none.",
		ElementType:         types.StringType,
		Optional:            true,
		Validators:          []validator.Map{mapvalidator.KeysAre(validKey)},
	}
}

// fleetSecretsAttribute is not marked sensitive. Terraform never shows its value, and would plan the mark as a change to an earlier state.
func fleetSecretsAttribute() schema.MapAttribute {
	attribute := fleetMapAttribute("secret environment variables for their tools, which are kept out of the state, the plan and `create_body`", kit.ValidVariableName())
	attribute.WriteOnly = true
	return attribute
}

func fleetSecretsVersionAttribute() schema.Int64Attribute {
	attribute := kit.SecretVersionAttribute(secretsAttribute)
	attribute.MarkdownDescription = "When set, members get new values of `secrets_wo` only when this number changes. A member that lacks a key gets it regardless. " +
		"Use it for a value that differs on every run. When unset, each plan compares the values with every member's."
	return attribute
}

func fleetRulesAttribute() schema.ListNestedAttribute {
	attribute := toolRulesAttribute()
	attribute.MarkdownDescription = "Members have at least these rules, beside their own." + takenBack +
		" A `requires_approval` rule goes to every member, whatever `rollout_percent` is. When unset, the fleet gives none."
	attribute.Computed, attribute.PlanModifiers = false, nil
	return attribute
}

func fleetCompactionAttribute() schema.SingleNestedAttribute {
	attribute := compactionAttribute()
	attribute.MarkdownDescription = "How a member summarizes a conversation that has outgrown its window. " +
		"For a key that is unset, each member keeps its own value, except that Letta resets the prompt when `mode` changes."
	return attribute
}

func fleetSetAttribute(description string, validators ...validator.Set) schema.SetAttribute {
	attribute := kit.TagsAttribute()
	attribute.MarkdownDescription, attribute.Validators = description+" Defaults to none.", validators
	return attribute
}

func fleetLinksAttribute(objects string, valid validator.String) schema.SetAttribute {
	return fleetSetAttribute("Members have at least these "+objects+", beside their own."+takenBack,
		setvalidator.ValueStringsAre(valid))
}

func fleetSettingsAttribute() schema.SingleNestedAttribute {
	attribute := modelSettingsAttribute()
	attribute.MarkdownDescription = "How the model is called. For a key that is unset, each member keeps its own value: the defaults are those of a new one. " +
		"A key that Letta would not send to a member's model is refused."
	return attribute
}

func fleetMemoryAttribute() schema.MapNestedAttribute {
	attributes := blockTextAttributes()
	value, _ := attributes["value"].(schema.StringAttribute)
	value.MarkdownDescription = "Text that the configuration owns, in each member's own block. The block is then read-only by default. " +
		"When unset, the member owns the text."
	attributes["value"] = value
	attributes["description"] = schema.StringAttribute{
		MarkdownDescription: "What the model is told that the block is for. " +
			"Defaults to empty, except that Letta describes a `human` or `persona` block that is made at sign-up.",
		Optional: true,
	}
	return schema.MapNestedAttribute{
		MarkdownDescription: "Blocks that each member has of its own, by label. A member that lacks the label gets a new block. " +
			"A block that exists follows its entry only if that has a `value`. No block is ever detached. When unset, no block is made.",
		Optional:     true,
		NestedObject: schema.NestedAttributeObject{Attributes: attributes},
		Validators:   []validator.Map{mapvalidator.KeysAre(validLabel())},
	}
}

func fleetTimeoutsAttribute(ctx context.Context) schema.Attribute {
	attribute, _ := timeouts.Attributes(ctx, timeouts.Opts{
		Create: true, CreateDescription: "For the first rollout, such as `\"30m\"`. Defaults to 2 hours.",
		Update: true, UpdateDescription: "For each later one. Defaults to 2 hours.",
		Delete: true, DeleteDescription: "For taking back what the fleet gave. Defaults to 2 hours.",
	}).(schema.SingleNestedAttribute)
	attribute.MarkdownDescription = "How long a rollout may take. It then stops with an error, and the next apply does the rest. Defaults to 2 hours."
	return attribute
}
