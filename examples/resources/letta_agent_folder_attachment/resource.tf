variable "agent_id" {
  description = "An agent that the application made, with the same embedding as the folder."
  type        = string
}

resource "letta_folder" "handbook" {
  name      = "handbook"
  embedding = "openai/text-embedding-3-small"
}

resource "letta_agent_folder_attachment" "handbook" {
  agent_id  = var.agent_id
  folder_id = letta_folder.handbook.id
}
