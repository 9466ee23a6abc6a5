# terraform query -generate-config-out=generated.tf
list "letta_tool" "billing" {
  provider = letta

  config {
    tags = ["billing"]
  }
}
