package agent

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-letta/internal/api"
	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit"
	"terraform-provider-letta/internal/provider/kit/fleets"
	"terraform-provider-letta/internal/provider/v1/base"
	"terraform-provider-letta/internal/rollout"
)

type fleetResource struct{ base.Resource }

func NewFleetResource() resource.Resource {
	return &fleetResource{base.NewResource("fleet", "id")}
}

// fleetsNote holds the run's fleets.Run.
type fleetsNote struct{}

func fleetsOf(d *base.Data) *fleets.Run {
	noted, _ := d.Declared.Notes.LoadOrStore(fleetsNote{}, &fleets.Run{})
	run, _ := noted.(*fleets.Run)
	return run
}

func (r *fleetResource) lifecycle() fleets.Lifecycle[fleetModel, *fleetModel] {
	lifecycle := fleets.Lifecycle[fleetModel, *fleetModel]{Kind: r, Words: fleetWords}
	if r.Data != nil {
		lifecycle.Run = fleetsOf(r.Data)
	}
	return lifecycle
}

func (r *fleetResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	r.lifecycle().ModifyPlan(ctx, req, resp)
}

func (r *fleetResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.lifecycle().Create(ctx, req, resp)
}

func (r *fleetResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	r.lifecycle().Read(ctx, req, resp, func(state *fleetModel) {
		state.SandboxMismatch = types.BoolValue(r.sandboxMismatch(ctx, kit.StringsOf(state.ToolIDs), &resp.Diagnostics))
	})
}

func (r *fleetResource) sandboxMismatch(ctx context.Context, toolIDs []string, diags *diag.Diagnostics) bool {
	if len(toolIDs) == 0 {
		return false
	}
	var tools []client.AttachedTool
	for _, id := range toolIDs {
		tool, err := r.Client.Tool(ctx, id)
		if diags.Append(base.Report.APIError("read tool", id, api.IgnoreNotFound(err))); err == nil {
			tools = append(tools, client.AttachedTool{Name: tool.Name, Metadata: tool.Metadata})
		}
	}
	return r.SandboxMismatch(ctx, diags).ValueBool() || r.ModalMismatch(diags, tools...)
}

func (r *fleetResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var plan, state fleetModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	resp.Diagnostics.Append(req.State.Get(ctx, &state)...)
	// Other changes and detaches are done, but the apply must not claim that the mismatch is repaired.
	if r.lifecycle().Update(ctx, req, resp) && state.SandboxMismatch.ValueBool() && len(plan.ToolIDs.Elements()) > 0 {
		resp.Diagnostics.Append(r.RequireToolsInSandbox(ctx, "run the tools of fleet", plan.Name(), kit.StringsOf(plan.ToolIDs)...))
	}
}

func (r *fleetResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	r.lifecycle().Delete(ctx, req, resp)
}

func (r *fleetResource) ImportState(_ context.Context, _ resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resp.Diagnostics.Append(fleets.NoImport("letta_fleet"))
}

func (r *fleetResource) Members(target fleets.Target[fleetModel]) rollout.Server {
	return newFleetServer(r.Data, target)
}

func (r *fleetResource) Begin(ctx context.Context, target *fleets.Target[fleetModel], diags *diag.Diagnostics) (rollout.Server, error) {
	change, member := &target.Change, target.Fleet.member()
	if change.MayGive(client.SettingTools) {
		if diags.Append(r.RequireToolsInSandbox(ctx, "give tools to fleet", target.Fleet.Name(), member.ToolIDs...)); diags.HasError() {
			return nil, nil
		}
	}
	// A model that the server offers no longer must not hold up a new prompt.
	if !slices.ContainsFunc([]string{"model", "model_settings", api.ContextWindowSetting}, change.Edits) {
		member.Model = ""
	}
	if err := r.Client.CheckMember(ctx, member); err != nil {
		return nil, err
	}
	change.Successors = slices.DeleteFunc(slices.Collect(maps.Keys(change.To.Parts)), func(part string) bool { return !r.isSuccessor(part, change.To.Parts[part]) })
	r.ClaimMemberLinks(slices.Concat(member.BuiltinTools, member.ToolIDs, member.BlockIDs, member.FolderIDs), func(agent *client.Agent) bool {
		return !agent.IsCompanion() && change.To.Matches(agent.Tags)
	})
	return newFleetServer(r.Data, *target), nil
}

// isSuccessor reports whether this apply has given members the part by itself: a replaced object, or a rule for a renamed tool.
func (r *fleetResource) isSuccessor(part rollout.Part, want rollout.Want) bool {
	name, key := client.SplitPart(part)
	if name == client.SettingRules {
		return slices.ContainsFunc(client.SpecOf(map[string]string{part: want.Value}).Rules[0].ToolNames(), r.Declared.IsSuccessor)
	}
	return slices.Contains([]string{client.SettingTools, client.SettingBlocks, client.SettingFolders}, name) && r.Declared.IsSuccessor(key)
}

func (r *fleetResource) SignUpBody(ctx context.Context, fleet fleetModel) (string, error) {
	return r.Client.SignUpBody(ctx, fleet.signUp())
}

func (r *fleetResource) Fingerprint(fleetID, text string) string {
	return r.Client.Fingerprints(fleetID)(text)
}
