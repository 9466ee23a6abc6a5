terraform {
  required_providers {
    letta = {
      source = "terraform.local/local/letta"
    }
  }

  # Add a backend with locking. A pipeline's own disk does not outlive the job.
}

provider "letta" {}

variable "orders_token" {
  type      = string
  ephemeral = true
  sensitive = true
}

resource "letta_tool" "lookup_order" {
  source_code = file("${path.module}/lookup_order.py")
}

resource "letta_agent" "support" {
  name       = "support"
  model      = "openai/gpt-4o-mini"
  tool_ids   = [letta_tool.lookup_order.id]
  secrets_wo = { ORDERS_TOKEN = var.orders_token }

  memory = {
    persona = { value = "I help customers with their orders." }
    human   = { initial_value = "Nothing yet." }
  }
}
