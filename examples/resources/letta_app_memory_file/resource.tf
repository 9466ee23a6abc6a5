resource "letta_app_agent" "support" {
  name  = "support"
  model = "openai/gpt-4o-mini"
}

# The configuration owns this text, and apply undoes any edit.
resource "letta_app_memory_file" "policy" {
  agent_id = letta_app_agent.support.id
  path     = "system/policy.md"
  content  = <<-EOT
    ---
    description: The rules for refunds
    ---
    Refund orders under 50 euros without asking.
  EOT
}

# The agent owns this text. It is written once, and protected from deletion.
resource "letta_app_memory_file" "customers" {
  agent_id        = letta_app_agent.support.id
  path            = "system/customers.md"
  initial_content = <<-EOT
    ---
    description: What I have learned about customers
    ---
    Nothing yet.
  EOT
}

# Every file of every skill in ./skills.
resource "letta_app_memory_file" "skill" {
  for_each = fileset(path.module, "skills/**")

  agent_id = letta_app_agent.support.id
  path     = each.value
  content  = file("${path.module}/${each.value}")
}
