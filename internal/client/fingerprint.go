package client

import (
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/hex"
)

// Fingerprints gives a function that tells whether one of an object's secrets has changed, and little else. A fingerprint
// has 16 bits. Its key comes from the server's password, whose holder can read the secret anyway.
func (c *Client) Fingerprints(objectID string) func(text string) string {
	return func(text string) string {
		mac := hmac.New(sha256.New, c.fingerprintKey())
		mac.Write([]byte(objectID + "\x00" + text))
		return hex.EncodeToString(mac.Sum(nil)[:2])
	}
}

// fingerprintKeyOf is slow, so that a fingerprint of a known text is of little use in guessing the password.
func fingerprintKeyOf(password string) []byte {
	const rounds = 600_000
	// It fails only for a length that is out of range.
	key, _ := pbkdf2.Key(sha256.New, password, []byte("terraform-provider-letta fingerprints"), rounds, sha256.Size)
	return key
}
