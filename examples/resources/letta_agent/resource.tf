variable "shop_token" {
  type      = string
  ephemeral = true
}

resource "letta_tool" "shipping_days" {
  source_code = <<-PYTHON
    def shipping_days(country: str) -> int:
        """Estimate how many days a parcel takes.

        Args:
            country: The two-letter code of the destination.
        """
        return 2 if country == "FR" else 5
  PYTHON
}

resource "letta_agent" "support" {
  name      = "support"
  model     = "openai/gpt-4o-mini"
  embedding = "openai/text-embedding-3-small"
  system    = "You answer questions about orders. Keep what you learn about the customer in memory."

  context_window_limit = 32000
  model_settings       = { temperature = 0.2, max_output_tokens = 2000 }

  memory = {
    # The configuration owns this text, and any edit to it is drift.
    persona = { value = "You are brief and friendly." }
    # The agent owns this text, and no apply overwrites it.
    human = { initial_value = "Nothing is known yet.", limit = 5000 }
  }

  builtin_tools = ["memory_insert", "memory_replace"]
  tool_ids      = [letta_tool.shipping_days.id]
  tool_rules = [
    { type = "max_count_per_step", tool_name = letta_tool.shipping_days.name, max_count_limit = 3 },
  ]

  env        = { SHOP_URL = "https://shop.example.com" }
  secrets_wo = { SHOP_TOKEN = var.shop_token }
}
