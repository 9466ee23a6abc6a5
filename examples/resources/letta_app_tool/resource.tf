variable "shop_token" {
  type      = string
  ephemeral = true
}

resource "letta_app_agent" "support" {
  name  = "support"
  model = "openai/gpt-4o-mini"
}

resource "letta_app_secret" "shop" {
  agent_id = letta_app_agent.support.id
  key      = "SHOP_TOKEN"
  value_wo = var.shop_token
}

resource "letta_app_tool" "lookup_order" {
  agent_id         = letta_app_agent.support.id
  source_code      = file("${path.module}/lookup_order.py")
  pip_requirements = ["httpx==0.28.1"]
  env              = { REGION = "eu" }
  secrets          = [letta_app_secret.shop.key]
}
