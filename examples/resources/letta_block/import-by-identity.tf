import {
  to = letta_block.policy
  identity = {
    id = "block-c2d4e6f8-1a3b-4c5d-9e7f-8a0b1c2d3e4f"
  }
}
