package provider

import "github.com/hashicorp/terraform-plugin-framework/resource"

func knowledgeResources() []func() resource.Resource {
	return nil
}
