package api

import (
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/hex"
	"sync"
)

// Fingerprints gives a function that tells whether one of an object's secrets has changed, and little else. A fingerprint
// has 16 bits. Its key comes from the server's credential, whose holder can read the secret anyway.
func Fingerprints(credential string) func(objectID, text string) string {
	// The key is slow to make, so that a fingerprint of a known text is of little use in guessing the credential.
	key := sync.OnceValue(func() []byte {
		const rounds = 600_000
		// It fails only for a length that is out of range.
		key, _ := pbkdf2.Key(sha256.New, credential, []byte("terraform-provider-letta fingerprints"), rounds, sha256.Size)
		return key
	})
	return func(objectID, text string) string {
		mac := hmac.New(sha256.New, key())
		mac.Write([]byte(objectID + "\x00" + text))
		return hex.EncodeToString(mac.Sum(nil)[:2])
	}
}
