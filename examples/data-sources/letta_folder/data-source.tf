# A folder that another team fills.
data "letta_folder" "handbook" {
  name = "handbook"
}

resource "letta_agent" "support" {
  name       = "support"
  model      = "openai/gpt-4o-mini"
  embedding  = data.letta_folder.handbook.embedding
  folder_ids = [data.letta_folder.handbook.id]
}
