resource "letta_app_agent" "support" {
  name   = "support"
  model  = "openai/gpt-4o-mini"
  system = "You answer questions about orders. Keep what you learn in $MEMORY_DIR/system."
}

# The labels of the old blocks. With no text here, the files are left as the agent keeps them.
resource "letta_app_memory_file" "block" {
  for_each = toset(["human", "open orders", "persona"])

  agent_id = letta_app_agent.support.id
  path     = "system/${replace(each.key, "/[^\\w-]+/", "-")}.md"
}
