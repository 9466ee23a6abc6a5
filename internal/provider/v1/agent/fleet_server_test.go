package agent

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform-provider-letta/internal/api"
	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/client/clienttest"
	"terraform-provider-letta/internal/provider/kit"
	"terraform-provider-letta/internal/provider/kit/fleets"
	"terraform-provider-letta/internal/provider/v1/base"
	"terraform-provider-letta/internal/rollout"
)

// fleetState gives a fleet of customers with these JSON fields.
func fleetState(t *testing.T, fields string) tfsdk.State {
	t.Helper()
	var described resource.SchemaResponse
	new(fleetResource).Schema(t.Context(), resource.SchemaRequest{}, &described)
	kind := described.Schema.Type().TerraformType(t.Context())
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

// rollOutIn updates a fleet from one set of JSON fields to another.
func rollOutIn(t *testing.T, server *clienttest.Server, from, to string) (diags diag.Diagnostics) {
	t.Helper()
	var state, plan fleetModel
	fleetState(t, from).Get(t.Context(), &state)
	fleetState(t, to).Get(t.Context(), &plan)
	change := rollout.Change{Change: api.Change[rollout.Spec]{From: state.Spec(), To: plan.Spec()}, Protected: true}
	members, err := fleetIn(server).Begin(t.Context(), &fleets.Target[fleetModel]{Fleet: plan, Change: change, Key: state.ID.ValueString()}, &diags)
	if err == nil {
		_, err = new(rollout.Run).RollOut(t.Context(), members, change)
	}
	if outcome, failed := errors.AsType[*rollout.Error](err); failed {
		diags.AddError(err.Error(), fleetWords.DescribeFailures(outcome.Failures))
	}
	diags.Append(base.Report.APIError("roll out", "", err))
	return diags
}

func addCustomers(server *clienttest.Server, count int) (ids []string) {
	for i := range count {
		ids = append(ids, server.AddAgent(clienttest.Agent{Name: fmt.Sprint("member", i), System: "old", Tags: []string{"customer"}}))
	}
	return ids
}

func countOf(request string, requests []string) int {
	return len(slices.DeleteFunc(slices.Clone(requests), func(sent string) bool { return sent != request }))
}

func TestARolloutWaitsOnceForAllTurns(t *testing.T) {
	server := clienttest.New(t)
	members := addCustomers(server, 30)
	var turns []*clienttest.Turn
	for _, id := range members {
		turns = append(turns, server.BeginTurn(id, 0))
	}
	// The first list follows the batch, and the second begins the wait.
	server.Before(3, "^GET /v1/runs/$", func() {
		for _, turn := range turns {
			turn.Compact()
			turn.End()
		}
	})
	if diags := rollOutIn(t, server, `"system": "old"`, `"system": "new"`); diags.HasError() {
		t.Fatal(diags)
	}
	if lists := countOf("GET /v1/runs/", server.Take()); lists != 3 || len(server.Notes()) > 0 {
		t.Errorf("%d lists of turns, and the notes %q", lists, server.Notes())
	}
	for _, id := range members {
		if prompts := server.Prompts(id); slices.ContainsFunc(prompts, func(prompt string) bool { return !strings.HasPrefix(prompt, "new") }) {
			t.Errorf("%s is sent %q", id, prompts)
		}
	}
}

func TestGivingMembersABlockListsTheUnheldOnesOnce(t *testing.T) {
	lists := func(members int) int {
		server := clienttest.New(t)
		addCustomers(server, members)
		if diags := rollOutIn(t, server, `"system": "old"`, `"system": "old", "memory": {"human": {"limit": 9}}`); diags.HasError() {
			t.Fatal(diags)
		}
		return countOf("GET /v1/blocks/", server.Take())
	}
	if few, many := lists(2), lists(50); few != many {
		t.Errorf("2 members take %d lists of blocks, and 50 take %d", few, many)
	}
}

func TestAFleetWritesNoTextIntoABlockThatOthersHold(t *testing.T) {
	server := clienttest.New(t)
	shared := server.AddBlock(clienttest.Block{Label: "persona", Value: "Shared."})
	server.AddAgent(clienttest.Agent{Name: "member", Tags: []string{"customer"}, BlockIDs: []string{shared}})
	server.AddAgent(clienttest.Agent{Name: "outsider", BlockIDs: []string{shared}})
	diags := rollOutIn(t, server, `"metadata": {}`, `"memory": {"persona": {"value": "Ours.", "limit": 9}}`)
	if !diags.HasError() || !strings.Contains(diags[0].Detail(), `"outsider" holds it too`) || server.Block(shared).Value != "Shared." {
		t.Errorf("the block has %q after %v", server.Block(shared).Value, diags)
	}
}

func TestAnAgentThatLeavesBeforeItsTurnGetsNoWrite(t *testing.T) {
	server := clienttest.New(t)
	leaving := addCustomers(server, 1)[0]
	server.Before(1, "^GET /v1/agents/"+leaving, func() { server.Retag(leaving) })
	if diags := rollOutIn(t, server, `"system": "old"`, `"system": "new"`); diags.HasError() {
		t.Fatal(diags)
	}
	for _, request := range server.Take() {
		if strings.Contains(request, leaving) && !strings.HasPrefix(request, "GET") {
			t.Errorf("it got %s", request)
		}
	}
}
