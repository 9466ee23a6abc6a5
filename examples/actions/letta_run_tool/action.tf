resource "letta_tool" "lookup_order" {
  source_code = file("${path.module}/lookup_order.py")

  # Try the tool after each change. To try it at any time:
  #   terraform apply -invoke=action.letta_run_tool.lookup_order
  lifecycle {
    action_trigger {
      events  = [after_create, after_update]
      actions = [action.letta_run_tool.lookup_order]
    }
  }
}

action "letta_run_tool" "lookup_order" {
  config {
    tool_id       = letta_tool.lookup_order.id
    args          = jsonencode({ order_id = "A-1001" })
    expected_text = "has shipped"
  }
}
