package acctest

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-letta/internal/provider"
)

// PlanCase is one plan of one resource, with no CLI and no real server. Its texts are the members of JSON objects.
// In them, @tool1 stands for an ID of a tool, and "?" for a string that is not known yet.
type PlanCase struct {
	Name string
	// State is refreshed first. Without one the plan is a create, and without a Config a destroy.
	State, Config string
	// Answers are laid over those that all the cases share.
	Answers Answers
	// Diagnostics has the start of each that is wanted, such as "Error: Unknown model". There must be no other.
	Diagnostics []string
	// Planned has some of the planned values, by their paths.
	Planned string
}

// Answers has a V1 server's JSON by each path below /v1. An answer with a "detail" is a refusal.
// Any other collection is empty, and any other object does not exist.
type Answers map[string]string

const unknownText = "?"

var shortID = regexp.MustCompile(`@([a-z_]+)(\d)`)

func withIDs(text string) string {
	return shortID.ReplaceAllString(text, "${1}-00000000-0000-4000-8000-00000000000${2}")
}

func (a Answers) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	path := strings.TrimPrefix(r.URL.Path, "/v1")
	for pattern, answer := range a {
		if withIDs(pattern) != path {
			continue
		}
		if strings.HasPrefix(answer, `{"detail"`) {
			w.WriteHeader(http.StatusBadRequest)
		}
		fmt.Fprint(w, withIDs(answer))
		return
	}
	if id := regexp.MustCompile(`[a-z_]+-0{8}-[\d-]+$`).FindString(path); id != "" {
		w.WriteHeader(http.StatusNotFound)
		fmt.Fprintf(w, `{"detail": "%s not found"}`, id)
		return
	}
	fmt.Fprint(w, "[]")
}

// RunPlanCases plans each case with a provider of its own, which waives E2B.
func RunPlanCases(t *testing.T, typeName string, shared Answers, cases []PlanCase) {
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			answers := Answers{"/health/": `{"version": "0.16.8"}`}
			maps.Copy(answers, shared)
			maps.Copy(answers, c.Answers)
			server := httptest.NewServer(answers)
			defer server.Close()
			c.Run(t, typeName, fmt.Sprintf(`"base_url": %q, "password": "test", "require_e2b": false, "max_retries": 0`, server.URL))
		})
	}
}

// Run plans the case with a provider that has these settings.
func (c PlanCase) Run(t *testing.T, typeName, settings string) {
	p := newPlanner(t, typeName, settings)
	planned := p.plan(c.State, c.Config)
	rest := slices.Clone(p.diagnostics)
	for _, want := range c.Diagnostics {
		i := slices.IndexFunc(rest, func(got string) bool { return strings.HasPrefix(got, want) })
		if i < 0 {
			t.Fatalf("no diagnostic starts with %q: %q", want, p.diagnostics)
		}
		rest = slices.Delete(rest, i, i+1)
	}
	if len(rest) > 0 {
		t.Fatalf("unwanted diagnostics: %q", rest)
	}
	var wanted map[string]json.RawMessage
	p.check(json.Unmarshal([]byte("{"+withIDs(c.Planned)+"}"), &wanted))
	for path, want := range wanted {
		Document{T: t, Value: plain(planned)}.Is(path, string(want))
	}
}

// planner makes the calls that Terraform would make.
type planner struct {
	t        *testing.T
	server   tfprotov6.ProviderServer
	typeName string
	schema   *tfprotov6.Schema

	diagnostics []string
	failed      bool
}

func newPlanner(t *testing.T, typeName, settings string) *planner {
	p := &planner{t: t, server: provider.NewInProcess("test").Server, typeName: typeName}
	schemas, err := p.server.GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	p.check(err)
	p.schema = schemas.ResourceSchemas[typeName]
	configured, err := p.server.ConfigureProvider(t.Context(), &tfprotov6.ConfigureProviderRequest{Config: p.encode(p.parse(schemas.Provider, settings))})
	p.check(err)
	p.note(configured.Diagnostics)
	return p
}

func (p *planner) check(err error) {
	if p.t.Helper(); err != nil {
		p.t.Fatal(err)
	}
}

func (p *planner) note(diagnostics []*tfprotov6.Diagnostic) {
	for _, d := range diagnostics {
		severity := "Warning"
		if d.Severity == tfprotov6.DiagnosticSeverityError {
			severity, p.failed = "Error", true
		}
		p.diagnostics = append(p.diagnostics, severity+": "+d.Summary+". "+d.Detail)
	}
}

// plan ends at the first step that fails.
func (p *planner) plan(stateText, configText string) tftypes.Value {
	ctx := p.t.Context()
	state, config := p.parse(p.schema, stateText), p.parse(p.schema, configText)
	request := &tfprotov6.PlanResourceChangeRequest{TypeName: p.typeName, Config: p.encode(config)}
	if !state.IsNull() {
		read, err := p.server.ReadResource(ctx, &tfprotov6.ReadResourceRequest{TypeName: p.typeName, CurrentState: p.encode(state)})
		p.check(err)
		if p.note(read.Diagnostics); p.failed {
			return state
		}
		state, request.PriorPrivate, request.PriorIdentity = p.decode(read.NewState), read.Private, read.NewIdentity
	}
	if !config.IsNull() {
		validated, err := p.server.ValidateResourceConfig(ctx, &tfprotov6.ValidateResourceConfigRequest{
			TypeName: p.typeName, Config: request.Config,
			ClientCapabilities: &tfprotov6.ValidateResourceConfigClientCapabilities{WriteOnlyAttributesAllowed: true},
		})
		p.check(err)
		if p.note(validated.Diagnostics); p.failed {
			return state
		}
	}
	request.PriorState, request.ProposedNewState = p.encode(state), p.encode(proposed(p.schema.Block.Attributes, state, config))
	planned, err := p.server.PlanResourceChange(ctx, request)
	p.check(err)
	if p.note(planned.Diagnostics); planned.PlannedState == nil {
		return state
	}
	return p.decode(planned.PlannedState)
}

// parse gives null for no text, and for each attribute that is left out.
func (p *planner) parse(schema *tfprotov6.Schema, members string) tftypes.Value {
	if members == "" {
		return tftypes.NewValue(schema.ValueType(), nil)
	}
	value, err := tfprotov6.RawState{JSON: []byte("{" + withIDs(members) + "}")}.Unmarshal(schema.ValueType())
	p.check(err)
	value, err = tftypes.Transform(value, func(_ *tftypes.AttributePath, part tftypes.Value) (tftypes.Value, error) {
		if part.Equal(tftypes.NewValue(tftypes.String, unknownText)) {
			return tftypes.NewValue(tftypes.String, tftypes.UnknownValue), nil
		}
		return part, nil
	})
	p.check(err)
	return value
}

func (p *planner) encode(value tftypes.Value) *tfprotov6.DynamicValue {
	encoded, err := tfprotov6.NewDynamicValue(value.Type(), value)
	p.check(err)
	return &encoded
}

func (p *planner) decode(encoded *tfprotov6.DynamicValue) tftypes.Value {
	value, err := encoded.Unmarshal(p.schema.ValueType())
	p.check(err)
	return value
}

// proposed is the configuration, with the prior value of each computed attribute that it leaves unset.
func proposed(attributes []*tfprotov6.SchemaAttribute, prior, config tftypes.Value) tftypes.Value {
	if config.IsNull() {
		return config
	}
	values, priors := partsOf(config), partsOf(prior)
	for _, a := range attributes {
		value, before := values[a.Name], priors[a.Name]
		switch {
		case a.WriteOnly:
			values[a.Name] = tftypes.NewValue(value.Type(), nil)
		case value.IsNull() && a.Computed && before.Type() != nil:
			values[a.Name] = before
		case !value.IsNull() && a.NestedType != nil && a.NestedType.Nesting == tfprotov6.SchemaObjectNestingModeMap:
			entries := partsOf(value)
			for key, entry := range entries {
				entries[key] = proposed(a.NestedType.Attributes, partsOf(before)[key], entry)
			}
			values[a.Name] = tftypes.NewValue(value.Type(), entries)
		}
	}
	return tftypes.NewValue(config.Type(), values)
}

// partsOf copies the members of an object or a map.
func partsOf(value tftypes.Value) (parts map[string]tftypes.Value) {
	if value.Type() != nil {
		_ = value.As(&parts)
	}
	return maps.Clone(parts)
}

// plain gives a value as encoding/json would.
func plain(value tftypes.Value) any {
	var (
		text  string
		flag  bool
		list  []tftypes.Value
		parts map[string]tftypes.Value
	)
	switch {
	case !value.IsKnown():
		return unknownText
	case value.IsNull():
		return nil
	case value.As(&text) == nil:
		return text
	case value.As(&flag) == nil:
		return flag
	case value.As(&list) == nil:
		elements := []any{}
		for _, element := range list {
			elements = append(elements, plain(element))
		}
		return elements
	case value.As(&parts) == nil:
		object := map[string]any{}
		for key, part := range parts {
			object[key] = plain(part)
		}
		return object
	}
	var number big.Float
	_ = value.As(&number)
	approximate, _ := number.Float64()
	return approximate
}
