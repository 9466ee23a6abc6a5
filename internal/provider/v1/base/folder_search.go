package base

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-letta/internal/api"
	"terraform-provider-letta/internal/provider/kit"
)

// embeddingNote holds the embedding that this run gives an agent in place of its present one, by the agent's ID.
type embeddingNote string

// NoteEmbedding tells the agent's folder attachments, which are planned later, of a new embedding.
func (d *declarations) NoteEmbedding(agentID string, handle types.String) {
	d.Notes.Store(embeddingNote(agentID), handle)
}

// NewEmbedding reports whether this run changes the agent's embedding, and to what.
func (d *declarations) NewEmbedding(agentID string) (handle types.String, changes bool) {
	noted, _ := d.Notes.Load(embeddingNote(agentID))
	handle, changes = noted.(types.String)
	return handle, changes
}

// CheckFolderSearch refuses a mismatch that Letta accepts. It embeds a query with the agent's model, and
// compares the result with vectors from the folder's model. The handle is null for an agent without an embedding.
func (d *Data) CheckFolderSearch(ctx context.Context, at path.Path, handle types.String, folderID string) diag.Diagnostic {
	if handle.IsUnknown() {
		return nil
	}
	folder, err := d.Client.Folder(ctx, folderID)
	if err != nil {
		return Report.PlanError("read folder", folderID, api.IgnoreNotFound(err))
	}
	if folder.Embedding == nil || folder.Embedding.HandleOrName() == handle.ValueString() {
		return nil
	}
	// Two providers can serve one model.
	if kit.IsSet(handle) {
		if own, err := d.Client.Embedding(ctx, handle.ValueString()); err == nil && own.Name == folder.Embedding.Name {
			return nil
		}
	}
	return diag.NewAttributeErrorDiagnostic(at, "The agent cannot search this folder", fmt.Sprintf(
		"Letta searches the folder %q with the agent's embedding model, which must be the folder's. Give the agent embedding = %q, "+
			"or give it a folder that has the agent's embedding.", folder.Name, folder.Embedding.HandleOrName()))
}
