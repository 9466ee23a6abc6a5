package kit

const SandboxSummary = "Tools would not run in the required sandbox"

// SandboxWaiver ends each refusal that require_e2b causes.
const SandboxWaiver = "To let tools run on the server's host, where they can read its keys, set require_e2b = false in the provider block."

// SandboxRequirement says where tools must run.
type SandboxRequirement struct {
	Required bool
	// Template is an ID or a name, or "" for any.
	Template string
	// Unknown is set while the provider's settings are not known.
	Unknown bool
}
