# Each tool call installs these. A package that is in the E2B template costs no time.
resource "letta_sandbox_config" "e2b" {
  pip_requirements = ["httpx==0.28.1", "python-dateutil~=2.9"]
}
