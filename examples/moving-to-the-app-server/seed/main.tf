data "letta_agent" "old" {
  name         = "support"
  include_text = true
}

locals {
  # A V1 label can have any character, and a file's name cannot. The digest keeps labels such as "a/b" and "a-b" apart.
  labels = {
    for label in keys(data.letta_agent.old.blocks) : label => (
      can(regex("^[a-z0-9_-]+$", label)) ? label : "${replace(label, "/[^\\w-]+/", "-")}_${substr(sha256(label), 0, 8)}"
    )
  }
}

resource "letta_app_permissions" "server" {
  deny_host_tools = true
}

resource "letta_app_agent" "support" {
  name   = "support"
  model  = "openai/gpt-4o-mini"
  system = "You answer questions about orders."

  # From here on, the new agent owns each text.
  memory = {
    for label, name in local.labels : name => {
      initial_value = data.letta_agent.old.blocks[label].value
      description   = data.letta_agent.old.blocks[label].description
    }
  }

  reflection_settings = { trigger = "off" }
  depends_on          = [letta_app_permissions.server]
}

# This was a letta_tool and its attachment. The Python file is the same.
resource "letta_app_tool" "lookup_order" {
  agent_id    = letta_app_agent.support.id
  source_code = file("${path.module}/lookup_order.py")
}
