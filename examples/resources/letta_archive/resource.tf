resource "letta_archive" "cases" {
  name        = "cases"
  description = "What the support agents have learned from closed cases."
  embedding   = "openai/text-embedding-3-small"
}
