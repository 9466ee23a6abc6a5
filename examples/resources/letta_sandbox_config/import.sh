# The server has one configuration, and its ID is always e2b.
terraform import letta_sandbox_config.e2b e2b
