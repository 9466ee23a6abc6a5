variable "anthropic_key" {
  type      = string
  sensitive = true
  ephemeral = true
}

resource "letta_model_provider" "team" {
  name       = "team-anthropic"
  type       = "anthropic"
  api_key_wo = var.anthropic_key
}

resource "letta_agent" "support" {
  name = "support"
  # The reference makes Terraform create the provider first, and delete it last.
  model = letta_model_provider.team.model_handles["claude-haiku-4-5-20251001"]
}
