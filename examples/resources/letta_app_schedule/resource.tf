resource "letta_app_agent" "support" {
  name  = "support"
  model = "openai/gpt-4o-mini"
}

resource "letta_app_schedule" "summary" {
  agent_id = letta_app_agent.support.id
  name     = "daily-summary"
  cron     = "30 17 * * 1-5"
  timezone = "Europe/Paris"
  prompt   = "Sum up today's open questions, and update your notes."
}
