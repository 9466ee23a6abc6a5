import {
  to = letta_mcp_server.tickets
  identity = {
    id = "mcp_server-a4c8e2f6-5d19-4b73-8e0a-1c3f5b7d9e20"
  }
}
