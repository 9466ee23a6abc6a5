import {
  to = letta_agent_archive_attachment.cases
  id = "agent-7f3c1a52-9d0e-4b6a-8c21-5e4f0a9b3d17/archive-8d1f4b63-0c7e-4a29-b5d3-2f6a9c0e7b48"
}
