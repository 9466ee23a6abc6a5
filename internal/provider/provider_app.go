package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/resource"
)

func appResources() []func() resource.Resource {
	return nil
}

func appDataSources() []func() datasource.DataSource {
	return nil
}
