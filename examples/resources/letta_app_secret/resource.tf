variable "crm_token" {
  type      = string
  ephemeral = true
}

resource "letta_app_agent" "support" {
  name  = "support"
  model = "openai/gpt-4o-mini"
}

resource "letta_app_secret" "crm" {
  agent_id = letta_app_agent.support.id
  key      = "CRM_TOKEN"
  value_wo = var.crm_token
}
