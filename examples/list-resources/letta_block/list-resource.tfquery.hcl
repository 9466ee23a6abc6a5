# terraform query -generate-config-out=generated.tf
list "letta_block" "shared" {
  provider = letta

  config {
    private = false
  }
}
