import {
  to = letta_sandbox_variable.weather_key
  identity = {
    key = "WEATHER_API_KEY"
  }
}
