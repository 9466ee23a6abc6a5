resource "letta_folder" "handbook" {
  name         = "handbook"
  embedding    = "openai/text-embedding-3-small"
  description  = "The support team's policies."
  instructions = "Search these before you answer a question about returns or delivery."
}

resource "letta_agent" "support" {
  name  = "support"
  model = "openai/gpt-4o-mini"
  # The agent searches with its own embedding, so it must be the folder's.
  embedding  = letta_folder.handbook.embedding
  folder_ids = [letta_folder.handbook.id]
}
