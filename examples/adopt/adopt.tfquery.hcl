list "letta_agent" "all" {
  provider = letta
  limit    = 1000
}

list "letta_tool" "all" {
  provider = letta
  limit    = 1000
}

# Blocks that belong to one agent go in its `memory` later.
list "letta_block" "all" {
  provider = letta
  limit    = 1000

  config {
    private = false
  }
}

list "letta_folder" "all" {
  provider = letta
  limit    = 1000
}

list "letta_archive" "all" {
  provider = letta
  limit    = 1000
}

list "letta_mcp_server" "all" {
  provider = letta
  limit    = 1000
}
