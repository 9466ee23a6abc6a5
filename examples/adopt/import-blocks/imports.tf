data "letta_agents" "support" {
  name = "support"
}

import {
  to = letta_agent.support
  id = one(data.letta_agents.support.ids)
}

# Tools, folders and MCP servers can be imported by name.
import {
  to = letta_tool.lookup_order
  id = "lookup_order"
}
