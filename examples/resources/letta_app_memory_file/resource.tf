resource "letta_app_agent" "support" {
  name  = "support"
  model = "openai/gpt-4o-mini"
}

# The agent reads this file when it needs to. The configuration owns the text, and apply undoes any edit.
resource "letta_app_memory_file" "prices" {
  agent_id = letta_app_agent.support.id
  path     = "reference/prices.md"
  content  = <<-EOT
    ---
    name: Prices
    description: What shipping and returns cost
    ---
    Shipping costs 5 euros. Returns are free.
  EOT
}

# Every file of every skill in ./skills.
resource "letta_app_memory_file" "skill" {
  for_each = fileset(path.module, "skills/**")

  agent_id = letta_app_agent.support.id
  path     = each.value
  content  = file("${path.module}/${each.value}")
}
