"""Runs one call of a tool, inside its sandbox. The forwarder adds a line that awaits `answer`."""

import base64
import importlib
import inspect
import json
import os
import re
import subprocess
import sys
import traceback
from typing import Any


def install(requirements: list[str]) -> None:
    done = subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", *requirements], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(f"pip could not install {', '.join(requirements)}:\n{done.stderr}")
    importlib.invalidate_caches()


async def run(job: dict[str, Any]) -> str:
    os.environ.update(job["env"])
    if job["requirements"]:
        install(job["requirements"])
    # The secrets come only now, so that no package's setup script sees them.
    os.environ.update(job["secrets"])
    # Letta's V1 server defines these for every tool.
    names: dict[str, Any] = {"client": None, "agent_id": job["agent_id"]}
    exec(compile(job["source"], "<wrapper>", "exec"), names)
    value = names[job["name"]](**job["arguments"])
    if inspect.isawaitable(value):
        value = await value
    if isinstance(value, str):
        return value
    # Not imported at the top, since a requirement may replace it.
    encoded: bytes = importlib.import_module("pydantic_core").to_json(value, fallback=str)
    return encoded.decode()


def explain(error: BaseException) -> str:
    """Gives a traceback from the first line that is not the runner's or the wrapper's."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename in (run.__code__.co_filename, "<wrapper>", "<string>"):
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames))


def spellings(character: str) -> str:
    """Gives a pattern for a character as it is, as JSON or Python quotes it, and as a URL encodes it once or twice."""
    quoted = {character, json.dumps(character)[1:-1], ascii(character)[1:-1], *{"'": ["\\'"], "/": ["\\/"], " ": ["+"]}.get(character, [])}
    encoded = "".join(f"%(?:25)?{byte:02x}" for byte in character.encode(errors="replace"))
    longest_first = sorted(quoted, key=lambda form: -len(form))
    return "(?:" + "|".join([f"(?i:{encoded})", *(re.escape(form) for form in longest_first)]) + ")"


def masked(text: str, secrets: dict[str, str]) -> str:
    """The server masks a secret only as it is. The longest goes first, since it may hold another."""
    for name, value in sorted(secrets.items(), key=lambda secret: -len(secret[1])):
        if value:
            text = re.sub("".join(map(spellings, value)), f"{name}=<REDACTED>", text)
    return text


async def answer(encoded_job: str) -> str:
    job = json.loads(base64.b64decode(encoded_job))
    try:
        status, content = "success", await run(job)
    except (Exception, SystemExit) as error:
        status, content = "error", explain(error)
    outcome = {"status": status, "content": masked(content, job["secrets"])}
    return base64.b64encode(json.dumps(outcome).encode()).decode()
