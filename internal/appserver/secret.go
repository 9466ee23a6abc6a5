package appserver

import (
	"context"
	"maps"
	"slices"

	"terraform-provider-letta/internal/api"
)

// MinSecretLength is long enough that a value is unlikely to turn up in a tool's result by chance.
const MinSecretLength = 8

type (
	// secretChange needs both collections: the server does not reply if one is null.
	secretChange struct {
		agentKey
		Set   map[string]string `json:"set"`
		Unset []string          `json:"unset"`
	}
	secretsReply struct {
		Secrets []secret `json:"secrets"`
	}
	secret struct{ Key, Value string }
)

func (s secret) ObjectID() string  { return s.Key }
func (r secretsReply) whole() bool { return r.Secrets != nil }

func (s secretChange) secrets() []string { return slices.Collect(maps.Values(s.Set)) }

var (
	listSecrets  = command[agentKey, secretsReply]{name: "secret_list"}
	applySecrets = command[secretChange, none]{name: "secret_apply"}
)

// Secrets reads all of an agent's secrets. The server keeps keys in upper case.
func (c *Client) Secrets(ctx context.Context, agentID string) (map[string]string, error) {
	reply, err := listSecrets.call(ctx, c, agentKey{agentID})
	secrets := map[string]string{}
	for _, secret := range reply.Secrets {
		secrets[secret.Key] = secret.Value
	}
	return secrets, err
}

// Secret reads the value of one of an agent's secrets.
func (c *Client) Secret(ctx context.Context, agentID, key string) (string, error) {
	secrets, err := c.Secrets(ctx, agentID)
	value, found := secrets[key]
	if err == nil && !found {
		err = notFound(listSecrets.name, "the secret "+key)
	}
	return value, err
}

// CheckSecretIsFree returns an *api.NameTakenError if the key has another value. One with this very
// value may be left from an apply that failed.
func (c *Client) CheckSecretIsFree(ctx context.Context, agentID, key, value string) error {
	// The server would take any agent's ID.
	if _, err := c.agentRecord(ctx, agentID); err != nil {
		return err
	}
	if live, err := c.Secret(ctx, agentID, key); err != nil || live == value {
		return api.IgnoreNotFound(err)
	}
	return &api.NameTakenError{Noun: "app secret", Name: agentID + "/" + key, ID: key}
}

// CreateSecret refuses a key that is in use. A second call finishes one that failed.
func (c *Client) CreateSecret(ctx context.Context, agentID, key, value string) error {
	return c.locked(ctx, agentID, func(*agentLock) error {
		if err := c.CheckSecretIsFree(ctx, agentID, key, value); err != nil {
			return err
		}
		return c.setSecret(ctx, agentID, key, value)
	})
}

// UpdateSecret writes a value.
func (c *Client) UpdateSecret(ctx context.Context, agentID, key, value string) error {
	return c.locked(ctx, agentID, func(*agentLock) error { return c.setSecret(ctx, agentID, key, value) })
}

// DeleteSecret succeeds for a secret that is gone.
func (c *Client) DeleteSecret(ctx context.Context, agentID, key string) error {
	return c.locked(ctx, agentID, func(*agentLock) error { return c.unsetSecrets(ctx, agentID, []string{key}) })
}

func (c *Client) setSecret(ctx context.Context, agentID, key, value string) error {
	_, err := applySecrets.call(ctx, c, secretChange{agentKey{agentID}, map[string]string{key: value}, []string{}})
	return err
}

func (c *Client) unsetSecrets(ctx context.Context, agentID string, keys []string) error {
	_, err := applySecrets.call(ctx, c, secretChange{agentKey{agentID}, map[string]string{}, keys})
	return err
}

func (c *Client) deleteSecrets(ctx context.Context, agentID string) error {
	secrets, err := c.Secrets(ctx, agentID)
	if err != nil || len(secrets) == 0 {
		return err
	}
	return c.unsetSecrets(ctx, agentID, slices.Collect(maps.Keys(secrets)))
}
