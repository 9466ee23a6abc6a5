"""Runs a tool's source as a module, and calls it with arguments of the types that it declares."""

import ast
import contextlib
import dataclasses
import importlib.abc
import importlib.machinery
import inspect
import linecache
import operator
import sys
import types
import typing
from collections.abc import Callable, Mapping, Sequence
from inspect import Parameter
from typing import Any

Values = dict[str, Any]
SCALARS = (str, int, float, bool, types.NoneType)
# Each decorated function as it was written, by module and qualified name.
undecorated: dict[tuple[str, str], Callable[..., Any]] = {}


class Sources(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Lets `import` find modules that exist only as text."""

    def __init__(self, texts: dict[str, str]) -> None:
        self.texts = texts

    def find_spec(self, name: str, *_: Any, **__: Any) -> importlib.machinery.ModuleSpec | None:
        is_package = any(other.startswith(name + ".") for other in self.texts)
        if is_package or name in self.texts:
            return importlib.machinery.ModuleSpec(name, self, is_package=is_package)
        return None

    def exec_module(self, module: types.ModuleType) -> None:
        run(module, module.__name__, self.texts.get(module.__name__, ""))


def remember(function: types.FunctionType) -> types.FunctionType:
    undecorated[function.__module__, function.__qualname__] = function
    return function


def run(module: types.ModuleType, name: str, text: str) -> None:
    file = module.__file__ = name + ".py"
    linecache.cache[file] = (len(text), None, [line + "\n" for line in text.split("\n")], file)
    tree = ast.parse(text, file)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.decorator_list:
            node.decorator_list.append(ast.copy_location(ast.Name("__remember__", ast.Load()), node))
    vars(module)["__remember__"] = remember
    exec(compile(tree, file, "exec", dont_inherit=True), vars(module))


def load(tool: Values, inherited: Values) -> types.ModuleType:
    if sys.version_info < (3, 12):
        # pydantic refuses the standard library's TypedDict in these versions.
        with contextlib.suppress(ImportError):
            vars(typing)["TypedDict"] = inherited["TypedDict"] = importlib.import_module("typing_extensions").TypedDict
    sources = Sources(tool["modules"])
    for name in [name for name in sys.modules if sources.find_spec(name)]:
        del sys.modules[name]
    sys.meta_path.insert(0, sources)
    module = types.ModuleType("_tool_" + tool["name"])
    vars(module).update({name: getattr(typing, name) for name in typing.__all__}, **inherited)
    sys.modules[module.__name__] = module
    run(module, tool["name"], tool["source"])
    return module


def type_of(parameter: Parameter, module: types.ModuleType) -> Any:
    if parameter.annotation is parameter.empty:
        return Any
    holder = types.SimpleNamespace(__annotations__={"value": parameter.annotation})
    try:
        return typing.get_type_hints(holder, vars(module), include_extras=True)["value"]
    except Exception:  # It is imported for type checkers only, or is no type at all.
        return Any


def parameters_of(function: Callable[..., Any], name: str, module: types.ModuleType) -> list[Parameter]:
    declared = list(inspect.signature(function).parameters.values())
    if any(p.kind is p.VAR_KEYWORD for p in declared) and (module.__name__, name) in undecorated:
        # A decorator without functools.wraps hides the signature.
        declared = list(inspect.signature(undecorated[module.__name__, name]).parameters.values())
    named = [p for p in declared if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY) and p.name != "self"]
    return [p.replace(kind=p.KEYWORD_ONLY, annotation=type_of(p, module)) for p in named]


def is_json(annotation: Any) -> bool:
    origin, members = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
    if origin is typing.Literal:
        return all(type(member) in SCALARS for member in members)
    if origin is typing.Annotated:
        return is_json(members[0]) and all(isinstance(note, str) for note in members[1:])
    return origin in (*SCALARS, Any, list, dict, Sequence, Mapping, typing.Union, types.UnionType) and all(map(is_json, members))


def takes_none(annotation: Any) -> bool:
    is_choice = typing.get_origin(annotation) in (typing.Union, types.UnionType, typing.Annotated, typing.Literal)
    return annotation in (Any, None, types.NoneType) or (is_choice and any(map(takes_none, typing.get_args(annotation))))


def has_field(parameter: Parameter) -> bool:
    return any(type(part).__name__ == "FieldInfo" for part in (parameter.default, *typing.get_args(parameter.annotation)))


def has_pydantic() -> bool:
    try:
        return hasattr(importlib.import_module("pydantic"), "TypeAdapter")
    except ImportError:
        return False


def validated(kind: Any, arguments: Values, config: Any = None) -> Any:
    from pydantic import TypeAdapter, ValidationError
    from pydantic_core import to_json

    # Only in JSON does a strict model take text for a date or an enum.
    validate = TypeAdapter(kind, config=config).validate_json
    try:
        return validate(to_json(arguments, by_alias=True))
    except ValidationError as error:
        # In strict mode, null is how a model leaves an argument out.
        refused = {fault["loc"][0] for fault in error.errors() if fault["loc"]}
        kept = {name: value for name, value in arguments.items() if value is not None or name not in refused}
        if len(kept) == len(arguments):
            raise
    return validate(to_json(kept, by_alias=True))


def by_signature(name: str, parameters: list[Parameter], arguments: Values) -> Any:
    # A parameter that was not given is left to the function, or to its decorator.
    given = [p for p in parameters if p.name in arguments or has_field(p)]
    plain = [p for p in given if is_json(p.annotation) and not has_field(p)]
    nulls = {p.name: p for p in plain if arguments[p.name] is None}
    defaulted = {p.name for p in nulls.values() if p.default is not p.empty and not takes_none(p.annotation)}
    arguments = {name: value for name, value in arguments.items() if name not in defaulted}
    if len(plain) == len(given) and not has_pydantic():
        return arguments

    def collect(**values: Any) -> Values:
        return values

    checked = [p for p in given if p.name not in nulls]
    collect.__name__ = collect.__qualname__ = name
    collect.__annotations__ = {p.name: p.annotation for p in checked}
    vars(collect)["__signature__"] = inspect.Signature([*checked, Parameter("_unchecked", Parameter.VAR_KEYWORD)])
    return validated(collect, arguments, {"arbitrary_types_allowed": True, "coerce_numbers_to_str": True, "populate_by_name": True})


def by_class(args_class: Any, parameters: list[Parameter], arguments: Values) -> Any:
    instance = validated(args_class, arguments)
    for parameter in parameters:
        if parameter.annotation is args_class:
            return {parameter.name: instance}
    if isinstance(instance, dict) or not dataclasses.is_dataclass(instance):
        return dict(instance)
    return {field.name: getattr(instance, field.name) for field in dataclasses.fields(instance) if field.init}


def call(tool: Values, cell: Values, values: tuple[Any, ...], arguments: Values, injected: Values) -> Any:
    # Tools rely on the names that Letta defines before them, such as `client`.
    module = load(tool, {name: value for name, value in cell.items() if name[0] != "_" and name not in arguments})
    if tool["tool_class"]:
        # A BaseTool requires an ID, which only the server has.
        instance = getattr(module, tool["tool_class"]).model_construct()
        name, function, args_class = tool["tool_class"] + ".run", instance.run, instance.args_schema
    else:
        name = tool["function"] or tool["name"]
        function, args_class = getattr(module, name), None
    if tool["args_class"]:
        args_class = operator.attrgetter(tool["args_class"])(module)

    parameters = [p for p in parameters_of(function, name, module) if p.name not in injected]
    # Code that the model writes for run_code_with_tools can pass values by position.
    arguments = dict(zip([p.name for p in parameters[: len(values)]], values, strict=True), **arguments)
    if args_class:
        return function(**by_class(args_class, parameters, arguments), **injected)
    return function(**by_signature(tool["name"], parameters, arguments), **injected)
