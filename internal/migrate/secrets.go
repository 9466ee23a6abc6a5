package migrate

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"terraform-provider-letta/internal/appserver"
	"terraform-provider-letta/internal/client"
)

var secretKey = regexp.MustCompile(`^[A-Z_][A-Z0-9_]*$`)

// secretsOf gives what an agent's tools find in their environment on V1, as secrets for the App Server.
// There is a sentence for each variable that does not arrive as it is.
func secretsOf(agent *client.Agent, sandbox []client.SandboxVariable) (secrets map[string]string, gaps []string) {
	variables := map[string]string{}
	for _, variable := range sandbox {
		variables[variable.Key] = variable.Value
	}
	maps.Copy(variables, agent.SecretValues())
	secrets = map[string]string{}
	// Of two spellings, the one in upper case comes first.
	for _, key := range slices.Sorted(maps.Keys(variables)) {
		value, upper := variables[key], strings.ToUpper(key)
		gap := func(advice string) { gaps = append(gaps, fmt.Sprintf("The variable %q %s", key, advice)) }
		switch _, taken := secrets[upper]; {
		case value == "":
			gap("is not copied, since V1 shows no value. If a tool needs it, add a letta_app_secret, and list it in the tool's secrets.")
		case utf8.RuneCountInString(value) < appserver.MinSecretLength:
			gap(fmt.Sprintf("is not copied, since a secret needs %d characters. If a tool needs it, set it in the tool's env.", appserver.MinSecretLength))
		case taken || !secretKey.MatchString(upper):
			gap("is not copied, since a secret's key has only upper-case letters, digits and underscores. Rename it on V1.")
		default:
			if secrets[upper] = value; upper != key {
				gap("is copied as " + upper + ". Have the tools read that name.")
			}
		}
	}
	return secrets, gaps
}

// copySecrets follows V1, but for a secret that has been changed on the App Server.
func (c *agentCopy) copySecrets(ctx context.Context) (err error) {
	wanted, gaps := secretsOf(c.old, c.sandbox)
	c.notes, c.counts[secrets].found = append(c.notes, gaps...), len(wanted)
	var live map[string]string
	if c.target != nil && len(wanted)+len(c.record.Secrets) > 0 {
		if live, err = c.app.Secrets(ctx, c.target.ID); err != nil {
			return err
		}
	}
	digestOf := func(value string) string { return c.app.SecretDigest(c.old.ID, value) }
	set, unset := map[string]string{}, []string{}
	for _, key := range slices.Sorted(maps.Keys(c.record.Secrets)) {
		if wanted[key] != "" {
			continue
		}
		if digestOf(live[key]) == c.record.Secrets[key] {
			unset = append(unset, key)
		}
		delete(c.record.Secrets, key)
	}
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		switch copied := c.record.Secrets[key]; {
		case live[key] == wanted[key], copied == digestOf(wanted[key]):
			c.counts[secrets].arrived++
		case live[key] == "", copied == digestOf(live[key]):
			set[key] = wanted[key]
		default:
			c.faults = append(c.faults, fmt.Sprintf("The secret %s has been given another value on the App Server, which it keeps. "+
				"Give both servers the same value, or delete one of the two.", key))
			continue
		}
		c.record.Secrets[key] = digestOf(wanted[key])
	}
	if c.written += len(set) + len(unset); len(set)+len(unset) == 0 || c.dryRun {
		return nil
	}
	if err := c.app.ChangeSecrets(ctx, c.target.ID, set, unset); err != nil {
		return err
	}
	live, err = c.app.Secrets(ctx, c.target.ID)
	for key, value := range set {
		c.counts[secrets].arrived += countIf(live[key] == value)
	}
	return err
}
