package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/resource"
)

func appResources() []func() resource.Resource {
	return []func() resource.Resource{
		newAppAgentResource,
		newAppMemoryFileResource,
		newAppModelProviderResource,
		newAppScheduleResource,
		newAppSecretResource,
	}
}

func appDataSources() []func() datasource.DataSource {
	return []func() datasource.DataSource{newAppServerDataSource}
}
