import {
  to = letta_sandbox_variable.weather_key
  id = "WEATHER_API_KEY"
}
