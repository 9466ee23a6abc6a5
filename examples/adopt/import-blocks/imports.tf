data "letta_agent" "support" {
  name = "support"
}

import {
  to = letta_agent.support
  id = data.letta_agent.support.id
}

# Tools, folders and MCP servers can be imported by name.
import {
  to = letta_tool.lookup_order
  id = "lookup_order"
}
