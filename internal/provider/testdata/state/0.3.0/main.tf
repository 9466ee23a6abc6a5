variable "python" { default = "python3" }
variable "model_url" { default = "https://models.example.com/v1" }
variable "mcp_script" { default = "/opt/mcp_server.py" }

resource "letta_model_provider" "team" {
  name               = "fixture_team"
  type               = "openai"
  base_url           = var.model_url
  api_key_wo         = "sk-stand-in"
  api_key_wo_version = 1
  share_server_key   = true
}

resource "letta_mcp_server" "stock" {
  name           = "fixture_stock"
  type           = "stdio"
  command        = var.python
  args           = [var.mcp_script, "fixture_check_stock"]
  env_wo         = { TOKEN = "token" }
  env_wo_version = 1
  include_tools  = ["fixture_check_stock"]
}

resource "letta_sandbox_config" "this" {
  timeout          = 120
  pip_requirements = ["httpx==0.28.1"]
}

resource "letta_sandbox_variable" "region" {
  key              = "FIXTURE_REGION"
  description      = "Where the shop is."
  value_wo         = "eu"
  value_wo_version = 1
}

resource "letta_tool" "refund" {
  source_code = <<-PYTHON
    def fixture_refund(order_id: str, amount: float | None = None) -> str:
        """Refund an order.

        Args:
            order_id: The order's number.
            amount: How much, if not all.
        """
        return "done"
  PYTHON

  tags                      = ["billing"]
  pip_requirements          = ["httpx[http2]"]
  return_char_limit         = 2000
  default_requires_approval = true
  enable_parallel_execution = true
}

locals {
  price = <<-PYTHON
    import money
    from pydantic import BaseModel, Field


    class PriceArgs(BaseModel):
        item: str = Field(description="The item's name.")


    def price(item: str) -> str:
        """Give an item's price."""
        return money.EURO
  PYTHON
}

resource "letta_tool" "price" {
  source_code         = local.price
  function            = "price"
  name                = "fixture_price"
  args_class          = "PriceArgs"
  modules             = { money = "EURO = 'EUR'\n" }
  deletion_protection = true
}

resource "letta_tool" "ask" {
  client_side = true
  json_schema = jsonencode({ name = "fixture_ask", description = "Ask the user.", parameters = { type = "object", properties = {} } })
}

resource "letta_block" "policy" {
  label       = "policy"
  description = "The rules for refunds."
  value       = "Refund within 30 days."
  read_only   = true
  tags        = ["billing"]
  metadata    = { owner = "finance" }
}

resource "letta_block" "issues" {
  label         = "issues"
  initial_value = "None so far."
  limit         = 8000
}

resource "letta_folder" "handbook" {
  name         = "fixture_handbook"
  embedding    = "openai/text-embedding-3-small"
  description  = "The team's policies."
  instructions = "Search these first."
  metadata     = { owner = "support" }
}

resource "letta_folder_file" "hours" {
  folder_id = letta_folder.handbook.id
  name      = "shop/hours.md"
  content   = "Open from 9 to 17."
  timeouts  = { create = "5m" }
}

resource "letta_archive" "cases" {
  name        = "fixture_cases"
  description = "Closed cases."
  embedding   = "openai/text-embedding-3-small"
}

resource "letta_archive_passage" "returns" {
  archive_id = letta_archive.cases.id
  text       = "Returns are free for 30 days."
  tags       = ["returns"]
}

resource "letta_fleet" "customers" {
  match_tags           = ["customer"]
  exclude_tags         = ["staff"]
  canary_tags          = ["beta"]
  system               = "You help {{user}}."
  placeholders         = ["user"]
  embedding            = "openai/text-embedding-3-small"
  model_endpoint       = var.model_url
  compaction_settings  = { clip_chars = 4000 }
  tool_rules           = [{ type = "max_count_per_step", tool_name = letta_tool.price.name, max_count_limit = 2 }]
  metadata             = { plan = "basic" }
  env                  = { SHOP_URL = "https://shop.example.com" }
  secrets_wo           = { SHOP_TOKEN = "token" }
  secrets_wo_version   = 1
  model                = "openai/gpt-4o-mini"
  context_window_limit = 32000
  model_settings       = { temperature = 0.3 }
  builtin_tools        = ["web_search"]
  tool_ids             = [letta_tool.price.id]
  block_ids            = [letta_block.policy.id]
  folder_ids           = [letta_folder.handbook.id]
  memory               = { persona = { value = "Be brief." }, human = { initial_value = "Nothing yet." } }
  rollout_percent      = 10
}

resource "letta_agent" "exact" {
  name                            = "fixture_exact"
  description                     = "Sets each argument."
  system                          = "You answer questions about orders."
  agent_type                      = "letta_v1_agent"
  model                           = "openai/gpt-4o-mini"
  embedding                       = "openai/text-embedding-3-small"
  context_window_limit            = 32000
  model_settings                  = { temperature = 0.2, max_output_tokens = 2000, parallel_tool_calls = false }
  compaction_settings             = { mode = "all", prompt = "Sum up.", clip_chars = 4000 }
  tags                            = ["support"]
  metadata                        = { owner = "support" }
  timezone                        = "Europe/Paris"
  message_buffer_autoclear        = true
  enable_sleeptime                = true
  sleeptime_settings              = { model = "openai/gpt-4o", frequency = 3 }
  model_endpoint                  = var.model_url
  env                             = { SHOP_URL = "https://shop.example.com" }
  max_files_open                  = 3
  per_file_view_window_char_limit = 5000

  builtin_tools = ["web_search"]
  tool_ids      = [letta_tool.refund.id, letta_mcp_server.stock.tool_ids["fixture_check_stock"]]
  block_ids     = [letta_block.policy.id]
  folder_ids    = [letta_folder.handbook.id]
  tool_rules    = [{ type = "max_count_per_step", tool_name = letta_tool.refund.name, max_count_limit = 1 }]
  memory = {
    persona = { value = "Be brief.", read_only = true }
    human   = { initial_value = "Nothing yet.", limit = 5000, moved_from = "user" }
  }

  secrets_wo         = { SHOP_TOKEN = "token" }
  secrets_wo_version = 1
}

resource "letta_agent" "linked" {
  name      = "fixture_linked"
  model     = letta_model_provider.team.model_handles["small"]
  embedding = "openai/text-embedding-3-small"
}

resource "letta_agent_tool_attachment" "refund" {
  agent_id = letta_agent.linked.id
  tool_id  = letta_tool.refund.id
}

resource "letta_agent_block_attachment" "issues" {
  agent_id = letta_agent.linked.id
  block_id = letta_block.issues.id
}

resource "letta_agent_folder_attachment" "handbook" {
  agent_id  = letta_agent.linked.id
  folder_id = letta_folder.handbook.id
}

resource "letta_agent_archive_attachment" "cases" {
  agent_id   = letta_agent.linked.id
  archive_id = letta_archive.cases.id
}

resource "letta_app_model_provider" "local" {
  type               = "openai-compatible"
  base_url           = var.model_url
  api_key_wo         = "sk-stand-in"
  api_key_wo_version = 1
}

resource "letta_app_agent" "support" {
  name                 = "fixture_support"
  description          = "Sets each argument."
  system               = "You answer questions about orders."
  model                = "openai/gpt-4o-mini"
  model_settings       = { temperature = 0.2, max_output_tokens = 2000 }
  context_window_limit = 100000
  tags                 = ["support"]
  compaction_settings  = { mode = "all", clip_chars = 4000 }
  reflection_settings  = { trigger = "off" }
  memory = {
    persona = { value = "Be brief.", description = "Who you are" }
    human   = { initial_value = "Nothing yet.", limit = 5000, moved_from = "user" }
  }

  depends_on = [letta_app_permissions.server]
}

resource "letta_app_memory_file" "prices" {
  agent_id = letta_app_agent.support.id
  path     = "reference/prices.md"
  content  = "---\nname: Prices\ndescription: What things cost\n---\nTea is 3 euros.\n"
}

resource "letta_app_memory_file" "cases" {
  agent_id        = letta_app_agent.support.id
  path            = "reference/cases.md"
  initial_content = "---\nname: Cases\ndescription: Open cases\n---\nNone yet.\n"
}

resource "letta_app_schedule" "summary" {
  agent_id    = letta_app_agent.support.id
  name        = "summary"
  description = "At the end of the day."
  cron        = "30 17 * * 1-5"
  timezone    = "Europe/Paris"
  prompt      = "Sum up the day."
  paused      = true
}

resource "letta_app_secret" "shop" {
  agent_id         = letta_app_agent.support.id
  key              = "SHOP_TOKEN"
  value_wo         = "shop-token"
  value_wo_version = 1
}

resource "letta_app_tool" "price" {
  agent_id          = letta_app_agent.support.id
  source_code       = local.price
  function          = "price"
  args_class        = "PriceArgs"
  modules           = { money = "EURO = 'EUR'\n" }
  pip_requirements  = ["httpx==0.28.1"]
  env               = { REGION = "eu" }
  secrets           = [letta_app_secret.shop.key]
  requires_approval = true
}

resource "letta_app_skill" "refunds" {
  agent_id   = letta_app_agent.support.id
  source_dir = "${path.module}/refunds"
}

resource "letta_app_fleet" "customers" {
  match_tags           = ["customer"]
  exclude_tags         = ["staff"]
  canary_tags          = ["beta"]
  rollout_percent      = 10
  system               = "You help one customer."
  model                = "openai/gpt-4o-mini"
  model_settings       = { temperature = 0.3 }
  context_window_limit = 100000
  compaction_settings  = { clip_chars = 4000 }
  memory               = { persona = { value = "Be brief." }, human = { initial_value = "Nothing yet." } }
  skills               = { refunds = "${path.module}/refunds" }
  secrets_wo           = { SHOP_TOKEN = "shop-token" }
  secrets_wo_version   = 1

  depends_on = [letta_app_permissions.server]
}

resource "letta_app_tool" "customers" {
  match_tags  = letta_app_fleet.customers.match_tags
  source_code = local.price
  function    = "price"
  args_class  = "PriceArgs"
  modules     = { money = "EURO = 'EUR'\n" }
}

resource "letta_app_permissions" "server" {
  deny_host_tools = true
  allow           = ["Wake"]
  deny            = ["AskUserQuestion"]
}
