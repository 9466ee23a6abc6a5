import {
  to = letta_agent_block_attachment.policy
  identity = {
    agent_id = "agent-7f3c1a52-9d0e-4b6a-8c21-5e4f0a9b3d17"
    block_id = "block-c2d4e6f8-1a3b-4c5d-9e7f-8a0b1c2d3e4f"
  }
}
