variable "agent_id" {
  description = "An agent that the application made, and that Terraform does not manage."
  type        = string
}

resource "letta_block" "policy" {
  label     = "refund_policy"
  value     = "Refund any order within 30 days of its delivery."
  read_only = true
}

resource "letta_agent_block_attachment" "policy" {
  agent_id = var.agent_id
  block_id = letta_block.policy.id
}
