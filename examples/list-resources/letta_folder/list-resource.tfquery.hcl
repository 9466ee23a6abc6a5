# terraform query -generate-config-out=generated.tf
list "letta_folder" "handbook" {
  provider = letta

  config {
    name = "handbook"
  }
}
