# A label that only one block on the server has.
data "letta_block" "policy" {
  label        = "refund_policy"
  include_text = true
}

# Many agents have a block labelled "human", so say whose.
data "letta_agent" "support" {
  name = "support"
}

data "letta_block" "customer" {
  agent_id = data.letta_agent.support.id
  label    = "human"
}

output "policy" {
  value     = data.letta_block.policy.value
  sensitive = true
}
