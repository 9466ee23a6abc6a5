resource "letta_block" "policy" {
  label     = "policy"
  value     = "Refunds are given within 30 days."
  read_only = true
}

# The application makes one agent for each customer, with the tag "customer".
resource "letta_fleet" "customers" {
  match_tags   = ["customer"]
  exclude_tags = ["custom-prompt"]

  # Each member's metadata has a key "user".
  placeholders   = ["user"]
  system         = "You help {{user}}, a customer of our shop."
  model          = "openai/gpt-4o-mini"
  model_settings = { temperature = 0.3 }

  # Every member shares this block, and has two of its own. It may write only to `human`.
  block_ids = [letta_block.policy.id]
  memory = {
    persona = { value = "I am brief and kind." }
    human   = { initial_value = "Nothing is known about this customer yet." }
  }

  # Try a change on the staff and a tenth of the other members first.
  canary_tags     = ["staff"]
  rollout_percent = 10
}

# What the application posts to /v1/agents/ at sign-up.
output "sign_up_body" {
  value = letta_fleet.customers.create_body
}
