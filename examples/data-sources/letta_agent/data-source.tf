data "letta_agent" "support" {
  name = "support"

  # The text of its blocks is then stored in the state.
  include_text = true
}

# Give a new agent the block in which the support agent keeps what it learns.
resource "letta_agent" "billing" {
  name      = "billing"
  model     = data.letta_agent.support.model
  block_ids = [data.letta_agent.support.blocks["human"].id]
}

output "learned" {
  value     = { for label, block in data.letta_agent.support.blocks : label => block.value }
  sensitive = true
}
