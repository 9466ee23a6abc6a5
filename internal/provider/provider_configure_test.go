package provider

import (
	"net/url"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-letta/internal/api"
)

func TestE2BIsRequiredByDefaultExceptForLettaCloud(t *testing.T) {
	t.Setenv("E2B_SANDBOX_TEMPLATE_ID", "")
	for _, test := range []struct {
		address string
		setting types.Bool
		want    bool
	}{
		{"https://letta.example", types.BoolNull(), true},
		{"https://letta.example", types.BoolValue(false), false},
		{"https://api.letta.com.example", types.BoolNull(), true},
		{"https://API.letta.com/v1", types.BoolNull(), false},
		{"https://api.letta.com", types.BoolValue(true), true},
	} {
		config := providerModel{BaseURL: types.StringValue(test.address), Headers: types.MapNull(types.StringType), RequireE2B: test.setting}
		server := config.client(api.Connection{}, new(diag.Diagnostics)) // It sends no request.
		if got := config.sandboxRequirement(!server.IsCloud()).Required; got != test.want {
			t.Errorf("%s with require_e2b = %s: required is %t", test.address, test.setting, got)
		}
	}
}

func TestPlainTextWarning(t *testing.T) {
	for address, want := range map[string]bool{
		"http://letta.example:8283": true, "http://192.0.2.1": true, "ws://letta.example": true,
		"https://letta.example": false, "http://localhost:8283": false, "http://127.0.0.2": false, "http://[::1]:8283": false,
	} {
		parsed, _ := url.Parse(address)
		warning := plainTextWarning("base_url", "password", parsed)
		if (warning != nil) != want || (want && !strings.Contains(warning.Detail(), parsed.Host)) {
			t.Errorf("%s: got %v, want a warning: %t", address, warning, want)
		}
	}
}
