package migrate

import (
	"context"
	"maps"
	"slices"
	"strings"

	"terraform-provider-letta/internal/client"
)

// noteGaps lists what an agent has on V1 and will lack, beside its custom tools.
func (t *translator) noteGaps(ctx context.Context, subject string, agent *client.Agent) error {
	for _, tool := range slices.SortedFunc(slices.Values(agent.Tools), func(a, b client.AttachedTool) int { return strings.Compare(a.Name, b.Name) }) {
		writesMemory := strings.Contains(tool.Name, "memory") && !strings.Contains(tool.Name, "search")
		switch {
		case tool.Type.Custom():
		case !tool.Type.Builtin():
			t.gap(subject, "The tool %q comes from an MCP server. Add that server to the App Server's settings on its host, and the tool to allow in letta_app_permissions.", tool.Name)
		case writesMemory && agent.NeedsApproval(tool.Name):
			t.gap(subject, "%s needs approval, and the App Server's memory tool asks for none. To keep a text from the agent, give it a value in memory.", tool.Name)
		case tool.Name == "archival_memory_search" || tool.Name == "semantic_search_files":
			t.gap(subject, "There is no search by meaning. migrate copies passages and documents to files with an index. If that is not enough, write a tool that searches.")
		case slices.Contains([]string{"web_search", "fetch_webpage", "run_code", "run_code_with_tools"}, tool.Name) || client.IsMultiAgentTool(tool.Name):
			t.gap(subject, "The built-in tool %s has no counterpart that is safe for the host. Write it as a letta_app_tool.", tool.Name)
		}
	}
	for _, rule := range agent.OwnRules(nil) {
		// Letta adds the rules of its own tools by itself.
		stock := client.IsBuiltinToolName(rule.ToolName) && (rule.Type == client.RuleContinueLoop || rule.Type == client.RuleExitLoop)
		if !stock && rule.Type != client.RuleRequiresApproval {
			t.gap(subject, "The rule %s for %q is left out, since there are no tool rules. Say it in the system prompt, or enforce it in the tool.", rule.Type, rule.ToolName)
		}
	}
	_, variables := secretsOf(agent, t.sandbox)
	for _, sentence := range variables {
		t.gap(subject, "%s", sentence)
	}
	ownEndpoint, err := t.v1.HasOwnEndpoint(ctx, agent)
	format := agent.LLMConfig.ResponseFormat
	sentences := map[string]bool{
		"Its prompt is for V1's " + agent.Type + " loop, whose tools are not there. Write a new one.":                                    agent.Type != client.DefaultAgentType,
		"Sleeptime is left out. Reflection is the nearest, and needs the host's tools. What it has learned is copied.":                   agent.Sleeptime(),
		"Its metadata is left out, since agents have none. Keep it in the application, by the IDs that migrate writes.":                  len(agent.Metadata.Text()) > 0,
		"Its time zone is left out. Say it in the system prompt.":                                                                        agent.Timezone != "" && agent.Timezone != client.DefaultTimezone,
		"Its response format is left out. Ask for it in the system prompt.":                                                              format != nil && format.Type != "text",
		"It forgets its messages after each run. Have the application start a new conversation for each.":                                agent.MessageBufferAutoclear,
		"Its model has an address of its own. Add a letta_app_model_provider for that, and choose its model with -model.":                ownEndpoint,
		"Its model's provider is left out, since a server has one of each type, and none for Bedrock. Choose another model with -model.": t.handles.lacksProvider(agent),
	}
	for _, sentence := range slices.Sorted(maps.Keys(sentences)) {
		if sentences[sentence] {
			t.gap(subject, "%s", sentence)
		}
	}
	return err
}
