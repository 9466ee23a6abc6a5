"""Reads a JSON list of tool sources, and prints what Python itself sees in each."""

import ast
import json
import sys
import types
import typing

JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", list: "array", dict: "object"}


def schema(hint: typing.Any) -> dict[str, typing.Any]:
    origin, args = typing.get_origin(hint), typing.get_args(hint)
    if origin in (typing.Union, types.UnionType):
        return schema(next(arg for arg in args if arg is not type(None)))
    if origin is typing.Literal:
        return {"type": JSON_TYPES[type(args[0])], "enum": args}
    if origin is list:
        return {"type": "array", "items": schema(args[0])}
    if origin is dict and args[1] is not typing.Any:
        return {"type": "object", "additionalProperties": schema(args[1])}
    return {"type": JSON_TYPES[origin or hint]}


def describe(source: str) -> dict[str, typing.Any]:
    functions = [node for node in ast.parse(source).body if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef))]
    (tool,) = [node for node in functions if node.name not in ("_before", "helper")]
    args = tool.args
    defaults = [None] * (len(args.args) - len(args.defaults)) + args.defaults + args.kw_defaults
    has_default = {arg.arg: default is not None for arg, default in zip(args.args + args.kwonlyargs, defaults)}
    has_default.pop("agent_state", None)

    scope: dict[str, typing.Any] = {"AgentState": object}
    exec(source, scope)
    hints = typing.get_type_hints(scope[tool.name])
    return {
        "name": tool.name,
        "parameters": {
            "type": "object",
            "properties": {name: schema(hints[name]) for name in has_default},
            "required": [name for name in has_default if not has_default[name]],
        },
    }


json.dump([describe(source) for source in json.load(sys.stdin)], sys.stdout)
