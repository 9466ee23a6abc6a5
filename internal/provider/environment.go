package provider

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-letta/internal/api"
	"terraform-provider-letta/internal/appserver"
	"terraform-provider-letta/internal/client"
)

// ClientsFromEnvironment gives the clients of a provider block that sets nothing. It sends no request.
func ClientsFromEnvironment(version string) (*client.Client, *appserver.Client, error) {
	unset := providerModel{Headers: types.MapNull(types.StringType)}
	var diags diag.Diagnostics
	connection := api.Connection{UserAgent: "terraform-provider-letta/" + version, Timeout: defaultRequestTimeout, MaxRetries: defaultMaxRetries}
	rest, socket := unset.client(connection, &diags), unset.appClient(connection, &diags)
	if faults := diags.Errors(); len(faults) > 0 {
		return nil, nil, fmt.Errorf("%s. %s", faults[0].Summary(), faults[0].Detail())
	}
	return rest, socket, nil
}
