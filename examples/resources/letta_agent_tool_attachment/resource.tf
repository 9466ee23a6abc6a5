resource "letta_agent" "triage" {
  name  = "triage"
  model = "openai/gpt-4o-mini"
}

resource "letta_tool" "today" {
  source_code = <<-PYTHON
    from datetime import date


    def today() -> str:
        """Give today's date."""
        return date.today().isoformat()
  PYTHON
}

resource "letta_agent_tool_attachment" "today" {
  agent_id = letta_agent.triage.id
  tool_id  = letta_tool.today.id
}
