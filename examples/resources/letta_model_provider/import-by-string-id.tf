import {
  to = letta_model_provider.team
  id = "team-anthropic"
}
