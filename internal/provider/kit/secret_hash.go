package kit

import (
	"bytes"
	"context"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/diag"
)

// hashRounds makes guessing a secret from a leaked state slow. It is OWASP's figure for PBKDF2 with SHA-256.
const hashRounds = 600_000

// secretHash is kept in private state for a secret that the server never shows.
type secretHash struct {
	Salt string `json:"salt"`
	Hash []byte `json:"hash"`
}

func hashOf(value, salt string) secretHash {
	// It fails only for a length that is out of range.
	hash, _ := pbkdf2.Key(sha256.New, value, []byte(salt), hashRounds, sha256.Size)
	return secretHash{salt, hash}
}

// RememberSecret notes that a write-only attribute was written with this value.
func RememberSecret(ctx context.Context, private PrivateState, name, value string) diag.Diagnostics {
	stored, _ := json.Marshal(hashOf(value, rand.Text()))
	return private.SetKey(ctx, name+"_hash", stored)
}

// WasWritten reports whether the value is the last that was remembered. It is false after an import.
func WasWritten(ctx context.Context, private PrivateState, name, value string) bool {
	var last secretHash
	stored, _ := private.GetKey(ctx, name+"_hash")
	return json.Unmarshal(stored, &last) == nil && bytes.Equal(last.Hash, hashOf(value, last.Salt).Hash)
}
