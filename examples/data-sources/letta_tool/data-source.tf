# A tool that another team manages, or that an MCP server provides.
data "letta_tool" "lookup_order" {
  name = "lookup_order"
}

resource "letta_agent" "support" {
  name     = "support"
  model    = "openai/gpt-4o-mini"
  tool_ids = [data.letta_tool.lookup_order.id]
}
