package client

import (
	"encoding/json"
	"slices"
	"testing"

	"terraform-provider-letta/internal/api"
)

func decode[T any](t *testing.T, document string) *T {
	t.Helper()
	value := new(T)
	if err := json.Unmarshal([]byte(document), value); err != nil {
		t.Fatal(err)
	}
	return value
}

func wantJSON(t *testing.T, name string, got any, want string) {
	t.Helper()
	if encoded, err := json.Marshal(got); err != nil || !api.SameJSON(encoded, []byte(want)) {
		t.Errorf("%s: %v\n got %s\nwant %s", name, err, encoded, want)
	}
}

func TestAgentPatchHoldsOnlyThePlannedChange(t *testing.T) {
	type entries = map[string]string
	live := decode[Agent](t, `{"id": "agent-1", "name": "theirs", "description": "Theirs.", "system": "Theirs.", "timezone": "Asia/Tokyo",
		"tags": ["ours", "theirs"], "metadata": {"ours": "1", "theirs": [2], "terraform_create_id": "x"}, "max_files_open": 7, "per_file_view_window_char_limit": 25000,
		"secrets": [{"key": "SEEN", "value": "1"}, {"key": "LATE", "value": "2"}, {"key": "PLAIN", "value": "3"}], "llm_config": {"context_window": 128000}}`)
	for name, c := range map[string]struct {
		from, to AgentSpec
		want     string
	}{
		"nothing":          {AgentSpec{System: "Ours.", Tags: []string{"gone"}}, AgentSpec{System: "Ours.", Tags: []string{"gone"}}, `{}`},
		"what is there":    {AgentSpec{System: "Old."}, AgentSpec{System: "Theirs."}, `{}`},
		"a cleared text":   {AgentSpec{Description: "Ours."}, AgentSpec{}, `{"description": ""}`},
		"an unset prompt":  {AgentSpec{System: "Ours."}, AgentSpec{}, `{}`},
		"tags":             {AgentSpec{Tags: []string{"ours"}}, AgentSpec{Tags: []string{"new"}}, `{"tags": ["theirs", "new"]}`},
		"a limit, cleared": {AgentSpec{MaxFilesOpen: new(int64(7))}, AgentSpec{}, `{"max_files_open": 10}`},
		"metadata": {
			AgentSpec{Metadata: entries{"ours": "1"}}, AgentSpec{Metadata: entries{"new": "3"}},
			`{"metadata": {"new": "3", "theirs": [2], "terraform_create_id": "x"}}`,
		},
		"env": {AgentSpec{Env: entries{"PLAIN": "3"}}, AgentSpec{Env: entries{"NEW": "4"}}, `{"secrets": {"SEEN": "1", "LATE": "2", "NEW": "4"}}`},
		"secrets": {
			AgentSpec{Env: entries{"PLAIN": "3"}, Secrets: entries{"SEEN": "", "PLAIN": ""}}, AgentSpec{Env: entries{"PLAIN": "3"}, Secrets: entries{"NEW": "4"}},
			`{"secrets": {"LATE": "2", "PLAIN": "3", "NEW": "4"}}`,
		},
		"a compaction mode": {
			AgentSpec{Compaction: CompactionSpec{Prompt: new("Sum up.")}}, AgentSpec{Compaction: CompactionSpec{Prompt: new("Sum up."), Mode: new("all")}},
			`{"compaction_settings": {"mode": "all", "prompt": "Sum up."}}`,
		},
	} {
		update := agentUpdate{from: c.from, to: c.to, first: live, live: live}
		wantJSON(t, name, update.fieldChanges(), c.want)
	}
}

func TestModelChangeKeepsTheRestOfTheConfig(t *testing.T) {
	const stored = `"handle": "openai/gpt-4o", "model": "gpt-4o", "provider_name": "openai", "model_endpoint_type": "openai", "temperature": 1, "frequency_penalty": 0.5`
	live := decode[LLMConfig](t, `{`+stored+`, "model_endpoint": "https://own.example.com", "context_window": 128000}`)
	for name, c := range map[string]struct {
		target modelTarget
		want   string
	}{
		"nothing":  {modelTarget{Model: live.Model}, `{}`},
		"window":   {modelTarget{Model: live.Model, settings: ModelSettings{ContextWindow: new(int64(9000))}}, `{"llm_config": {` + stored + `, "model_endpoint": "https://own.example.com", "context_window": 9000}}`},
		"endpoint": {modelTarget{Model: live.Model, endpoint: "https://new.example.com"}, `{"llm_config": {` + stored + `, "model_endpoint": "https://new.example.com", "context_window": 128000}}`},
	} {
		wantJSON(t, name, c.target.requestFrom(*live), c.want)
	}
}

func TestRulesAreLaidOverTheLiveOnes(t *testing.T) {
	const (
		theirs   = `{"type": "exit_loop", "tool_name": "theirs"}`
		implied  = `{"type": "requires_approval", "tool_name": "refund"}`
		declared = `{"type": "requires_approval", "tool_name": "refund", "prompt_template": "` + declaredNote + `"}`
		first    = `{"type": "run_first", "tool_name": "refund", "prompt_template": "Declared in Terraform."}`
		// The first release listed the declared rules in the metadata.
		listed = `{"terraform_declared_approvals": ["refund"]}`
	)
	for name, c := range map[string]struct{ live, metadata, removed, added, want string }{
		"an addition":              {theirs + "," + implied, `{}`, "", first, `{"tool_rules": [` + theirs + "," + implied + "," + first + `]}`},
		"a lost gate returns":      {first, `{}`, first, "", `{"tool_rules": [` + implied + `]}`},
		"a gate is declared":       {implied, `{}`, "", implied, `{"tool_rules": [` + declared + `]}`},
		"it is implied once more":  {declared, `{}`, implied, "", `{"tool_rules": [` + implied + `]}`},
		"an implied gate stays":    {implied, `{}`, implied, "", `{}`},
		"the old list is moved":    {implied, listed, "", first, `{"metadata": {}, "tool_rules": [` + declared + "," + first + `]}`},
		"the old list is honoured": {implied, listed, implied, "", `{"metadata": {}, "tool_rules": [` + implied + `]}`},
	} {
		live := decode[Agent](t, `{"tools": [{"name": "refund", "default_requires_approval": true}], "tool_rules": [`+c.live+`], "metadata": `+c.metadata+`}`)
		rules := func(list string) []ToolRule { return *decode[[]ToolRule](t, "["+list+"]") }
		wantJSON(t, name, agentFields{}.withRules(live, rules(c.removed), rules(c.added)), c.want)
	}
}

func TestBlocksThatAChangeDetachesAndAttaches(t *testing.T) {
	live := decode[Agent](t, `{"blocks": [{"id": "own", "label": "human"}, {"id": "listed", "label": "policy"}, {"id": "late", "label": "notes"}]}`)
	listing := func(ids ...string) AgentSpec { return AgentSpec{BlockIDs: append([]string{}, ids...)} }
	reclaims := []MemoryBlock{{ID: "detached", BlockSpec: BlockSpec{Label: "notes"}, Prior: &BlockSpec{}}}
	for name, c := range map[string]struct {
		from, to       AgentSpec
		detach, attach []string
	}{
		"unset":                       {listing("listed"), AgentSpec{}, nil, nil},
		"a swap spares a later block": {listing("listed"), listing("new"), []string{"listed"}, []string{"new"}},
		"a release":                   {AgentSpec{}, AgentSpec{Memory: MemorySpec{Release: []string{"own", "absent"}}}, []string{"own"}, nil},
		"a release to block_ids":      {listing(), AgentSpec{BlockIDs: []string{"own"}, Memory: MemorySpec{Release: []string{"own"}}}, nil, nil},
		"a rival that the plan saw":   {AgentSpec{}, AgentSpec{Memory: MemorySpec{Blocks: reclaims, Displace: []string{"late"}}}, []string{"late"}, nil},
		"a rival that came later":     {AgentSpec{}, AgentSpec{Memory: MemorySpec{Blocks: reclaims}}, nil, nil},
	} {
		if detach, attach := live.blockChanges(c.from, c.to); !slices.Equal(detach, c.detach) || !slices.Equal(attach, c.attach) {
			t.Errorf("%s: detaches %v and attaches %v, want %v and %v", name, detach, attach, c.detach, c.attach)
		}
	}
}
