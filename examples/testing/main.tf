terraform {
  required_providers {
    letta = {
      source = "terraform.local/local/letta"
    }
  }
}

resource "letta_block" "policy" {
  label = "policy"
  value = "Refund any order within 30 days of its delivery."
}

resource "letta_agent" "support" {
  name      = "support"
  model     = "openai/gpt-4o-mini"
  block_ids = [letta_block.policy.id]
  memory    = { human = { initial_value = "Nothing yet." } }
}
