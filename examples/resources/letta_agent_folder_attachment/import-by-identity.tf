import {
  to = letta_agent_folder_attachment.handbook
  identity = {
    agent_id  = "agent-7f3c1a52-9d0e-4b6a-8c21-5e4f0a9b3d17"
    folder_id = "source-3e9a7c15-6b2d-4f80-a1c4-7d5e8f901b26"
  }
}
