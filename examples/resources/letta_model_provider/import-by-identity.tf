import {
  to = letta_model_provider.team
  identity = {
    id = "provider-6b0d2f84-9e37-4c15-a7b9-4e8c1a3d5f62"
  }
}
