variable "anthropic_api_key" {
  type      = string
  ephemeral = true
}

resource "letta_app_model_provider" "anthropic" {
  type       = "anthropic"
  api_key_wo = var.anthropic_api_key
}

# The reference makes Terraform connect the provider before it creates the agent.
resource "letta_app_agent" "support" {
  name  = "support"
  model = "${letta_app_model_provider.anthropic.id}/claude-haiku-4-5"
}
