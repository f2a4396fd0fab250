"""Plugins and their parameters in words, for `hedgerow plugins` and the manual."""

import dataclasses
import inspect
import json
import types
import typing
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from hedgerow.config.kinds import KINDS
from hedgerow.plugin.base import Plugin
from hedgerow.plugin.declared import Declared, default_of, plain

#: The key of a config that takes each kind.
CONFIG_KEYS = {kind: kind for kind in KINDS} | {
    "source": "data",
    "transform": "prepare",
    "measure": "measures",
}

_TYPES = {
    bool: "boolean",
    int: "integer",
    float: "number",
    str: "text",
    Path: "path",
    dict: "mapping",
    list: "list",
    tuple: "list",
    Any: "anything",
}
_SIGNS = {"gt": ">", "ge": ">=", "lt": "<", "le": "<="}


class Parameter(NamedTuple):
    name: str
    values: str
    default: str
    description: str


def parameters(cls: type[Declared], prefix: str = "") -> Iterator[Parameter]:
    """Each parameter; those of a nested mapping follow it under dotted names."""
    for field in dataclasses.fields(cls):
        default, limits = default_of(field), field.metadata.get("limits", {})
        bounds = " and ".join(f"{_SIGNS[key]} {value:.15g}" for key, value in limits.items())
        yield Parameter(
            prefix + field.name,
            _in_words(field.type, bounds),
            "required" if default is ... else _shown(default),
            field.metadata.get("description", ""),
        )
        members: list[Any] = [field.type, *typing.get_args(field.type)]
        for member in members:
            if _is(member, Declared) and not _is(member, Plugin) and member is not cls:
                yield from parameters(member, f"{prefix}{field.name}.")


def documentation(cls: type) -> str:
    """The class's own docstring. An inherited one would describe something else."""
    return inspect.cleandoc(vars(cls).get("__doc__") or "")


def summary(cls: type) -> str:
    return " ".join(documentation(cls).partition("\n\n")[0].split())


def heading(kind: type[Plugin]) -> str:
    return kind.noun.capitalize() + ("es" if kind.noun.endswith("s") else "s")


def _in_words(annotation: Any, bounds: str = "") -> str:
    origin, members = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is typing.Annotated:
        return _in_words(members[0], bounds)
    if origin is typing.Literal:
        return ", ".join(f"`{_shown(value)}`" for value in members)
    if origin in (types.UnionType, typing.Union):
        words = [_in_words(member, bounds) for member in members if member is not type(None)]
        return " or ".join(dict.fromkeys(words))
    if origin is list:
        return f"list ({_in_words(members[0])})"
    if _is(annotation, Plugin):
        return str(annotation.noun)
    if _is(annotation, Declared):
        return "name or mapping" if "name" in annotation.__dataclass_fields__ else "mapping"
    word = _TYPES.get(origin or annotation) or getattr(annotation, "__name__", str(annotation))
    return f"{word} {bounds}" if bounds and annotation in (int, float) else word


def _shown(value: Any) -> str:
    """A default as a config would spell it; nothing for one that is empty."""
    value = plain(value)
    if value is None or value in ([], {}):
        return ""
    return value if isinstance(value, str) and value.isidentifier() else json.dumps(value)


def _is(annotation: Any, base: type) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, base)
