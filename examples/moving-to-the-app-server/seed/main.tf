data "letta_agent" "old" {
  name = "support"
}

resource "letta_app_agent" "support" {
  name   = "support"
  model  = "openai/gpt-4o-mini"
  system = "You answer questions about orders. Keep what you learn in $MEMORY_DIR/system."
}

# One file for each block. From here on, the new agent owns the text.
resource "letta_app_memory_file" "block" {
  for_each = data.letta_agent.old.blocks

  agent_id = letta_app_agent.support.id
  path     = "system/${replace(each.key, "/[^\\w-]+/", "-")}.md"

  initial_content = join("\n", [
    "---",
    "description: ${coalesce(trimspace(replace(each.value.description, "/\\s+/", " ")), each.key)}",
    "---",
    each.value.value,
  ])

  lifecycle {
    # The old agent may go on learning. That is no reason to plan a change here.
    ignore_changes = [initial_content]
  }
}
