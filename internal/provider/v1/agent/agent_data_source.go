package agent

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit"
	"terraform-provider-letta/internal/provider/v1/base"
)

type agentDataSource struct{ base.DataSource }

type agentData struct {
	agentSummary
	IncludeText        types.Bool           `tfsdk:"include_text"`
	System             string               `tfsdk:"system"`
	Embedding          types.String         `tfsdk:"embedding"`
	ContextWindowLimit int64                `tfsdk:"context_window_limit"`
	Timezone           string               `tfsdk:"timezone"`
	EnableSleeptime    bool                 `tfsdk:"enable_sleeptime"`
	Blocks             map[string]blockCore `tfsdk:"blocks"`
	Tools              map[string]string    `tfsdk:"tools"`
	BuiltinTools       types.Set            `tfsdk:"builtin_tools"`
	ToolIDs            types.Set            `tfsdk:"tool_ids"`
	FolderIDs          types.Set            `tfsdk:"folder_ids"`
	SecretKeys         types.Set            `tfsdk:"secret_keys"`
}

func NewDataSource() datasource.DataSource {
	return &agentDataSource{base.DataSource{Name: "agent"}}
}

func (d *agentDataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	attributes := agentSummaryAttributes()
	maps.Copy(attributes, map[string]schema.Attribute{
		"id":                   kit.LookupID("agent", "agent", "name"),
		"name":                 kit.LookupName("The agent's exact name. If several agents have it, the error lists them."),
		"include_text":         includeTextAttribute(),
		"system":               kit.ComputedText("The system prompt."),
		"embedding":            kit.ComputedText("The embedding model's handle. Null if the agent has none."),
		"context_window_limit": kit.ComputedNumber("How many tokens of context the agent uses."),
		"timezone":             kit.ComputedText("The time zone of the times that the model sees."),
		"enable_sleeptime":     kit.ComputedFlag("Whether a companion edits the agent's memory in the background."),
		"blocks":               kit.ComputedObjects("Every block that the agent holds, by label.", blockCoreAttributes()),
		"tools":                kit.ComputedMap("The ID of every tool that the agent holds, built-in ones too, by name."),
		"builtin_tools":        kit.ComputedSet("The names of its built-in tools, without the file tools that come with a folder."),
		"tool_ids":             kit.ComputedSet("The IDs of its custom and MCP tools."),
		"folder_ids":           kit.ComputedSet("The IDs of its folders."),
		"secret_keys":          kit.ComputedSet("The names of its secrets. Their values are never stored."),
	})
	resp.Schema = schema.Schema{
		MarkdownDescription: "An agent as it is now, found by ID or by name. To get what it has learned, set `include_text`.",
		Attributes:          attributes,
	}
}

func (d *agentDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	id := kit.Attribute[types.String](ctx, req.Config, "id", &resp.Diagnostics)
	name := kit.Attribute[types.String](ctx, req.Config, "name", &resp.Diagnostics)
	includeText := kit.Attribute[types.Bool](ctx, req.Config, "include_text", &resp.Diagnostics)
	agent, failure := d.find(ctx, id, name.ValueString())
	if resp.Diagnostics.Append(failure); resp.Diagnostics.HasError() {
		return
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, agentDataOf(agent, includeText))...)
}

func (d *agentDataSource) find(ctx context.Context, id types.String, name string) (*client.Agent, diag.Diagnostic) {
	if kit.IsSet(id) {
		agent, err := d.Client.Agent(ctx, id.ValueString())
		return agent, base.Report.APIError("read agent", id.ValueString(), err)
	}
	lookup := kit.NameLookup{Wording: base.Report, Noun: "agent", Attribute: "name", Name: name, Narrow: "To select by tags, use letta_agents."}
	return kit.OnlyMatch(lookup, d.Client.Agents(ctx, name, nil), func(agent *client.Agent) string {
		return fmt.Sprintf("%s, tags %q", agent.ID, slices.Sorted(slices.Values(agent.Tags)))
	})
}

func agentDataOf(agent *client.Agent, includeText types.Bool) agentData {
	data := agentData{
		agentSummary:       agentSummaryOf(agent),
		IncludeText:        includeText,
		System:             agent.System,
		Embedding:          kit.NullIfEmpty(agent.Embedding.HandleOrName()),
		ContextWindowLimit: agent.LLMConfig.ContextWindow,
		Timezone:           cmp.Or(agent.Timezone, client.DefaultTimezone),
		EnableSleeptime:    agent.Sleeptime(),
		Blocks:             map[string]blockCore{},
		Tools:              map[string]string{},
		BuiltinTools:       kit.StringSet(agent.BuiltinTools()),
		ToolIDs:            kit.StringSet(agent.ToolIDs()),
		FolderIDs:          kit.StringSet(agent.FolderIDs()),
		SecretKeys:         kit.StringSet(slices.Collect(maps.Keys(agent.SecretValues()))),
	}
	for _, block := range agent.Blocks {
		data.Blocks[block.Label] = blockCoreOf(block, includeText.ValueBool())
	}
	for _, tool := range agent.Tools {
		data.Tools[tool.Name] = tool.ID
	}
	return data
}
