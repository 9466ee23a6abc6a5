# The name, description and schema come from the function and its docstring.
resource "letta_tool" "lookup_order" {
  source_code      = file("${path.module}/lookup_order.py")
  pip_requirements = ["httpx==0.28.1"]
  tags             = ["orders"]
}

resource "letta_tool" "close_ticket" {
  source_code = <<-PYTHON
    def close_ticket(ticket: int) -> str:
        """Close a support ticket.

        Args:
            ticket: The ticket's number.
        """
        return f"Closed ticket {ticket}."
  PYTHON

  # Every agent that holds this tool stops for a person's approval.
  default_requires_approval = true
}
