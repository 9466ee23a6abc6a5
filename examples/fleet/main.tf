terraform {
  required_providers {
    letta = { source = "terraform.local/local/letta" }
  }
}

variable "rollout_percent" {
  type    = number
  default = 100
}

variable "shop_api_key" {
  type      = string
  ephemeral = true
}

resource "letta_tool" "issue_refund" {
  source_code               = file("${path.module}/issue_refund.py")
  default_requires_approval = true
}

resource "letta_fleet" "customers" {
  match_tags      = ["customer"]
  canary_tags     = ["staff"]
  rollout_percent = var.rollout_percent

  model        = "openai/gpt-4o-mini"
  embedding    = "openai/text-embedding-3-small"
  system       = file("${path.module}/support.md")
  placeholders = ["user"]
  tool_ids     = [letta_tool.issue_refund.id]
  secrets_wo   = { SHOP_API_KEY = var.shop_api_key }
  memory = {
    persona = { value = "I am the shop's assistant. I am brief and kind." }
    human   = { initial_value = "Nothing is known about {{user}} yet." }
  }
}

output "canary_ids" {
  value = letta_fleet.customers.canary_ids
}

output "create_body" {
  value = letta_fleet.customers.create_body
}
