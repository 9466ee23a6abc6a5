package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/list"
)

func lookupDataSources() []func() datasource.DataSource {
	return []func() datasource.DataSource{
		newAgentDataSource,
		newAgentsDataSource,
		newBlockDataSource,
		newFolderDataSource,
		newModelsDataSource,
		newServerDataSource,
		newToolDataSource,
	}
}

func (p *lettaProvider) Actions(context.Context) []func() action.Action {
	return []func() action.Action{
		newResetMessagesAction,
		newRunToolAction,
		newSendMessageAction,
	}
}

func (p *lettaProvider) ListResources(context.Context) []func() list.ListResource {
	return []func() list.ListResource{
		newAgentList,
		newArchiveList,
		newBlockList,
		newFolderList,
		newMCPServerList,
		newToolList,
	}
}
