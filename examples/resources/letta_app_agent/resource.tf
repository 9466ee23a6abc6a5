resource "letta_app_agent" "support" {
  name        = "support"
  description = "Answers questions about orders."
  model       = "openai/gpt-4o-mini"
  tags        = ["team:support"]

  system = <<-EOT
    You answer customers' questions about their orders.
    Keep what you learn in your memory files, under $MEMORY_DIR/system.
  EOT

  context_window_limit = 100000
  model_settings = {
    temperature       = 0.2
    max_output_tokens = 2000
  }
}
