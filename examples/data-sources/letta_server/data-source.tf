data "letta_server" "this" {
  lifecycle {
    postcondition {
      condition     = self.version == "0.16.8"
      error_message = "This configuration is tested with Letta 0.16.8, and the server runs ${self.version}."
    }
  }
}
