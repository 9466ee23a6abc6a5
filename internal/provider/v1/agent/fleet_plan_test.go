package agent

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-letta/internal/api"
	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/client/clienttest"
	"terraform-provider-letta/internal/provider/kit"
	"terraform-provider-letta/internal/provider/v1/base"
)

// fleetState gives a fleet of customers with these JSON fields. With none, there is no fleet.
func fleetState(t *testing.T, fields string) tfsdk.State {
	t.Helper()
	var described resource.SchemaResponse
	new(fleetResource).Schema(t.Context(), resource.SchemaRequest{}, &described)
	kind := described.Schema.Type().TerraformType(t.Context())
	if fields == "" {
		return tfsdk.State{Schema: described.Schema, Raw: tftypes.NewValue(kind, nil)}
	}
	value, err := tfprotov6.RawState{JSON: []byte(`{"id": "fleet-1", "match_tags": ["customer"], "rollout_percent": 100, "deletion_protection": true,
		"out_of_date": 0, "behind": 0, "canary_ids": [], ` + fields + `}`)}.Unmarshal(kind)
	if err != nil {
		t.Fatal(err)
	}
	return tfsdk.State{Schema: described.Schema, Raw: value}
}

// fleetIn gives the resource as one run has it.
func fleetIn(server *clienttest.Server) *fleetResource {
	address, _ := client.ParseBaseURL(server.URL)
	r := &fleetResource{}
	r.Data = base.NewData(client.New(client.Config{BaseURL: address, Connection: api.Connection{Timeout: time.Minute}}), kit.SandboxRequirement{})
	return r
}

// planFleet gives the plan, and all its diagnostics as one text.
func planFleet(t *testing.T, r *fleetResource, state, config tfsdk.State) (planned fleetModel, printed string) {
	t.Helper()
	req := resource.ModifyPlanRequest{Config: tfsdk.Config(config), Plan: tfsdk.Plan(config), State: state}
	resp := resource.ModifyPlanResponse{Plan: req.Plan}
	// The framework does not export the type of private state.
	private := reflect.ValueOf(&resp.Private).Elem()
	private.Set(reflect.New(private.Type().Elem()))
	req.Private = resp.Private
	var validated resource.ValidateConfigResponse
	if !config.Raw.IsNull() {
		r.ValidateConfig(t.Context(), resource.ValidateConfigRequest{Config: req.Config}, &validated)
	}
	if resp.Diagnostics = validated.Diagnostics; !resp.Diagnostics.HasError() {
		r.ModifyPlan(t.Context(), req, &resp)
	}
	for _, found := range resp.Diagnostics {
		printed += found.Severity().String() + ": " + found.Summary() + "\n" + found.Detail() + "\n"
	}
	resp.Plan.Get(t.Context(), &planned)
	return planned, printed
}

// shop has ann, who is staff and has a rule that needs the tool, and bob. Both hold the tool.
func shop(t *testing.T) (server *clienttest.Server, tool string) {
	server = clienttest.New(t)
	tool = server.AddTool("lookup", false)
	server.AddAgent(clienttest.Agent{
		Name: "ann", System: "Old.", Tags: []string{"customer", "staff"}, ToolIDs: []string{tool}, Rules: []clienttest.Rule{{Type: "run_first", ToolName: "lookup"}},
		Metadata: map[string]json.RawMessage{"user": []byte(`"Ann"`)}, BlockIDs: []string{server.AddBlock(clienttest.Block{Label: "human", Value: "Likes tea."})},
	})
	server.AddAgent(clienttest.Agent{
		Name: "bob", System: "Old.", Tags: []string{"customer"}, ToolIDs: []string{tool}, BlockIDs: []string{server.AddBlock(clienttest.Block{Label: "human"})},
	})
	return server, tool
}

func TestWhatAFleetsPlanSays(t *testing.T) {
	const old, canary = `"system": "Old."`, `"rollout_percent": 0, "canary_tags": ["staff"], `
	for name, tt := range map[string]struct{ state, config, want string }{
		"no change":            {old, old, ""},
		"a new prompt":         {old, `"system": "New."`, "Warning: The fleet \"customer\" changes 2 of its 2 members\n  system: 2 members"},
		"a canary":             {old, canary + `"system": "New."`, "Agents: ann.\n\nBehind, outside the canary: 1 member."},
		"a canary that stands": {canary + `"metadata": {"user": "Ann"}`, canary + `"metadata": {"user": "Ann"}`, "is in a canary\nBehind, outside the canary: 1 of its 2 members."},
		"no members":           {"", `"match_tags": ["Customer"]`, "has no members"},
		"a missing key":        {old, `"system": "Hi {{user}}.", "placeholders": ["user"]`, `No "user" in the metadata of: bob.`},
		"an unused key":        {old, `"system": "Hi {{ user }}.", "placeholders": ["user"]`, "Error: No text has this placeholder"},
		"everyone goes first":  {old, `"canary_tags": ["customer"]`, "Error: Every member would be a canary"},
		"learned text":         {`"memory": {"human": {}}`, `"memory": {"human": {"value": "Ours."}}`, "would erase what members own"},
		"an unset prompt":      {old, `"metadata": {}`, "Error: Members would keep the removed value"},
		"an unset key":         {`"compaction_settings": {"mode": "all"}`, `"compaction_settings": {}`, "Removing compaction_settings.mode changes no member"},
		"a stranded rule":      {`"tool_ids": ["TOOL"]`, `"tool_ids": []`, "Error: In the fleet \"customer\", 1 member would have a rule without its tool\n- ann"},
		"a new secret":         {old, old + `, "secrets_wo": {"KEY": "hush"}`, "Members lack these keys of secrets_wo, or have other values: KEY."},
		"an empty variable":    {old, old + `, "env": {"KEY": ""}`, "Error: Letta cannot store an empty value for KEY"},
		"a protected destroy":  {old, "", "Error: Protected from deletion"},
		"a destroy":            {`"deletion_protection": false, "tool_ids": ["TOOL"]`, "", "takes what it gave from 2 members"},
	} {
		server, tool := shop(t)
		withTool := strings.NewReplacer("TOOL", tool).Replace
		_, printed := planFleet(t, fleetIn(server), fleetState(t, withTool(tt.state)), fleetState(t, withTool(tt.config)))
		if !strings.Contains(printed, tt.want) || (tt.want == "") != (printed == "") || strings.Contains(printed, "hush") {
			t.Errorf("%s: want %q, got:\n%s", name, tt.want, printed)
		}
	}
}

func TestOnlyACanaryLeavesItsOutputsToTheApply(t *testing.T) {
	server, _ := shop(t)
	state := fleetState(t, `"system": "Old."`)
	if all, _ := planFleet(t, fleetIn(server), state, fleetState(t, `"system": "New."`)); !kit.Known(all.Behind, all.CanaryIDs, all.SecretsRevision, all.CreateBody) {
		t.Errorf("a rollout to everyone plans %+v", all)
	}
	if some, _ := planFleet(t, fleetIn(server), state, fleetState(t, `"system": "New.", "rollout_percent": 5`)); kit.Known(some.Behind) || kit.Known(some.CanaryIDs) {
		t.Errorf("a canary plans %+v", some)
	}

	unknown := fleetState(t, `"system": "Old."`)
	unknown.SetAttribute(t.Context(), path.Root("system"), types.StringUnknown())
	if planned, printed := planFleet(t, fleetIn(server), state, unknown); !planned.CreateBody.IsUnknown() || !strings.Contains(printed, "system: 2 members") {
		t.Errorf("an unknown prompt plans %s and:\n%s", planned.CreateBody, printed)
	}
}

func TestAnEditForAllClashesWithACanaryInAnyOrder(t *testing.T) {
	for _, editFirst := range []bool{true, false} {
		server, tool := shop(t)
		r, fleet := fleetIn(server), fleetState(t, `"rollout_percent": 0, "tool_ids": ["`+tool+`"]`)
		if editFirst {
			r.Declared.ChangeForAll(tool, "Editing it")
		}
		_, printed := planFleet(t, r, fleet, fleet)
		if strings.Contains(printed, "would skip the canary") != editFirst || r.Declared.ChangeForAll(tool, "Editing it") == nil {
			t.Errorf("with the edit first (%t):\n%s", editFirst, printed)
		}
	}
}
