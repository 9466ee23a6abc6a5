package client

import (
	"maps"
	"reflect"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var gpt4o = Model{Handle: "openai/gpt-4o", Name: "gpt-4o", EndpointType: "openai", ContextWindow: 128_000}

func wholeSpec() AgentSpec {
	return AgentSpec{
		Name: "name", System: "System.", Type: "react_agent", Embedding: "openai/small", Endpoint: "https://gateway", Description: "Why.", Model: "openai/o3",
		Settings: ModelSettings{
			ContextWindow: new(int64(9000)), Temperature: new(0.0), MaxOutputTokens: new(int64(7)), ParallelToolCalls: new(false), Strict: new(true),
			ReasoningEffort: new("low"), ReasoningBudgetTokens: new(int64(0)), ResponseFormat: &ResponseFormat{Type: "json_schema", JSONSchema: OptionalJSON(`{"a":1}`)},
		},
		Compaction: CompactionSpec{
			Model: new("openai/mini"), Prompt: new("Sum up."), Mode: new("all"), PromptAcknowledgement: new(false), ClipChars: new(int64(9)), SlidingWindowPercentage: new(0.5),
		},
		Tags: []string{"a.b"}, Metadata: map[string]string{"a.b": "", "": "empty"}, Timezone: "Asia/Tokyo", MessageBufferAutoclear: true,
		Sleeptime: SleeptimeSpec{On: true, Model: "openai/mini", Frequency: 2}, MaxFilesOpen: new(int64(2)), FileViewCharLimit: new(int64(3)),
		Env: map[string]string{"REGION": "eu"}, BuiltinTools: []string{"web_search"}, ToolIDs: []string{"tool"}, BlockIDs: []string{"block"}, FolderIDs: []string{"folder"},
		Rules: []ToolRule{{Type: RuleRunFirst, ToolName: "a", Args: OptionalJSON(`{"x":1}`)}},
		Memory: MemorySpec{Blocks: []MemoryBlock{
			{BlockSpec: BlockSpec{Label: "value.x/y", Value: new("Text."), Description: new("Who."), Limit: 500, ReadOnly: true}},
		}},
	}
}

// A field that is added to AgentSpec fails this test until it is in wholeSpec, and then until it has a setting.
func TestEveryFieldOfASpecIsASetting(t *testing.T) {
	whole := wholeSpec()
	for _, value := range []any{whole, whole.Settings, whole.Compaction, whole.Sleeptime} {
		for field, of := range reflect.ValueOf(value).Fields() {
			// Secrets are compared as Env, by the callers that have their values.
			if of.IsZero() && field.Name != "Secrets" {
				t.Errorf("wholeSpec lacks %s", field.Name)
			}
		}
	}
	if diff := cmp.Diff(whole, SpecOf(whole.Parts())); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if parts := (AgentSpec{}).Parts(); len(parts) > 0 {
		t.Errorf("an empty spec has %v", parts)
	}
}

func TestEqualValuesAreEqualParts(t *testing.T) {
	rule := func(args, note string) map[string]string {
		return AgentSpec{Rules: []ToolRule{{Type: RuleRunFirst, ToolName: "a", Args: OptionalJSON(args), Note: note}}}.Parts()
	}
	if !maps.Equal(rule(`{"b": 1.0, "a": 2}`, declaredNote), rule(`{"a":2,"b":1}`, "")) || maps.Equal(rule(`{"a":2}`, ""), rule(`{"a":3}`, "")) {
		t.Error("rules are not compared by value")
	}
}

func TestAMembersChangeHoldsOnlyWhatIsDue(t *testing.T) {
	live := &Agent{
		LLMConfig: LLMConfig{Model: gpt4o, Temperature: 0.9}, Metadata: Metadata{"old": jsonOf("x"), "own": jsonOf("y")},
		Tools:  []AttachedTool{{ID: "old", Type: toolTypeCustom}, {ID: "own", Type: toolTypeCustom}},
		Blocks: []*Block{{ID: "block", Label: "persona", Value: "Old.", Limit: 9, ReadOnly: true}},
	}
	fresh := BlockSpec{Label: "persona", InitialValue: "Empty.", Limit: 500}
	wanted := AgentSpec{
		System: "New.", Model: "openai/o3", ToolIDs: []string{"new", "unshown"}, Memory: MemorySpec{Blocks: []MemoryBlock{{BlockSpec: fresh}}},
		Settings: ModelSettings{ContextWindow: new(int64(128_000)), Temperature: new(0.2)},
	}
	edited := func(value string, readOnly bool) AgentSpec {
		prior := live.Spec().Memory.Blocks[0]
		next := prior
		next.Value, next.ReadOnly, next.Prior = &value, readOnly, &prior.BlockSpec
		return AgentSpec{Memory: MemorySpec{Blocks: []MemoryBlock{next}}}
	}
	type changes = []AgentChange
	for _, tt := range []struct {
		give, take []string
		want       changes
	}{
		{want: changes{{}}},
		{give: []string{"system"}, want: changes{{To: AgentSpec{System: "New."}}}},
		{give: []string{"tool_ids.new"}, want: changes{{From: AgentSpec{ToolIDs: []string{}}, To: AgentSpec{ToolIDs: []string{"new"}}}}},
		{take: []string{"tool_ids.old"}, want: changes{{From: AgentSpec{ToolIDs: []string{"old"}}, To: AgentSpec{ToolIDs: []string{}}}}},
		{take: []string{"metadata.old"}, want: changes{{From: AgentSpec{Metadata: map[string]string{"old": "x"}}}}},
		{give: []string{"model"}, want: changes{{To: AgentSpec{Model: "openai/o3", Settings: ModelSettings{ContextWindow: new(int64(128_000))}}}}},
		{give: []string{"model_settings.temperature"}, want: changes{{To: AgentSpec{Settings: wanted.Settings}}}},
		{give: []string{"memory/value.persona"}, want: changes{{To: edited("", true)}}},
		{take: []string{"memory/read_only.persona"}, want: changes{{To: edited("Old.", false)}}},
		{give: []string{"memory.persona"}, take: []string{"block_ids.block"}, want: changes{
			{From: AgentSpec{BlockIDs: []string{"block"}}, To: AgentSpec{BlockIDs: []string{}}},
			{From: AgentSpec{BlockIDs: []string{"block"}}, To: AgentSpec{BlockIDs: []string{}, Memory: wanted.Memory}},
		}},
	} {
		give := map[string]string{}
		for _, part := range tt.give {
			give[part] = wanted.Parts()[part]
		}
		if diff := cmp.Diff(tt.want, live.ChangesFor(wanted, give, tt.take)); diff != "" {
			t.Errorf("giving %q and taking %q (-want +got):\n%s", tt.give, tt.take, diff)
		}
	}
}

func TestSignUpBody(t *testing.T) {
	const settings = `"model_settings":{"provider_type":"openai","temperature":0.2,"parallel_tool_calls":false,"strict":false,"reasoning":{"reasoning_effort":"medium"}},"reasoning":true`
	cool := ModelSettings{Temperature: new(0.2)}
	for _, tt := range []struct {
		model  Model
		member AgentSpec
		want   string
	}{
		{member: AgentSpec{Secrets: map[string]string{"KEY": "hush"}}, want: `{"tags":["customer"]}`},
		{gpt4o, AgentSpec{System: `<a href="x">`}, `{"model":"openai/gpt-4o","system":"<a href=\"x\">","tags":["customer"]}`},
		{member: AgentSpec{Settings: ModelSettings{ContextWindow: new(int64(9000))}}, want: `{"context_window_limit":9000,"tags":["customer"]}`},
		{gpt4o, AgentSpec{Settings: cool}, `{"model":"openai/gpt-4o",` + settings + `,"tags":["customer"]}`},
		{
			member: AgentSpec{
				ToolIDs: []string{"b", "a"}, BuiltinTools: []string{"web_search"}, BlockIDs: []string{"c"}, FolderIDs: []string{"d"},
				Memory: MemorySpec{Blocks: []MemoryBlock{{BlockSpec: BlockSpec{Label: "human", InitialValue: "Empty.", Limit: 500}}}},
			},
			want: `{"tags":["customer"],"memory_blocks":[{"label":"human","value":"Empty.","limit":500,"read_only":false}],` +
				`"tools":["web_search"],"tool_ids":["a","b"],"block_ids":["c"],"folder_ids":["d"]}`,
		},
	} {
		tt.member.Tags = []string{"customer"}
		if got, err := tt.member.signUpBody(tt.model); err != nil || got != tt.want {
			t.Errorf("got %s, %v\nwant %s", got, err, tt.want)
		}
	}
}

func TestWhichRulesNeedATool(t *testing.T) {
	for _, tt := range []struct {
		rule ToolRule
		want bool
	}{
		{ToolRule{Type: RuleRunFirst, ToolName: "going"}, true},
		{ToolRule{Type: RuleRequiredBeforeExit, ToolName: "going"}, true},
		{ToolRule{Type: RuleConstrainChildren, ToolName: "staying", Children: []string{"going"}}, true},
		{ToolRule{Type: RuleConditional, ToolName: "staying", ChildOutputMapping: map[string]string{"x": "going"}}, true},
		{ToolRule{Type: RuleParentLastTool, ToolName: "going", Children: []string{"staying"}}, true},
		{ToolRule{Type: RuleConstrainChildren, ToolName: "going", Children: []string{"staying"}}, false},
		{ToolRule{Type: RuleExitLoop, ToolName: "going"}, false},
		{ToolRule{Type: RuleRunFirst, ToolName: "never held"}, false},
		{ToolRule{Type: RuleRunFirst, ToolName: "going", Note: declaredNote}, false},
	} {
		agent := &Agent{ToolRules: []ToolRule{tt.rule}, Tools: []AttachedTool{{ID: "1", Name: "going"}, {ID: "2", Name: "staying"}}}
		if err := agent.CheckToolUnneeded("1"); (err != nil) != tt.want {
			t.Errorf("%+v: got %v", tt.rule, err)
		}
		if names := tt.rule.renamed("going", "gone").ToolNames(); slices.Contains(names, "going") || len(names) != len(tt.rule.ToolNames()) {
			t.Errorf("%+v: renamed, it names %q", tt.rule, names)
		}
	}
}
