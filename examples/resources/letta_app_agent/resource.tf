resource "letta_app_agent" "support" {
  name        = "support"
  description = "Answers questions about orders."
  model       = "openai/gpt-4o-mini"
  tags        = ["team:support"]

  system = "You answer customers' questions about their orders."

  memory = {
    # The configuration owns this text, and the agent cannot edit it.
    policy = { value = "Refund orders under 50 euros without asking.", description = "The rules for refunds" }
    # The agent owns this text. It is written once, and no apply overwrites it.
    customers = { initial_value = "Nothing yet.", description = "What I have learned about customers" }
  }

  context_window_limit = 100000
  model_settings = {
    temperature       = 0.2
    max_output_tokens = 2000
  }

  depends_on = [letta_app_permissions.server]
}

# A server has one of these. Until it is there, agents are refused.
resource "letta_app_permissions" "server" {
  deny_host_tools = true
}
