variable "openai_key" {
  type      = string
  sensitive = true
  ephemeral = true
}

variable "python" {
  description = "A Python on Letta's host that has the mcp package."
  type        = string
  default     = "python3"
}

variable "stock_server" {
  description = "The path of stock_server.py on Letta's host."
  type        = string
}

variable "protected" {
  description = "Apply with false before a destroy."
  type        = bool
  default     = true
}

resource "letta_model_provider" "shop" {
  name       = "shop-openai"
  type       = "openai"
  api_key_wo = var.openai_key
}

resource "letta_mcp_server" "stock" {
  name    = "stock"
  type    = "stdio"
  command = var.python
  args    = [var.stock_server]
}

resource "letta_folder" "handbook" {
  name        = "shop-handbook"
  embedding   = "openai/text-embedding-3-small"
  description = "The shop's policies."
}

resource "letta_folder_file" "handbook" {
  for_each = fileset("${path.module}/handbook", "**/*.{md,pdf}")

  folder_id = letta_folder.handbook.id
  name      = each.value
  source    = "${path.module}/handbook/${each.value}"
}

resource "letta_archive" "cases" {
  name                = "shop-cases"
  embedding           = letta_folder.handbook.embedding
  deletion_protection = var.protected
}

resource "letta_agent" "shop" {
  name                = "shop"
  model               = letta_model_provider.shop.model_handles["gpt-4o-mini"]
  embedding           = letta_folder.handbook.embedding
  folder_ids          = [letta_folder.handbook.id]
  tool_ids            = values(letta_mcp_server.stock.tool_ids)
  builtin_tools       = ["archival_memory_insert", "archival_memory_search"]
  deletion_protection = var.protected
}

resource "letta_agent_archive_attachment" "cases" {
  agent_id   = letta_agent.shop.id
  archive_id = letta_archive.cases.id
}
