"""Runs each job from a Unix socket in a fork, the way a notebook runs a cell. Argument: SOCKET."""

import ast
import asyncio
import contextlib
import importlib
import inspect
import json
import linecache
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
import traceback
import types
from pathlib import Path
from typing import Any

Event = dict[str, Any]
CELL = "<cell>"


def run_python(code: str) -> Event:
    """Returns the value of the last expression. The code may use await at its top level."""
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    linecache.cache[CELL] = (len(code), None, code.splitlines(keepends=True), CELL)
    tree = ast.parse(code, CELL)
    if tree.body and isinstance(tree.body[-1], ast.Expr):
        keep = ast.Assign([ast.Name("_", ast.Store())], tree.body[-1].value)
        tree.body[-1] = ast.copy_location(keep, tree.body[-1])
    # A Jupyter kernel compiles each statement on its own, so such an import may follow Letta's.
    tree.body.sort(key=lambda node: not (isinstance(node, ast.ImportFrom) and node.module == "__future__"))
    cell = compile(ast.fix_missing_locations(tree), CELL, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    outcome = eval(cell, vars(module))
    if inspect.iscoroutine(outcome):
        asyncio.run(outcome)
    return {"type": "result", "text": str(vars(module).get("_")), "is_main_result": True}


def run_typescript(code: str, node: str) -> Event:
    """Returns the value of the last line, which must be an expression."""
    body, _, last = code.rstrip().rstrip(";").rpartition("\n")
    script, result = Path("../cell.mts"), Path("../result")
    script.write_text(f"{body}\n;(await import('node:fs')).writeFileSync({json.dumps(str(result.resolve()))}, String({last}));\n")
    done = subprocess.run([node, "--no-warnings", "--experimental-transform-types", script], stderr=subprocess.PIPE, text=True)
    if done.returncode != 0:
        return {"type": "error", "name": "Error", "value": done.stderr, "traceback": done.stderr}
    sys.stderr.write(done.stderr)
    return {"type": "result", "text": result.read_text(), "is_main_result": True}


def run(job: dict[str, Any]) -> list[Event]:
    home = Path(job["folder"], "user")
    home.mkdir()
    os.chdir(home)
    os.environ.update({"HOME": str(home), **job["env"]})
    streams = {"stdout": tempfile.TemporaryFile(), "stderr": tempfile.TemporaryFile()}
    for descriptor, stream in enumerate(streams.values(), start=1):
        os.dup2(stream.fileno(), descriptor)
    try:
        outcome = run_typescript(job["code"], job["node"]) if job["node"] else run_python(job["code"])
    except BaseException as error:
        outcome = {"type": "error", "name": type(error).__name__, "value": str(error), "traceback": traceback.format_exc()}
    sys.stdout.flush()
    sys.stderr.flush()
    events: list[Event] = []
    for name, stream in streams.items():
        stream.seek(0)
        if text := stream.read().decode(errors="replace"):
            events.append({"type": name, "text": text, "timestamp": time.time_ns()})
    return [*events, outcome]


def supervise(connection: socket.socket) -> None:
    """Runs one job in a further fork, and ends that fork's process group when the job is over or abandoned."""
    os.setpgid(0, 0)
    job = json.loads(connection.makefile("rb").readline())
    signal.signal(signal.SIGCHLD, lambda *_: os.killpg(0, signal.SIGKILL))
    if os.fork() == 0:
        try:
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            connection.sendall("".join(json.dumps(event) + "\n" for event in run(job)).encode())
        finally:
            os._exit(0)
    connection.recv(1)


def serve(path: str) -> None:
    # The scripts that Letta sends import these.
    for name in ("letta_client", "letta.functions.ast_parsers"):
        with contextlib.suppress(ImportError):
            importlib.import_module(name)
    sys.stdout.flush()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    listener = socket.socket(socket.AF_UNIX)
    # The path appears only once it accepts connections.
    listener.bind(path + "~")
    listener.listen(128)
    os.rename(path + "~", path)
    while True:
        connection, _ = listener.accept()
        if os.fork() == 0:
            try:
                listener.close()
                supervise(connection)
            finally:
                os.killpg(os.getpid(), signal.SIGKILL)
        connection.close()


serve(sys.argv[1])
