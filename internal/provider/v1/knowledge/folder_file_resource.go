package knowledge

import (
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-letta/internal/api"
	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit"
	"terraform-provider-letta/internal/provider/v1/base"
)

// largestShownContent bounds the text that a read puts in the state. Beyond it, only the digest tells.
const largestShownContent = 64 << 10

type folderFileResource struct{ base.Resource }

func NewFolderFileResource() resource.Resource {
	return &folderFileResource{base.NewResource("folder_file", "folder_id", "name")}
}

func (r *folderFileResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var plan folderFileModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	timeout, diags := plan.Timeouts.Create(ctx, client.DefaultFileTimeout)
	if resp.Diagnostics.Append(diags...); resp.Diagnostics.HasError() {
		return
	}
	plan, err := plan.uploaded(ctx, r.Client.CreateFile, timeout, &resp.Diagnostics)
	if unconfirmed, ok := errors.AsType[*api.UnconfirmedError](err); ok {
		plan.FileID = types.StringValue(unconfirmed.ID)
	}
	// Without an upload of its own, the resource must not get into the state: its delete goes by the name.
	if plan.FileID.IsNull() {
		resp.Diagnostics.Append(base.Report.APIError("upload file", plan.Name.ValueString(), err))
	} else if !base.Report.CreateFailed(ctx, resp, plan, "upload file", plan.Name.ValueString(), err) {
		resp.Diagnostics.Append(kit.Save(ctx, plan, &resp.State, resp.Identity)...)
	}
}

func (r *folderFileResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var state folderFileModel
	if resp.Diagnostics.Append(req.State.Get(ctx, &state)...); resp.Diagnostics.HasError() {
		return
	}
	r.UniqueName(state.id().ValueString()).InState()
	state, err := r.refresh(ctx, state)
	if r.ReadFailed(ctx, resp, "file", state.Name.ValueString(), err) {
		return
	}
	resp.Diagnostics.Append(kit.Save(ctx, state, &resp.State, resp.Identity)...)
	r.RefreshWork(ctx, resp)
}

// refresh fetches content only for an upload that the state does not know: Letta never changes one.
func (r *folderFileResource) refresh(ctx context.Context, state folderFileModel) (folderFileModel, error) {
	if strings.HasPrefix(state.FileID.ValueString(), api.UnconfirmedPrefix) {
		return state, api.ErrUnconfirmed
	}
	live, err := r.Client.FilesNamed(ctx, state.FolderID.ValueString(), state.Name.ValueString())
	file := live.Sound()
	if err != nil || (file != nil && file.ID == state.FileID.ValueString()) {
		return state, err
	}
	if file == nil {
		return state.fromAPI(nil, nil), nil
	}
	text, exact, err := r.Client.FileText(ctx, state.FolderID.ValueString(), file)
	if !exact {
		return state.fromAPI(file, nil), err
	}
	return state.fromAPI(file, &text), err
}

func (r *folderFileResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var plan folderFileModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &plan)...)
	timeout, diags := plan.Timeouts.Update(ctx, client.DefaultFileTimeout)
	if resp.Diagnostics.Append(diags...); resp.Diagnostics.HasError() {
		return
	}
	var err error
	if plan.FileID.IsUnknown() {
		plan, err = plan.uploaded(ctx, r.Client.ReplaceFile, timeout, &resp.Diagnostics)
	}
	// A file that is in place is recorded even after an error, or a PDF would be uploaded again.
	if kit.IsSet(plan.FileID) || (err == nil && !resp.Diagnostics.HasError()) {
		resp.Diagnostics.Append(kit.Save(ctx, plan, &resp.State, resp.Identity)...)
	}
	err = r.FinishWork(ctx, resp.Private, &resp.State, &resp.Diagnostics, err)
	resp.Diagnostics.Append(base.Report.APIError("update file", plan.Name.ValueString(), err))
}

func (r *folderFileResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var state folderFileModel
	if resp.Diagnostics.Append(req.State.Get(ctx, &state)...); resp.Diagnostics.HasError() {
		return
	}
	err := r.Client.DeleteFile(ctx, state.FolderID.ValueString(), state.Name.ValueString(), state.FileID.ValueString())
	err = r.FinishWork(ctx, resp.Private, &resp.State, &resp.Diagnostics, err)
	resp.Diagnostics.Append(base.Report.APIError("delete file", state.Name.ValueString(), err))
}

func (r *folderFileResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	if parts := r.ImportID(ctx, req, &resp.Diagnostics); parts != nil && !kit.IsID("source", parts[0]) {
		resp.Diagnostics.AddError("Invalid import ID", `A letta_folder_file is imported as FOLDER_ID/NAME, and a folder's ID starts with "source-".`)
	} else if parts != nil {
		r.Resource.ImportState(ctx, req, resp)
	}
}

func (m folderFileModel) id() types.String {
	return types.StringValue(client.FileKey(m.FolderID.ValueString(), m.Name.ValueString()))
}

// fromAPI takes up another upload, or none that is sound. text is nil where Letta lacks the bytes.
func (m folderFileModel) fromAPI(file *client.File, text *string) folderFileModel {
	importing, priorDigest := m.ID.IsNull(), m.ContentSHA256
	m.ID, m.FileID, m.ContentSHA256 = m.id(), types.StringNull(), types.StringNull()
	if file != nil {
		m.FileID = types.StringValue(file.ID)
	}
	if text == nil {
		return m
	}
	digest, _ := client.FileDigest(strings.NewReader(*text))
	m.ContentSHA256 = types.StringValue(digest)
	if (importing || !m.Content.IsNull()) && len(*text) <= largestShownContent && !m.ContentSHA256.Equal(priorDigest) {
		m.Content = types.StringValue(*text)
	}
	return m
}

// uploaded sends the content, and gives the model with its new file. FileID is null if there is none.
func (m folderFileModel) uploaded(ctx context.Context, send func(context.Context, client.FileSpec) (*client.File, error),
	timeout time.Duration, diags *diag.Diagnostics,
) (folderFileModel, error) {
	var err error
	m.ID, m.FileID, m.ContentSHA256 = m.id(), types.StringNull(), types.StringNull()
	readErr := m.withContent(func(content *io.SectionReader, digest types.String) {
		var file *client.File
		file, err = send(ctx, client.FileSpec{FolderID: m.FolderID.ValueString(), Name: m.Name.ValueString(), Content: content, Timeout: timeout})
		if file != nil {
			m.FileID, m.ContentSHA256 = types.StringValue(file.ID), digest
		}
	})
	if readErr != nil {
		diags.Append(m.unusable(readErr))
	}
	return m, err
}
