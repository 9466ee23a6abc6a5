# The application makes one agent for each customer. Terraform gives them all the same policy.
data "letta_agents" "customers" {
  tags = ["customer", "production"]
}

resource "letta_block" "policy" {
  label = "policy"
  value = "Refunds over 100 euros need a manager."
}

resource "letta_agent_block_attachment" "policy" {
  for_each = data.letta_agents.customers.ids

  agent_id = each.key
  block_id = letta_block.policy.id
}
