package base

import (
	"context"
	"errors"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-letta/internal/api"
	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit"
)

// AttachmentKind describes one kind of link between an agent and another object.
type AttachmentKind struct {
	// Noun gives the names letta_agent_NOUN_attachment and NOUN_id, and the agent's NOUN_ids.
	Noun string
	// IDPrefix starts the other object's IDs.
	IDPrefix    string
	Description string
	Relation    *client.Relation

	// The rest is optional.

	// Faults are more fault attributes, and ReadFaults gives their values.
	Faults     map[string]schema.Attribute
	ReadFaults func(ctx context.Context, d *Data, l Link, diags *diag.Diagnostics) map[string]bool
	// BeforeAttach runs at plan for a new link, and at apply before any attach.
	BeforeAttach func(ctx context.Context, d *Data, l Link, applying bool, diags *diag.Diagnostics)
	// PlanKept runs at plan for a link that stays.
	PlanKept LinkCheck
}

// LinkCheck reports what is wrong with a link.
type LinkCheck func(ctx context.Context, d *Data, l Link, diags *diag.Diagnostics)

// Link is one agent and one object. At plan, an ID that is not known yet is empty.
type Link struct {
	AgentID, ObjectID string
}

func (l Link) String() string { return l.AgentID + "/" + l.ObjectID }

type attachmentResource struct {
	Resource
	AttachmentKind
}

func NewAttachmentResource(kind AttachmentKind) resource.Resource {
	return &attachmentResource{NewResource("agent_"+kind.Noun+"_attachment", "agent_id", kind.Noun+"_id"), kind}
}

func (r *attachmentResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	attributes := map[string]schema.Attribute{
		"id":           kit.IDAttribute("The two IDs, joined by a slash."),
		"agent_id":     kit.KeyAttribute("The agent's ID.", kit.ValidID("agent")),
		r.Noun + "_id": kit.KeyAttribute("The "+r.Noun+"'s ID.", kit.ValidID(r.IDPrefix)),
	}
	maps.Copy(attributes, r.Faults)
	if r.Relation.InPrompt {
		attributes["recompile_pending"] = kit.RecompilePendingAttribute()
	}
	resp.Schema = schema.Schema{MarkdownDescription: r.Description, Attributes: attributes}
}

func (r *attachmentResource) link(ctx context.Context, from kit.AttributeSource, diags *diag.Diagnostics) Link {
	return Link{
		AgentID:  kit.Attribute[types.String](ctx, from, "agent_id", diags).ValueString(),
		ObjectID: kit.Attribute[types.String](ctx, from, r.Noun+"_id", diags).ValueString(),
	}
}

// ModifyPlan runs again at apply, when the ID of a new agent is known.
func (r *attachmentResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() {
		l := r.link(ctx, req.State, &resp.Diagnostics)
		r.Declared.NoteLink(l.AgentID, l.ObjectID)
		attribute, member := r.ownerOf(ctx, l)
		resp.Diagnostics.Append(r.Declared.KeepLink(Link{l.AgentID, member}, attribute, false), r.Declared.shareObject("link", l.String(), false))
		if r.Relation == client.Tools && !r.Declared.Attaches(l.AgentID, "") {
			agent, err := r.Client.Agent(ctx, l.AgentID)
			if err == nil {
				err = agent.CheckToolUnneeded(l.ObjectID)
			}
			resp.Diagnostics.Append(Report.PlanError("detach tool", l.ObjectID, api.IgnoreNotFound(err)))
		}
		return
	}
	l := r.link(ctx, req.Plan, &resp.Diagnostics)
	attribute, member := r.ownerOf(ctx, l)
	resp.Diagnostics.Append(r.Declared.ClaimLinks(l.AgentID, attribute, false))
	if req.State.Raw.IsNull() && r.BeforeAttach != nil {
		r.BeforeAttach(ctx, r.Data, l, false, &resp.Diagnostics)
	}
	if req.State.Raw.IsNull() || l != r.link(ctx, req.State, &resp.Diagnostics) {
		return
	}
	resp.Diagnostics.Append(r.Declared.DropLink(Link{l.AgentID, member}, attribute, false), r.Declared.shareObject("link", l.String(), true))
	if r.PlanKept != nil {
		r.PlanKept(ctx, r.Data, l, &resp.Diagnostics)
	}
}

// ownerOf names the agent's attribute that covers the link, and the member that stands for it there.
func (r *attachmentResource) ownerOf(ctx context.Context, l Link) (attribute, member string) {
	if r.Relation == client.Tools && l.ObjectID != "" && !r.Declared.Manages(l.ObjectID) {
		if tool, err := r.Client.Tool(ctx, l.ObjectID); err == nil && tool.Type.Builtin() {
			return "builtin_tools", tool.Name
		}
	}
	return r.Noun + "_ids", l.ObjectID
}

func (r *attachmentResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.attach(ctx, req.Plan, &resp.State, resp.Identity, resp.Private, &resp.Diagnostics)
}

// Update repairs a fault. Both IDs stay the same.
func (r *attachmentResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.attach(ctx, req.Plan, &resp.State, resp.Identity, resp.Private, &resp.Diagnostics)
}

func (r *attachmentResource) attach(ctx context.Context, plan tfsdk.Plan, state *tfsdk.State, identity *tfsdk.ResourceIdentity, private kit.PrivateState, diags *diag.Diagnostics) {
	l := r.link(ctx, plan, diags)
	if r.BeforeAttach != nil {
		r.BeforeAttach(ctx, r.Data, l, true, diags)
	}
	if diags.HasError() {
		return
	}
	r.ClaimLink(l)
	err := r.Client.Attach(ctx, r.Relation, l.AgentID, l.ObjectID)
	if err == nil || errors.As(err, new(*api.StalePromptError)) {
		state.Raw = plan.Raw
		diags.Append(state.SetAttribute(ctx, path.Root("id"), l.String())...)
		diags.Append(kit.CopyIdentity(ctx, state, identity)...)
		if r.Relation.InPrompt {
			err = r.FinishWork(ctx, private, state, diags, err)
		}
	}
	diags.Append(Report.APIError("attach "+r.Noun, l.ObjectID, err))
}

func (r *attachmentResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	l := r.link(ctx, req.State, &resp.Diagnostics)
	held, err := r.Client.Holds(ctx, r.Relation, l.AgentID, l.ObjectID)
	if err == nil && !held {
		err = api.ErrNotFound
	}
	readFailed := Report.ReadFailed
	if r.Relation.InPrompt {
		readFailed = r.ReadFailed
	}
	if readFailed(ctx, resp, r.Noun+" attachment", l.String(), err) {
		return
	}
	r.Declared.NoteLink(l.AgentID, l.ObjectID)
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("id"), l.String())...)
	if r.ReadFaults != nil {
		for name, found := range r.ReadFaults(ctx, r.Data, l, &resp.Diagnostics) {
			resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root(name), found)...)
		}
	}
	if r.Relation.InPrompt {
		r.RefreshWork(ctx, resp)
	}
	resp.Diagnostics.Append(kit.CopyIdentity(ctx, resp.State, resp.Identity)...)
}

func (r *attachmentResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	l := r.link(ctx, req.State, &resp.Diagnostics)
	// An agent's builtin_tools claims a tool by its name.
	_, member := r.ownerOf(ctx, l)
	err := r.removeLink(ctx, l, member, func() error { return r.Client.Detach(ctx, r.Relation, l.AgentID, l.ObjectID) })
	if r.Relation.InPrompt {
		err = r.FinishWork(ctx, resp.Private, &resp.State, &resp.Diagnostics, err)
	}
	resp.Diagnostics.Append(Report.APIError("detach "+r.Noun, l.ObjectID, err))
}
