# By name or by ID. The key stays on the server.
terraform import letta_model_provider.team team-anthropic
