package tool

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit"
	"terraform-provider-letta/internal/pytool"
)

const (
	pingSource = "import httpx\ndef ping():\n    'Ping.'\n"
	pingSchema = `{"name":"ping","description":"Ping.","parameters":{"type":"object","properties":{},"required":[]}}`
)

// pingModel is a tool's state, after an edit.
func pingModel(edit func(*toolModel)) toolModel {
	text, no := types.StringValue, types.BoolValue(false)
	m := toolModel{
		PythonSource: kit.PythonSource{SourceCode: text(pingSource), Modules: types.MapNull(types.StringType)},
		ID:           text("tool-1"), SourceType: text("python"), Name: text("ping"), Description: text("Ping."), JSONSchema: text(pingSchema),
		Tags: kit.StringSet(nil), PipRequirements: kit.StringList(nil), NpmRequirements: kit.StringList(nil), ReturnCharLimit: types.Int64Value(9),
		Imports: kit.StringSet([]string{"httpx"}), ClientSide: no, DefaultRequiresApproval: no, EnableParallelExecution: no,
		DeletionProtection: no, Wrapped: types.BoolValue(true), WrapperOutdated: no, SandboxMismatch: no,
	}
	edit(&m)
	return m
}

func TestToolModelMapsBothWays(t *testing.T) {
	text, yes, no := types.StringValue, types.BoolValue(true), types.BoolValue(false)
	plain, _ := pytool.Derive(pingSource, pytool.Options{})
	for name, c := range map[string]struct {
		model func(*toolModel)
		// spec is nil where the deployed source is not the plain tool's.
		spec func(*client.ToolSpec)
	}{
		"plain": {func(*toolModel) {}, func(*client.ToolSpec) {}},
		"files from Windows": {
			func(m *toolModel) {
				m.SourceCode, m.JSONSchema = text("\ufeffimport httpx\r\ndef ping():\r\n    'Ping.'\r\n"), text("\ufeff"+pingSchema)
				m.ArgsJSONSchema, m.Modules = text("\ufeff{\"title\":\"A\"}"), kit.StringMap(nil)
			},
			func(s *client.ToolSpec) { s.ArgsJSONSchema = json.RawMessage(`{"title":"A"}`) },
		},
		"settings": {
			func(m *toolModel) {
				m.Tags, m.PipRequirements, m.NpmRequirements = kit.StringSet([]string{"a"}), kit.StringList([]string{"b>1", "c==2"}), kit.StringList([]string{"d@3"})
				m.DefaultRequiresApproval, m.EnableParallelExecution, m.DeletionProtection = yes, yes, yes
			},
			func(s *client.ToolSpec) {
				s.Tags, s.DefaultRequiresApproval, s.EnableParallelExecution = []string{"a"}, true, true
				s.PipRequirements, s.NpmRequirements = []client.Requirement{{Name: "'b>1'"}, {Name: "c", Version: "2"}}, []client.Requirement{{Name: "d", Version: "3"}}
			},
		},
		"TypeScript": {
			func(m *toolModel) {
				m.SourceType, m.SourceCode, m.Imports, m.Wrapped = text("typescript"), text("function ping() {}\r\n"), kit.StringSet(nil), no
			},
			func(s *client.ToolSpec) { s.SourceType, s.SourceCode = "typescript", "function ping() {}\r\n" },
		},
		"with a module": {func(m *toolModel) {
			m.Function, m.Modules = text("ping"), kit.StringMap(map[string]string{"httpx": "import ssl\r\n"})
			m.Imports = kit.StringSet([]string{"ssl"})
		}, nil},
		"client-side": {func(m *toolModel) {
			m.SourceCode, m.ClientSide, m.Imports, m.Wrapped = types.StringNull(), yes, kit.StringSet(nil), no
		}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			model := pingModel(c.model)
			spec, err := model.toAPI()
			if err != nil {
				t.Fatal(err)
			}
			want := client.ToolSpec{SourceCode: plain.Source, SourceType: "python", Description: "Ping.", JSONSchema: json.RawMessage(pingSchema), ReturnCharLimit: 9}
			if c.spec != nil {
				c.spec(&want)
			} else if want.SourceCode = spec.SourceCode; spec.SourceCode == plain.Source || spec.SourceCode == "" {
				t.Errorf("the source is %q", spec.SourceCode)
			}
			if diff := cmp.Diff(want, spec, cmpopts.EquateEmpty()); diff != "" {
				t.Error(diff)
			}
			if diff := cmp.Diff(model, model.fromAPI(&client.Tool{ID: "tool-1", Name: "ping", ToolSpec: spec})); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestImportedToolLeavesOutWhatTheSourceGives(t *testing.T) {
	const other = `{"name":"ping","description":"Ping.","parameters":{"type":"object"}}`
	for name, c := range map[string]struct {
		description, schema string
		want                func(*toolModel)
	}{
		"both":            {"Ping.", pingSchema, func(m *toolModel) { m.Description, m.JSONSchema = types.StringNull(), types.StringNull() }},
		"the description": {"Ping.", other, func(m *toolModel) { m.Description, m.JSONSchema = types.StringNull(), types.StringValue(other) }},
		"neither":         {"Other.", pingSchema, func(m *toolModel) { m.Description = types.StringValue("Other.") }},
	} {
		got := importedTool(&client.Tool{ID: "tool-1", Name: "ping", ToolSpec: client.ToolSpec{
			SourceCode: pingSource, SourceType: "json", Description: c.description, JSONSchema: json.RawMessage(c.schema), ReturnCharLimit: 9,
		}})
		want := pingModel(c.want)
		want.Wrapped, want.WrapperOutdated = types.BoolValue(false), types.BoolValue(true)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestSandboxModels(t *testing.T) {
	live := client.SandboxConfig{Timeout: 60, PipRequirements: []string{"six", "'httpx>=0.28'"}}
	config := sandboxConfigModel{types.StringValue("e2b"), types.Int64Value(60), kit.StringList([]string{"six", "httpx>=0.28"})}
	variable := sandboxVariableModel{Key: types.StringValue("K"), Description: types.StringValue("D.")}
	set := func(names ...string) types.Set { return kit.StringSet(names) }
	for name, pair := range map[string][2]any{
		"config to the API":     {live, config.toAPI()},
		"config from the API":   {config, sandboxConfigFromAPI(live)},
		"variable, value kept":  {client.SandboxVariableSpec{Key: "K", Description: "D."}, variable.toAPI(nil)},
		"variable, empty value": {client.SandboxVariableSpec{Key: "K", Description: "D.", Value: new("")}, variable.toAPI(map[string]string{"": ""})},
		"sandbox": {
			sandboxModel{types.StringValue("local"), types.StringNull(), types.StringValue("3.13.1"), set("a", "b"), set("a"), set("b")},
			sandboxFromAPI(client.Sandbox{Backend: "local", PythonVersion: "3.13.1", Modules: []string{"a", "c"}}, set("a", "b")),
		},
	} {
		if diff := cmp.Diff(pair[0], pair[1]); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
