# By name or by ID.
terraform import letta_tool.lookup_order lookup_order
