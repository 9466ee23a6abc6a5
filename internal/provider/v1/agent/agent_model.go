package agent

import (
	"cmp"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-letta/internal/api"
	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit"
)

type agentModel struct {
	ID                     types.String `tfsdk:"id"`
	Name                   types.String `tfsdk:"name"`
	Description            types.String `tfsdk:"description"`
	System                 types.String `tfsdk:"system"`
	AgentType              types.String `tfsdk:"agent_type"`
	Model                  types.String `tfsdk:"model"`
	ModelEndpoint          types.String `tfsdk:"model_endpoint"`
	Embedding              types.String `tfsdk:"embedding"`
	ContextWindowLimit     types.Int64  `tfsdk:"context_window_limit"`
	ModelSettings          types.Object `tfsdk:"model_settings"`
	CompactionSettings     types.Object `tfsdk:"compaction_settings"`
	Tags                   types.Set    `tfsdk:"tags"`
	Metadata               types.Map    `tfsdk:"metadata"`
	Timezone               types.String `tfsdk:"timezone"`
	MessageBufferAutoclear types.Bool   `tfsdk:"message_buffer_autoclear"`
	MaxFilesOpen           types.Int64  `tfsdk:"max_files_open"`
	FileViewCharLimit      types.Int64  `tfsdk:"per_file_view_window_char_limit"`
	EnableSleeptime        types.Bool   `tfsdk:"enable_sleeptime"`
	SleeptimeSettings      types.Object `tfsdk:"sleeptime_settings"`
	SleeptimeAgentID       types.String `tfsdk:"sleeptime_agent_id"`
	Memory                 types.Map    `tfsdk:"memory"`
	BuiltinTools           types.Set    `tfsdk:"builtin_tools"`
	ToolIDs                types.Set    `tfsdk:"tool_ids"`
	BlockIDs               types.Set    `tfsdk:"block_ids"`
	FolderIDs              types.Set    `tfsdk:"folder_ids"`
	ToolRules              types.List   `tfsdk:"tool_rules"`
	Env                    types.Map    `tfsdk:"env"`
	Secrets                types.Map    `tfsdk:"secrets_wo"`
	SecretsVersion         types.Int64  `tfsdk:"secrets_wo_version"`
	SecretsRevision        types.Int64  `tfsdk:"secrets_revision"`
	DeletionProtection     types.Bool   `tfsdk:"deletion_protection"`
	MissingApprovalRules   types.Set    `tfsdk:"missing_approval_rules"`
	RecompilePending       types.Bool   `tfsdk:"recompile_pending"`
	SandboxMismatch        types.Bool   `tfsdk:"sandbox_mismatch"`
}

// toAPI gives all but the memory, which takes two sides, and the secrets, which only the configuration has.
func (m agentModel) toAPI() client.AgentSpec {
	return client.AgentSpec{
		Name:                   m.Name.ValueString(),
		System:                 m.System.ValueString(),
		Type:                   m.AgentType.ValueString(),
		Embedding:              m.Embedding.ValueString(),
		Description:            m.Description.ValueString(),
		Model:                  m.Model.ValueString(),
		Endpoint:               m.ModelEndpoint.ValueString(),
		Settings:               settingsToAPI(m.ModelSettings, m.ContextWindowLimit),
		Compaction:             compactionToAPI(m.CompactionSettings),
		Tags:                   kit.StringsOf(m.Tags),
		Metadata:               kit.StringMapOf(m.Metadata),
		Timezone:               m.Timezone.ValueString(),
		MessageBufferAutoclear: m.MessageBufferAutoclear.ValueBool(),
		Sleeptime:              m.sleeptimeToAPI(),
		MaxFilesOpen:           kit.PointerTo[int64](m.MaxFilesOpen),
		FileViewCharLimit:      kit.PointerTo[int64](m.FileViewCharLimit),
		Env:                    kit.StringMapOf(m.Env),
		BuiltinTools:           kit.StringsOf(m.BuiltinTools),
		ToolIDs:                kit.StringsOf(m.ToolIDs),
		BlockIDs:               kit.StringsOf(m.BlockIDs),
		FolderIDs:              kit.StringsOf(m.FolderIDs),
		Rules:                  rulesToAPI(m.ToolRules),
	}
}

// changeFrom gives the difference between the state and this plan. For a create, the state is the zero model.
func (m agentModel) changeFrom(state agentModel, seen *seenAgent) api.Change[client.AgentSpec] {
	change := api.Change[client.AgentSpec]{From: state.toAPI(), To: m.toAPI()}
	protection := state.DeletionProtection
	if state.ID.IsNull() {
		protection = m.DeletionProtection
	}
	change.To.Memory = memoryOf(m.Memory).toAPI(memoryOf(state.Memory), protection.ValueBool())
	seen.complete(&change)
	return change
}

// applied fills in what the plan left for the server to decide.
func (m agentModel) applied(agent *client.Agent) agentModel {
	decided := func(planned types.String, live string) types.String {
		if planned.IsUnknown() {
			return kit.NullIfEmpty(live)
		}
		return planned
	}
	m.ID = types.StringValue(agent.ID)
	m.Name = decided(m.Name, agent.Name)
	m.System = decided(m.System, agent.System)
	m.Embedding = decided(m.Embedding, agent.Embedding.HandleOrName())
	m.SleeptimeAgentID = decided(m.SleeptimeAgentID, agent.CompanionID())
	if kit.IsSet(m.Memory) {
		m.Memory = memoryOf(m.Memory).withIDs(agent).value()
	}
	return m
}

// fromAPI refreshes everything but the memory and the companion's settings, which can take more reads.
func (m agentModel) fromAPI(agent *client.Agent, defaults client.ModelSettings) agentModel {
	maxFiles, viewChars := client.DefaultFileLimits(agent.LLMConfig.ContextWindow)
	live := agent.LLMConfig.Settings()

	m.ID = types.StringValue(agent.ID)
	m.Name = types.StringValue(agent.Name)
	m.Description = types.StringValue(agent.Description)
	m.System = kit.NullIfEmpty(agent.System)
	m.AgentType = types.StringValue(agent.Type)
	m.Model = types.StringValue(agent.LLMConfig.HandleOrName())
	m.ModelEndpoint = types.StringPointerValue(kit.Reported(m.ModelEndpoint, &agent.LLMConfig.Endpoint, nil))
	m.Embedding = kit.NullIfEmpty(agent.Embedding.HandleOrName())
	m.ContextWindowLimit = types.Int64PointerValue(kit.Reported(m.ContextWindowLimit, live.ContextWindow, defaults.ContextWindow))
	m.ModelSettings = settingsFromAPI(m.ModelSettings, live, defaults)
	m.CompactionSettings = compactionFromAPI(m.CompactionSettings, agent.CompactionOrDefault())
	m.Tags = kit.StringSet(agent.Tags)
	m.Metadata = kit.StringMap(agent.Metadata.Text())
	m.Timezone = types.StringValue(cmp.Or(agent.Timezone, client.DefaultTimezone))
	m.MessageBufferAutoclear = types.BoolValue(agent.MessageBufferAutoclear)
	m.MaxFilesOpen = types.Int64PointerValue(kit.Reported(m.MaxFilesOpen, &agent.MaxFilesOpen, &maxFiles))
	m.FileViewCharLimit = types.Int64PointerValue(kit.Reported(m.FileViewCharLimit, &agent.FileViewCharLimit, &viewChars))
	m.EnableSleeptime = types.BoolValue(agent.Sleeptime())
	m.SleeptimeAgentID = kit.NullIfEmpty(agent.CompanionID())
	if m.SleeptimeSettings.IsNull() {
		m.SleeptimeSettings = kit.ValueOf[types.Object](sleeptimeSettingsAttribute().GetType(), (*sleeptimeModel)(nil))
	}
	m.Env = envFromAPI(m.Env, agent)

	m.BuiltinTools = refreshedIfSet(m.BuiltinTools, agent.BuiltinTools())
	m.ToolIDs = refreshedIfSet(m.ToolIDs, agent.ToolIDs())
	m.BlockIDs = refreshedIfSet(m.BlockIDs, agent.BlockIDs(memoryOf(m.Memory).ids(), kit.StringsOf(m.BlockIDs)))
	m.FolderIDs = refreshedIfSet(m.FolderIDs, agent.FolderIDs())
	if !m.ToolRules.IsNull() {
		m.ToolRules = rulesFromAPI(m.ToolRules, agent.OwnRules(rulesToAPI(m.ToolRules)))
	}
	m.DeletionProtection = kit.ProtectedUnlessSet(m.DeletionProtection)
	m.MissingApprovalRules = kit.StringSet(agent.MissingApprovals())
	return m
}

func refreshedIfSet(prior types.Set, live []string) types.Set {
	if prior.IsNull() {
		return prior
	}
	return kit.StringSet(live)
}
