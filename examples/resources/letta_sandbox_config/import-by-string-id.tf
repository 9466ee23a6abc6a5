import {
  to = letta_sandbox_config.e2b
  id = "e2b"
}
