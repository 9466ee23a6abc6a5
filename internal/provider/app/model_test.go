package app

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-letta/internal/appserver"
	"terraform-provider-letta/internal/provider/kit"
)

var (
	text, number, flag = types.StringValue, types.Int64Value, types.BoolValue
	noSet, noList      = types.SetNull(types.StringType), types.ListNull(types.StringType)
	noMemory           = kit.ValueOf[types.Map](memoryAttribute().GetType(), agentMemory(nil))
)

func set(values ...string) types.Set { return kit.StringSet(values) }

// edited gives a copy with a change.
func edited[T any](value T, change func(*T)) T {
	change(&value)
	return value
}

func expectSame[T any](t *testing.T, name string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}

func TestAgentMapping(t *testing.T) {
	defaults := appserver.ModelSettings{ContextWindow: new(int64(128_000)), MaxOutputTokens: new(int64(4000))}
	plain := agentModel{
		ID: text("id"), Name: text("name"), Description: text(""), System: text("Be brief."), Model: text("a/b"), Tags: set(), DeletionProtection: flag(true),
		ModelSettings: nullOf(settingsAttribute()), CompactionSettings: nullOf(compactionAttribute()), ReflectionSettings: nullOf(reflectionAttribute()),
		Memory: noMemory, RecompilePending: flag(false), SandboxMismatch: flag(false),
	}
	full := edited(plain, func(m *agentModel) {
		m.Description, m.Tags, m.ContextWindowLimit = text("Helps."), set("a", "b"), number(90_000)
		m.ModelSettings = kit.ValueOf[types.Object](settingsAttribute().GetType(), settingsModel{types.Float64Value(0.5), number(500), text("low")})
		m.CompactionSettings = kit.ValueOf[types.Object](compactionAttribute().GetType(), compactionModel{text("all"), text("Sum up."), number(900), types.Float64Value(0.5)})
		m.ReflectionSettings = kit.ValueOf[types.Object](reflectionAttribute().GetType(), reflectionModel{text("off"), number(7), text("explicit"), text("Careful.")})
	})
	sparse := edited(plain, func(m *agentModel) {
		m.ContextWindowLimit = number(128_000)
		m.CompactionSettings = kit.ValueOf[types.Object](compactionAttribute().GetType(), compactionModel{})
		m.ReflectionSettings = kit.ValueOf[types.Object](reflectionAttribute().GetType(), reflectionModel{MergeInstructions: text("\n")})
	})
	plainSpec := appserver.AgentSpec{Name: "name", System: new("Be brief."), Model: "a/b", Tags: []string{}}
	fullSpec := edited(plainSpec, func(s *appserver.AgentSpec) {
		s.Description, s.Tags = "Helps.", []string{"a", "b"}
		s.Settings = appserver.ModelSettings{ContextWindow: new(int64(90_000)), MaxOutputTokens: new(int64(500)), Temperature: new(0.5), ReasoningEffort: new("low")}
		s.Compaction = &appserver.Compaction{Mode: new("all"), Prompt: new("Sum up."), ClipChars: new(int64(900)), SlidingWindowPercentage: new(0.5)}
		s.Reflection = &appserver.Reflection{Trigger: "off", StepCount: 7, Merge: "explicit", MergeInstructions: "Careful."}
	})
	expectSame(t, "a plain agent", plain.toAPI(), plainSpec)
	expectSame(t, "a full agent", full.toAPI(), fullSpec)
	expectSame(t, "unset keys of reflection", *sparse.toAPI().Reflection, edited(appserver.DefaultReflection(), func(r *appserver.Reflection) { r.MergeInstructions = "\n" }))

	usual := appserver.DefaultReflection()
	plainLive := agentReading{&appserver.Agent{ID: "id", Name: "name", System: "Be brief.", Model: "a/b", Settings: defaults}, defaults, usual, usual, noMemory, false}
	fullLive := agentReading{&appserver.Agent{
		ID: "id", Name: "name", Description: "Helps.", System: "Be brief.", Model: "a/b", Tags: []string{"b", "a"}, Settings: fullSpec.Settings, Compaction: *fullSpec.Compaction,
	}, defaults, *fullSpec.Reflection, usual, noMemory, false}
	imported := agentModel{ID: text("id")}
	for _, tt := range []struct {
		name  string
		prior agentModel
		live  agentReading
		want  agentModel
	}{
		{"defaults stay unset", plain, plainLive, plain},
		{"a default that is set stays set", sparse, plainLive, sparse},
		{"all that is set", full, fullLive, full},
		{"an import of defaults", imported, plainLive, plain},
		{"an import of settings", imported, fullLive, full},
		{"unset upkeep is left alone, and the rest drifts", plain, fullLive, edited(full, func(m *agentModel) {
			m.CompactionSettings, m.ReflectionSettings = plain.CompactionSettings, plain.ReflectionSettings
		})},
	} {
		expectSame(t, tt.name, tt.prior.fromAPI(tt.live), tt.want)
	}
	expectSame(t, "the data source", agentDataOf(fullLive.Agent, appserver.Contents{Tools: []string{"t"}, Skills: []string{"s"}, Files: []string{"f"}}, []string{"K"}),
		agentData{"id", "name", "Helps.", "Be brief.", "a/b", number(90_000), set("a", "b"), set("f"), set("t"), set("s"), set("K")})
}

func TestMemoryFileMapping(t *testing.T) {
	const stored = "---\ndescription: x\n---\nText.\n"
	owned := memoryFileModel{
		ID: text("agent/system/a.md"), AgentID: text("agent"), Path: text("system/a.md"), Content: text(stored), DeletionProtection: flag(false), CommitPending: flag(false),
		RecompilePending: flag(false),
	}
	learned := edited(owned, func(m *memoryFileModel) { m.Content, m.InitialContent = types.StringNull(), text("Start.") })
	fromWindows := edited(owned, func(m *memoryFileModel) { m.Content = text("\uFEFF" + strings.ReplaceAll(stored, "\n", "\r\n")) })
	expectSame(t, "content", owned.toAPI(), appserver.FileSpec{AgentID: "agent", Path: "system/a.md", Text: stored, ReadOnly: true})
	expectSame(t, "initial content", learned.toAPI().Text, "Start.")

	file := func(onDisk, committed string) appserver.ManagedFile {
		return appserver.ManagedFile{File: appserver.File{OnDisk: &onDisk, Committed: &committed}, Path: "system/a.md", Layout: appserver.OldLayout, ReadOnly: true}
	}
	for _, tt := range []struct {
		name  string
		prior memoryFileModel
		live  appserver.ManagedFile
		want  memoryFileModel
	}{
		{"no change", owned, file(stored, stored), owned},
		{"a file from Windows", fromWindows, file(stored, stored), fromWindows},
		{"an edit", owned, file("x", "x"), edited(owned, func(m *memoryFileModel) { m.Content = text("x") })},
		{"a write with no commit", owned, file("x", stored), edited(owned, func(m *memoryFileModel) { m.CommitPending = flag(true) })},
		{"a file that an earlier release left writable", owned, edited(file(stored, stored), func(f *appserver.ManagedFile) { f.ReadOnly = false }),
			edited(owned, func(m *memoryFileModel) { m.CommitPending = flag(true) })},
		{"learned text", learned, file("x", "y"), learned},
		{"an import", memoryFileModel{AgentID: owned.AgentID, Path: owned.Path}, file(stored, stored), edited(owned, func(m *memoryFileModel) {
			m.Content, m.DeletionProtection = types.StringNull(), flag(true)
		})},
	} {
		expectSame(t, tt.name, tt.prior.fromAPI(tt.live), tt.want)
	}
}

func TestScheduleMapping(t *testing.T) {
	live := appserver.Schedule{ID: "id", AgentID: "agent", Name: "n", Description: "d", Cron: "0 9 * * *", Timezone: "UTC", Prompt: "p", ConversationID: "default", Paused: true}
	full := scheduleModel{text("id"), text("agent"), text("n"), text("d"), text("0 9 * * *"), text("UTC"), text("p"), text("default"), flag(true), types.BoolNull()}
	unset := edited(full, func(m *scheduleModel) { m.ConversationID = types.StringNull() })
	inNew := edited(live, func(s *appserver.Schedule) { s.ConversationID = "new" })
	expectSame(t, "to the API", full.toAPI(), live)
	expectSame(t, "an unset conversation is left alone", unset.toAPI().ConversationID, "")
	expectSame(t, "and is not read", unset.fromAPI(live), unset)
	expectSame(t, "drift", full.fromAPI(inNew).ConversationID, text("new"))
	expectSame(t, "an import", scheduleModel{}.fromAPI(live), full)
	expectSame(t, "an import of the default", scheduleModel{}.fromAPI(inNew), unset)
}

func TestModelProviderMapping(t *testing.T) {
	own, other := appserver.DefaultBaseURL("openai"), "https://gateway.example.com/v1"
	for _, tt := range []struct {
		prior types.String
		live  string
		want  types.String
	}{
		{types.StringNull(), "", types.StringNull()},
		{types.StringNull(), own, types.StringNull()},
		{types.StringNull(), other, text(other)},
		{text(own), own, text(own)},
		{text(other), "", types.StringNull()},
	} {
		got := modelProviderModel{Type: text("openai"), BaseURL: tt.prior}.fromAPI(appserver.ProviderType{ID: "openai", BaseURL: tt.live})
		expectSame(t, tt.prior.String()+" and "+tt.live, got, modelProviderModel{ID: text("openai"), Type: text("openai"), BaseURL: tt.want})
	}
	expectSame(t, "to the API", modelProviderModel{Type: text("openai"), BaseURL: text(other), APIKey: text("key")}.toAPI(),
		appserver.ModelProviderSpec{Type: "openai", BaseURL: other, APIKey: "key"})
}

func TestPermissionsMapping(t *testing.T) {
	model := func(denyHost bool, deny ...string) permissionsModel {
		return permissionsModel{text("server"), flag(denyHost), set(), set(deny...), flag(false)}
	}
	live := func(denyHost bool, deny ...string) appserver.Permissions {
		return appserver.Permissions{PermissionsSpec: appserver.PermissionsSpec{DenyHostTools: denyHost, Deny: append(deny, "Bash")}, HostRules: []string{"Bash"}}
	}
	expectSame(t, "to the API", model(true, "Skill").toAPI(), appserver.PermissionsSpec{DenyHostTools: true, Allow: []string{}, Deny: []string{"Skill"}})
	for _, tt := range []struct {
		name        string
		prior, want permissionsModel
		live        appserver.Permissions
	}{
		{"others' rules are not drift", model(true, "Skill"), model(true, "Skill"), live(true, "Skill", "theirs")},
		{"a part of the denial is missing", model(true, "Skill"), model(false, "Skill"), live(false, "Skill")},
		{"a further rule is missing", model(true, "Skill"), model(true), live(true)},
		{"an import", permissionsModel{Deny: noSet}, model(true, "theirs"), live(true, "theirs")},
	} {
		expectSame(t, tt.name, tt.prior.fromAPI(tt.live), tt.want)
	}
	expectSame(t, "a broken file", model(true).fromAPI(appserver.Permissions{Broken: true}), edited(model(false), func(m *permissionsModel) { m.SettingsBroken = flag(true) }))
}

func TestSkillMapping(t *testing.T) {
	live := appserver.Skill{Files: appserver.SkillFiles{"e\u0301": {}}, Executable: []string{"é"}}
	want := skillModel{text("agent/notes"), text("agent"), text("dir"), text("notes"),
		kit.StringMap(map[string]string{"é": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"}), noSet}
	expectSame(t, "an extra executable bit is not drift", want.fromAPI(live), want)
	expectSame(t, "a lost one is", edited(want, func(m *skillModel) { m.Executable = set("é") }).fromAPI(appserver.Skill{Files: live.Files}), want)
	expectSame(t, "an import", skillModel{AgentID: want.AgentID, Name: want.Name}.fromAPI(live).SourceDir, text(""))
}

func TestMemoryChanges(t *testing.T) {
	ours, theirs := memoryEntry{Value: text("Ours."), ReadOnly: flag(true)}, memoryEntry{InitialValue: text("Start."), ReadOnly: flag(false)}
	moved := edited(theirs, func(e *memoryEntry) { e.MovedFrom = text("a") })
	type change = appserver.BlockChange
	for _, tt := range []struct {
		name           string
		prior, planned agentMemory
		want           []change
	}{
		{"no change", agentMemory{"a": ours, "b": moved}, agentMemory{"a": ours, "b": moved}, nil},
		{"a new label", nil, agentMemory{"a": ours}, []change{{Label: "a", Initial: "Ours.", Text: new("Ours."), ReadOnly: new(true)}}},
		{"a description alone", agentMemory{"a": ours}, agentMemory{"a": edited(ours, func(e *memoryEntry) { e.Description = text("d") })},
			[]change{{Label: "a", Initial: "Ours.", Description: new("d")}}},
		{"a hand-over to the agent", agentMemory{"a": ours}, agentMemory{"a": theirs}, []change{{Label: "a", Initial: "Start.", ReadOnly: new(false)}}},
		{"a move", agentMemory{"a": theirs}, agentMemory{"b": moved}, []change{{Label: "b", MovedFrom: "a", Initial: "Start.", ReadOnly: new(false)}}},
		{"its revert", agentMemory{"b": moved}, agentMemory{"a": theirs}, []change{{Label: "a", MovedFrom: "b", Initial: "Start.", ReadOnly: new(false)}}},
		{"a removal", agentMemory{"a": theirs}, nil, []change{{Label: "a", Initial: "Start.", Remove: true}}},
	} {
		got := tt.planned.changesFrom(tt.prior, true, nil)
		for i := range got {
			got[i].Guard = nil
		}
		expectSame(t, tt.name, got, tt.want)
	}
}

func TestToolMapping(t *testing.T) {
	const source = "import os\n\n\ndef greet(agent_id: str) -> str:\n    \"\"\"Greets.\"\"\"\n    return os.name\n"
	model := toolModel{
		PythonSource: kit.PythonSource{SourceCode: text(source), Modules: types.MapNull(types.StringType)},
		ID:           text("agent/greet"), AgentID: text("agent"), Name: text("greet"), PipRequirements: kit.StringList([]string{"b", "a"}), Secrets: set("KEY"),
		Env: types.MapNull(types.StringType), MatchTags: noSet,
		RequiresApproval: flag(true), Timeout: number(30), Template: text("template"), Imports: set("os"), ModOutdated: flag(false),
	}
	tool := model.toAPI()
	expectSame(t, "to the API", tool, appserver.Tool{
		Code:            appserver.Code{Name: "greet", Parameters: tool.Parameters, Source: tool.Source, TakesAgentID: true},
		Description:     "Greets.",
		PipRequirements: []string{"b", "a"}, Secrets: []string{"KEY"}, RequiresApproval: true, Template: "template", TimeoutSeconds: 30,
	})
	if !strings.Contains(tool.Parameters, `"object"`) || strings.Contains(tool.Parameters, "agent_id") {
		t.Errorf("the parameters are %s", tool.Parameters)
	}

	stored := func(change func(*appserver.Tool)) appserver.StoredTool {
		return appserver.StoredTool{Tool: new(edited(tool, change)), Sound: true}
	}
	same := stored(func(*appserver.Tool) {})
	outdated := edited(model, func(m *toolModel) { m.ModOutdated = flag(true) })
	fromWindows := edited(model, func(m *toolModel) { m.SourceCode = text(strings.ReplaceAll(source, "\n", "\r\n")) })
	for _, tt := range []struct {
		name  string
		prior toolModel
		live  appserver.StoredTool
		want  toolModel
	}{
		{"sorted requirements", model, stored(func(t *appserver.Tool) { t.PipRequirements = []string{"a", "b"} }), model},
		{"a file from Windows", fromWindows, same, fromWindows},
		{"an import", toolModel{AgentID: model.AgentID, Name: model.Name, PipRequirements: noList, Env: model.Env, MatchTags: noSet}, same, model},
		{"a mod that is not loaded", model, appserver.StoredTool{Tool: &tool}, outdated},
		{"a mod that holds no tool", model, appserver.StoredTool{}, outdated},
		{"an edited schema", model, stored(func(t *appserver.Tool) { t.Parameters = "{}" }), outdated},
		{"an edited wrapper and description", model, stored(func(t *appserver.Tool) { t.Source, t.Description = "pass", "Other." }),
			edited(outdated, func(m *toolModel) { m.Description = text("Other.") })},
		{"other settings", model, stored(func(t *appserver.Tool) { t.RequiresApproval, t.Secrets, t.Template = false, nil, "" }),
			edited(model, func(m *toolModel) { m.RequiresApproval, m.Secrets, m.Template = flag(false), set(), types.StringNull() })},
	} {
		expectSame(t, tt.name, tt.prior.fromAPI(tt.live), tt.want)
	}
}

func TestMessageMapping(t *testing.T) {
	plain := sendMessageModel{Message: kit.Message{Text: text("Hello.")}}
	expectSame(t, "defaults", plain.toAPI(), appserver.Message{ConversationID: "new", Text: "Hello.", MaxSteps: 50})
	expectSame(t, "settings", edited(plain, func(m *sendMessageModel) { m.ConversationID, m.MaxSteps = text("default"), number(3) }).toAPI(),
		appserver.Message{ConversationID: "default", Text: "Hello.", MaxSteps: 3})
}

func TestChildID(t *testing.T) {
	expectSame(t, "a secret", secretModel{AgentID: text("agent"), Key: text("KEY")}.id(), text("agent/KEY"))
	expectSame(t, "a new agent", childID(types.StringUnknown(), text("KEY")), types.StringUnknown())
}
