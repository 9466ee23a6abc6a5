import {
  to = letta_tool.lookup_order
  identity = {
    id = "tool-5b1e8c40-2a7d-4f93-b6c8-0d9e1f2a3b4c"
  }
}
