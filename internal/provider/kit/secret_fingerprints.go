package kit

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// An apply plans again, and Terraform tells it nothing of what the first plan decided. It does hand over what that
// plan's refresh stored. So Read stores a fingerprint of each live value. A configured value that had that
// fingerprint was not going to be written, whatever the server has by the time of the apply.

func (s Secret) fingerprintsKey() string { return s.Name + "_fingerprints" }

// sparedKey lists, in a plan's private state, the keys that a write must leave as they are.
func (s Secret) sparedKey() string { return s.Name + "_spared" }

// RememberLive is for Read, which reports a failed read itself.
func RememberLive(ctx context.Context, resp *resource.ReadResponse, secrets ...Secret) {
	for _, s := range secrets {
		var stored []byte
		versioned := !Attribute[types.Int64](ctx, resp.State, s.Name+"_version", &resp.Diagnostics).IsNull()
		if live, err := s.Live(ctx); err == nil && !versioned {
			prints := map[string]string{}
			for key := range live {
				prints[key] = s.fingerprint(live, key)
			}
			stored, _ = json.Marshal(prints)
		}
		resp.Diagnostics.Append(resp.Private.SetKey(ctx, s.fingerprintsKey(), stored)...)
	}
}

// fingerprint is empty for a key that has no value. A server may trim a value.
func (s Secret) fingerprint(values map[string]string, key string) string {
	value := strings.TrimSpace(values[key])
	if value == "" {
		return ""
	}
	return s.Fingerprint(s.Name + "\x00" + key + "\x00" + value)
}

// changedSincePlan gives those of the differing keys that were as configured at the last refresh: others have changed them since.
func (s Secret) changedSincePlan(ctx context.Context, req resource.ModifyPlanRequest, differing []string, diags *diag.Diagnostics) []string {
	var prints map[string]string
	if stored, _ := req.Private.GetKey(ctx, s.fingerprintsKey()); len(differing) == 0 || json.Unmarshal(stored, &prints) != nil {
		return nil
	}
	configured := SecretValues(s.configured(ctx, req.Config, diags))
	live, _ := s.Live(ctx) // The comparison has just read them.
	return slices.DeleteFunc(slices.Clone(differing), func(key string) bool {
		return s.fingerprint(configured, key) != prints[key] || s.fingerprint(live, key) == prints[key]
	})
}

// sparing gives the values to write, with the live ones in place of those that the plan spares.
func (s Secret) sparing(ctx context.Context, private PrivateState, values map[string]string) (map[string]string, error) {
	var spared []string
	if stored, _ := private.GetKey(ctx, s.sparedKey()); json.Unmarshal(stored, &spared) != nil || s.Live == nil {
		return values, nil
	}
	live, err := s.Live(ctx)
	for _, key := range spared {
		if value, found := live[key]; found {
			values[key] = value
		} else {
			delete(values, key)
		}
	}
	return values, err
}
