import {
  to = letta_sandbox_config.e2b
  identity = {
    id = "e2b"
  }
}
