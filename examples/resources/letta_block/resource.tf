# The configuration owns this text. A change reaches every agent that holds the block.
resource "letta_block" "policy" {
  label       = "refund_policy"
  description = "The rules for refunds. Follow them exactly."
  value       = "Refund any order within 30 days of its delivery."
}

# The agents that share this block own its text, and it is protected from deletion.
resource "letta_block" "known_issues" {
  label         = "known_issues"
  description   = "Faults that customers have reported. Add any new one."
  initial_value = "None so far."
  limit         = 8000
}
