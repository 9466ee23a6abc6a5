package provider

import "github.com/hashicorp/terraform-plugin-framework/datasource"

func lookupDataSources() []func() datasource.DataSource {
	return []func() datasource.DataSource{
		newAgentDataSource,
		newAgentsDataSource,
		newBlockDataSource,
		newModelsDataSource,
		newServerDataSource,
		newToolDataSource,
	}
}
