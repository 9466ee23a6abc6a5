import {
  to = letta_app_model_provider.anthropic
  identity = {
    type = "anthropic"
  }
}
