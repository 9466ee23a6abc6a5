data "letta_agent" "demo" {
  name = "demo"
}

# terraform apply -invoke=action.letta_reset_messages.demo
action "letta_reset_messages" "demo" {
  config {
    agent_id = data.letta_agent.demo.id
  }
}
