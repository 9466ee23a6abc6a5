terraform {
  required_providers {
    letta = {
      source = "terraform.local/local/letta"
    }
  }
}

variable "letta_password" {
  type      = string
  ephemeral = true
}

provider "letta" {
  base_url = "https://letta.example.com"
  password = var.letta_password

  # No tool is created, changed or attached unless the server runs tools in this template.
  e2b_template_id = "support-tools"
}
