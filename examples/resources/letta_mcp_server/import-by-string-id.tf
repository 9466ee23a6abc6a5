import {
  to = letta_mcp_server.tickets
  id = "tickets"
}
