data "letta_app_server" "this" {
  lifecycle {
    postcondition {
      condition     = startswith(self.version, "0.32.")
      error_message = "The App Server has been upgraded. Try this configuration on a copy of it first."
    }
  }
}

output "openai_models" {
  value = [for handle in data.letta_app_server.this.models : handle if startswith(handle, "openai/")]
}
