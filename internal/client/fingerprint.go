package client

// Fingerprints is api.Fingerprints for one object.
func (c *Client) Fingerprints(objectID string) func(text string) string {
	return func(text string) string { return c.fingerprint(objectID, text) }
}
