variable "shop_token" {
  type      = string
  ephemeral = true
}

resource "letta_app_permissions" "server" {
  deny_host_tools = true
}

resource "letta_app_fleet" "customers" {
  match_tags  = ["customer"]
  canary_tags = ["staff"]

  system = "You help one customer of the shop."
  model  = "openai/gpt-4o-mini"
  memory = {
    persona = { value = "You are patient and brief." }
    human   = { initial_value = "Nothing yet." }
  }
  skills     = { refunds = "${path.module}/skills/refunds" }
  secrets_wo = { SHOP_TOKEN = var.shop_token }

  depends_on = [letta_app_permissions.server]
}

resource "letta_app_tool" "lookup_order" {
  match_tags       = letta_app_fleet.customers.match_tags
  source_code      = file("${path.module}/lookup_order.py")
  pip_requirements = ["httpx==0.28.1"]
  env              = { REGION = "eu" }
  secrets          = ["SHOP_TOKEN"]
}

# The application sends this as the body of agent_create, with a name.
output "create_body" {
  value = letta_app_fleet.customers.create_body
}
