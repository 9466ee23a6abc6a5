# By name or by ID. Headers and environment stay on the server.
terraform import letta_mcp_server.tickets tickets
