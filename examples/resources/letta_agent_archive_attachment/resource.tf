resource "letta_archive" "cases" {
  name      = "cases"
  embedding = "openai/text-embedding-3-small"
}

resource "letta_agent" "support" {
  name          = "support"
  model         = "openai/gpt-4o-mini"
  embedding     = letta_archive.cases.embedding
  builtin_tools = ["archival_memory_insert", "archival_memory_search"]
}

resource "letta_agent_archive_attachment" "cases" {
  agent_id   = letta_agent.support.id
  archive_id = letta_archive.cases.id
}
