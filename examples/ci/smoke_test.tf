# The tool works in the sandbox, with the agent's secrets.
action "letta_run_tool" "lookup_order" {
  config {
    tool_id       = letta_tool.lookup_order.id
    agent_id      = letta_agent.support.id
    args          = jsonencode({ order_id = "A-1001" })
    expected_text = "has shipped"
  }
}

# The model answers, and uses the tool.
action "letta_send_message" "support" {
  config {
    agent_id             = letta_agent.support.id
    message              = "Call lookup_order {\"order_id\": \"A-1001\"} and tell me the result."
    expected_tool        = letta_tool.lookup_order.name
    max_steps            = 5
    scratch_conversation = true
  }
}
