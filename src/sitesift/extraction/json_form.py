"""Dataclasses to JSON's own types and back. Their annotations say what a file may hold."""

import json
from collections.abc import Callable
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

_Builder = Callable[[Any, str], Any]  # takes a value, and its key for a message


def plain(value: Any) -> Any:
    """JSON's own types, with defaults left out."""
    if type(value) is str:
        return value
    if isinstance(value, list):
        return [plain(each) for each in value]
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    if is_dataclass(value):
        kind: Any = type(value)
        defaults = _defaults(kind)
        return {name: plain(its) for name, default in defaults if (its := getattr(value, name)) != default}
    return sorted(value) if isinstance(value, set) else value


@cache
def _defaults(kind: Any) -> list[tuple[str, Any]]:
    public = (each for each in fields(kind) if each.name[0] != "_")
    return [(f.name, f.default if f.default_factory is MISSING else f.default_factory()) for f in public]


def built(kind: Any, value: Any, name: str) -> Any:
    """Make the type, checking as it goes. Raises ValueError, or KeyError for what is missing."""
    return _builder(kind)(value, name)


@cache
def _builder(kind: Any) -> _Builder:
    origin, arguments = get_origin(kind), get_args(kind)
    if kind is Any:
        return lambda value, _: value
    if origin is Literal:
        return lambda value, name: value if value in arguments else _refuse(value, name)
    if origin in (Union, UnionType):
        return lambda value, name: None if value is None else built(arguments[0], value, name)
    if is_dataclass(kind) or is_typeddict(kind):
        return _record_builder(kind)
    if origin in (list, set):
        item = _builder(arguments[0])
        return lambda value, name: origin([item(each, name) for each in _checked(value, name, list)])
    if origin is dict:
        member = _builder(arguments[1])
        return lambda value, name: {k: member(each, name) for k, each in _checked(value, name, dict).items()}
    allowed = (float, int) if kind is float else (kind,)
    return lambda value, name: value if type(value) in allowed else _refuse(value, name)


def _record_builder(kind: Any) -> _Builder:
    hints = get_type_hints(kind)
    needed = [f.name for f in fields(kind) if f.default is f.default_factory] if is_dataclass(kind) else hints
    builders: dict[str, _Builder] = {}  # filled as keys are met, since a slot holds slots

    def build(value: Any, name: str) -> Any:
        for key in _checked(value, name, dict):
            if key not in builders:
                if key not in hints:
                    raise ValueError(f'"{key}" is not a key of "{name}"')
                builders[key] = _builder(hints[key])
        for key in needed:
            if key not in value:
                raise KeyError(key)
        return kind(**{key: builders[key](each, key) for key, each in value.items()})

    return build


def _checked(value: Any, name: str, kind: type) -> Any:
    return value if isinstance(value, kind) else _refuse(value, name)


def _refuse(value: Any, name: str) -> Any:
    raise ValueError(f'"{name}" cannot be {json.dumps(value)[:40]}')
