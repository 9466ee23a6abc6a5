import {
  to = letta_tool.lookup_order
  id = "lookup_order"
}
