variable "weather_key" {
  type      = string
  ephemeral = true
}

resource "letta_sandbox_variable" "weather_key" {
  key         = "WEATHER_API_KEY"
  value_wo    = var.weather_key
  description = "A read-only key that any tool may use."
}
