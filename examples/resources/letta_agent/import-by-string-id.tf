import {
  to = letta_agent.support
  id = "agent-7f3c1a52-9d0e-4b6a-8c21-5e4f0a9b3d17"
}
