terraform import letta_app_tool.lookup_order agent-local-5b1e7c52-8d0a-4f6b-9c3e-2a7d41f09e63/lookup_order

# A tool with match_tags has them in place of the agent's ID. Write a comma in a tag as %2C, and a slash as %2F.
terraform import letta_app_tool.search tags:customer,eu/search
