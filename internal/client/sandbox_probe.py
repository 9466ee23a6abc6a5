def terraform_sandbox_probe() -> str:
    import json
    import os
    import time

    def setting(name: str) -> str:
        # A sandbox variable can hide the environment's value, but not the file's.
        try:
            with open("/run/e2b/." + name) as file:
                value = file.read().strip()
        except OSError:
            value = ""
        return value or os.environ.get(name, "")

    # E2B fills in its values shortly after the sandbox starts.
    deadline = time.monotonic() + 2
    while not (setting("E2B_SANDBOX") and setting("E2B_TEMPLATE_ID")) and time.monotonic() < deadline:
        time.sleep(0.1)

    if setting("E2B_SANDBOX") != "true":
        return json.dumps({"backend": "local"})
    return json.dumps({"backend": "e2b", "template_id": setting("E2B_TEMPLATE_ID")})
