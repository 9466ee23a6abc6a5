# By key.
terraform import letta_sandbox_variable.weather_key WEATHER_API_KEY
