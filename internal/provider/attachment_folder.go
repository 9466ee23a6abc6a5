package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-letta/internal/client"
)

func newAgentFolderAttachmentResource() resource.Resource {
	return newAttachmentResource(attachmentKind{
		noun:     "folder",
		idPrefix: "source",
		description: "Gives one folder to one agent, with the tools to open and search its files. " +
			"Destroying the attachment keeps the folder. Use it for an agent that sets no `folder_ids`, or that is managed elsewhere.",
		relation: client.Folders,
	})
}
