# terraform query -generate-config-out=generated.tf
list "letta_archive" "all" {
  provider = letta
  limit    = 1000
}
