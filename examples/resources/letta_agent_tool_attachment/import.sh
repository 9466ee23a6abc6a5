# As AGENT_ID/TOOL_ID.
terraform import letta_agent_tool_attachment.today agent-7f3c1a52-9d0e-4b6a-8c21-5e4f0a9b3d17/tool-5b1e8c40-2a7d-4f93-b6c8-0d9e1f2a3b4c
