// Package app holds the resources, data sources, actions and lists for an App Server.
package app

import (
	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/resource"
)

// Resources gives the resources for an App Server.
func Resources() []func() resource.Resource {
	return []func() resource.Resource{
		newAgentResource,
		newFleetResource,
		newMemoryFileResource,
		newModelProviderResource,
		newPermissionsResource,
		newScheduleResource,
		newSecretResource,
		newSkillResource,
		newToolResource,
	}
}

// DataSources gives the data sources for an App Server.
func DataSources() []func() datasource.DataSource {
	return []func() datasource.DataSource{
		newAgentDataSource,
		newAgentsDataSource,
		newServerDataSource,
	}
}

// Actions gives the actions for an App Server.
func Actions() []func() action.Action {
	return []func() action.Action{newSendMessageAction}
}

// ListResources gives the list resources for an App Server.
func ListResources() []func() list.ListResource {
	return []func() list.ListResource{newAgentList}
}
