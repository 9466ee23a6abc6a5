data "letta_sandbox" "current" {}

# The value to give the provider as e2b_template_id.
output "template_id" {
  value = data.letta_sandbox.current.template_id
}
