package agent_test

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"terraform-provider-letta/internal/acctest"
)

// releasedFleetState has the attributes of version 0.2.0. It takes the fleet's ID, its tool and its percentage.
const releasedFleetState = `{"version": 4, "terraform_version": "1.11.0", "serial": 1, "lineage": "released", "resources": [{
	"mode": "managed", "type": "letta_fleet", "name": "this", "provider": "provider[\"terraform.local/local/letta\"]",
	"instances": [{"schema_version": 0, "identity_schema_version": 0, "identity": {"id": %[1]q}, "attributes": {
		"id": %[1]q, "match_tags": ["member_UNIQ"], "exclude_tags": [], "rollout_percent": %[3]d, "deletion_protection": true, "timeouts": null,
		"system": "Trial.", "model": null, "model_settings": null, "context_window_limit": null,
		"builtin_tools": [], "tool_ids": [%[2]q], "block_ids": [], "folder_ids": [],
		"memory": {"human": {"description": null, "initial_value": "New.", "limit": 100000, "read_only": true}},
		"create_body": "{}", "out_of_date": 0, "sandbox_mismatch": false}}]}]}`

func TestAccReleasedFleetOpensInTheMiddleOfACanary(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	old, next, id := ws.API.NewTool("old_UNIQ"), ws.API.NewTool("next_UNIQ"), ws.Unique("fleet-UNIQ")
	early, late, canary := earlyAndLate(ws, func() string {
		return newMember(ws, "member", `"system": "Good.", "tool_ids": ["`+old+`"], "memory_blocks": [{"label": "human", "value": "Learned.", "limit": 900}]`)
	})
	ws.API.Patch("/agents/"+early, `{"system": "Trial.", "tool_ids": ["`+next+`"]}`)
	ws.WriteFile("terraform.tfstate", ws.Unique(fmt.Sprintf(releasedFleetState, id, next, percentileOf(late))))
	// That version noted the link that the members outside the canary have yet to lose.
	key := sha256.Sum256([]byte(id))
	note := ws.API.Post("/blocks/", fmt.Sprintf(`{"label": "terraform_recompile", "hidden": true, "description": "%x", "value": "tool_ids.%s"}`, key[:8], old)).Text("id")

	arguments := []string{`system = "Trial."`, `tool_ids = ["` + next + `"]`, `memory = { human = { initial_value = "New.", read_only = true } }`}
	proxy := ws.ThroughProxy()
	ws.Write(fleetOf(append(arguments, canary)...))
	ws.Expect(0, "plan", "-detailed-exitcode", "-refresh=false")
	ws.Expect(0, "apply", "-auto-approve").Has("No changes", "is in a canary")
	ws.Resource(fleetAddress).Is("behind", "1").Is("canary_ids", acctest.JSONList(early))
	if writes := acctest.WritesIn(proxy.Take()); len(writes) > 0 {
		t.Fatalf("opening the state sent %v", writes)
	}

	ws.Apply(fleetOf(arguments...)).Has("changes 1 of its 2 members")
	customTools(ws, late, "next_UNIQ")
	ws.API.Agent(late).Is("system", `"Trial."`).Is("blocks.value", `["Learned."]`).Is("blocks.read_only", "[false]")
	ws.API.IsGone("/blocks/" + note)
}
