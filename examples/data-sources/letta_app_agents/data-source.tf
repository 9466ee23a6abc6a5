data "letta_app_agents" "staff" {
  tags = ["customer", "staff"]
}

resource "letta_app_schedule" "digest" {
  for_each = data.letta_app_agents.staff.ids

  agent_id = each.key
  name     = "digest"
  cron     = "0 9 * * 1"
  prompt   = "Sum up last week's orders."
}
