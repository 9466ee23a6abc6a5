package knowledge

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-letta/internal/provider/kit"
	"terraform-provider-letta/internal/provider/v1/base"
)

func (r *folderFileResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() {
		return
	}
	_, plan, state := kit.ModelsOf[folderFileModel](ctx, req, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	creating, name := req.State.Raw.IsNull(), plan.Name.ValueString()
	if kit.ClaimsName(ctx, req, resp) && creating && kit.IsSet(plan.FolderID) {
		resp.Diagnostics.Append(r.UniqueName(plan.id().ValueString()).Taken(base.Report, path.Root("name"), r.Client.CheckFileName(ctx, plan.FolderID.ValueString(), name)))
	}

	plan.ContentSHA256, plan.FileID = state.ContentSHA256, state.FileID
	switch {
	case !plan.Content.IsNull() || !plan.Source.IsNull():
		plan.ContentSHA256 = plan.plannedDigest(&resp.Diagnostics)
	case creating:
		resp.Diagnostics.AddAttributeError(path.Root("content"), "Missing content", "A new file needs content or source.")
	}
	if !plan.ContentSHA256.Equal(state.ContentSHA256) {
		plan.FileID = types.StringUnknown()
		if !creating {
			r.warnOfCopies(ctx, state, &resp.Diagnostics)
		}
		resp.Diagnostics.Append(r.checkEmbedding(ctx, plan.FolderID))
	}
	resp.Diagnostics.Append(resp.Plan.Set(ctx, plan)...)
}

// checkEmbedding is for an upload, since the folder may be older than that check, or not managed here.
func (r *folderFileResource) checkEmbedding(ctx context.Context, folderID types.String) diag.Diagnostic {
	if !kit.IsSet(folderID) {
		return nil
	}
	folder, err := r.Client.Folder(ctx, folderID.ValueString())
	if err != nil {
		return base.Report.PlanError("read folder", folderID.ValueString(), err)
	}
	return r.CheckStoredEmbedding(ctx, folder.Embedding)
}

// plannedDigest is unknown for content that only the apply will have.
func (m folderFileModel) plannedDigest(diags *diag.Diagnostics) types.String {
	planned := types.StringUnknown()
	if !kit.Known(m.Content, m.Source) {
		return planned
	}
	err := m.withContent(func(_ *io.SectionReader, digest types.String) { planned = digest })
	if errors.Is(err, fs.ErrNotExist) {
		diags.AddAttributeWarning(m.contentPath(), "The source does not exist", fmt.Sprintf(
			"There is no file %s. Apply will refuse this, unless it writes the file first. A relative path starts at the "+
				"root module; inside a module, start it with path.module.", m.Source))
	} else if err != nil {
		diags.Append(m.unusable(err))
	}
	return planned
}

// warnOfCopies tells of a deletion that the plan has no other way to show.
func (r *folderFileResource) warnOfCopies(ctx context.Context, state folderFileModel, diags *diag.Diagnostics) {
	live, err := r.Client.FilesNamed(ctx, state.FolderID.ValueString(), state.Name.ValueString())
	if err == nil && len(live.Uploads) > 1 {
		diags.AddAttributeWarning(path.Root("name"), "The name was uploaded more than once", fmt.Sprintf(
			"The folder holds %d files named %s. Apply replaces them all with the configured content.", len(live.Uploads), state.Name))
	}
}
