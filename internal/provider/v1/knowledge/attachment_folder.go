package knowledge

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-letta/internal/api"
	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit"
	"terraform-provider-letta/internal/provider/v1/base"
)

func NewFolderAttachmentResource() resource.Resource {
	return base.NewAttachmentResource(base.AttachmentKind{
		Noun:     "folder",
		IDPrefix: "source",
		Description: "Gives one folder to one agent, with the tools to open and search its files. The agent must have the folder's " +
			"`embedding`. Destroying the attachment keeps the folder. Attaching it to the same agent again uploads its text files again, " +
			"as Letta requires. Use it for an agent that sets no `folder_ids`, or that is managed elsewhere.",
		Relation:     client.Folders,
		BeforeAttach: checkFolderLink,
		PlanKept:     checkKeptFolderLink,
	})
}

// checkFolderLink refuses a folder that the agent could not search. Apply checks a link whose IDs were not known.
func checkFolderLink(ctx context.Context, d *base.Data, l base.Link, _ bool, diags *diag.Diagnostics) {
	if l.AgentID == "" || l.ObjectID == "" {
		return
	}
	embedding, changes := d.Declared.NewEmbedding(l.AgentID)
	if !changes {
		agent, err := d.Client.Agent(ctx, l.AgentID)
		if err != nil {
			diags.Append(base.Report.PlanError("read agent", l.AgentID, api.IgnoreNotFound(err)))
			return
		}
		embedding = kit.NullIfEmpty(agent.Embedding.HandleOrName())
	}
	diags.Append(d.CheckFolderSearch(ctx, path.Root("folder_id"), embedding, l.ObjectID))
}

func checkKeptFolderLink(ctx context.Context, d *base.Data, l base.Link, diags *diag.Diagnostics) {
	if _, changes := d.Declared.NewEmbedding(l.AgentID); changes && l.ObjectID != "" {
		checkFolderLink(ctx, d, l, false, diags)
	}
}
