# terraform query -generate-config-out=generated.tf
list "letta_mcp_server" "all" {
  provider = letta
}
