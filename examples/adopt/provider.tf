terraform {
  required_providers {
    letta = {
      source = "terraform.local/local/letta"
    }
  }
}

# The server comes from LETTA_BASE_URL and LETTA_SERVER_PASSWORD.
provider "letta" {}
