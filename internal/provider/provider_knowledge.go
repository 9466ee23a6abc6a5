package provider

import "github.com/hashicorp/terraform-plugin-framework/resource"

func knowledgeResources() []func() resource.Resource {
	return []func() resource.Resource{
		newAgentArchiveAttachmentResource,
		newAgentFolderAttachmentResource,
		newArchiveResource,
		newFolderFileResource,
		newFolderResource,
		newMCPServerResource,
		newModelProviderResource,
	}
}
