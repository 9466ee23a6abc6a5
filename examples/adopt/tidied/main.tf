moved {
  from = letta_tool.all_0
  to   = letta_tool.lookup_order
}

moved {
  from = letta_agent.all_0
  to   = letta_agent.support
}

resource "letta_tool" "lookup_order" {
  source_code = file("${path.module}/lookup_order.py")
  tags        = ["helpdesk"]
}

resource "letta_agent" "support" {
  name     = "support"
  model    = "openai/gpt-4o-mini"
  tags     = ["helpdesk"]
  tool_ids = [letta_tool.lookup_order.id]

  # These labels adopt the blocks that the agent has. With no `value`, the text stays the agent's.
  memory = {
    human   = {}
    persona = { read_only = true }
  }
}
