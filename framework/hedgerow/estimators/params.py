"""Reading and changing nested parameters, such as `learner__kernel__gamma`.

A plugin on the way may be given by its name, by a mapping or as an instance.
"""

import copy
import dataclasses
import typing
from collections.abc import Iterator, Mapping
from typing import Any

from hedgerow.errors import InputError, suggest
from hedgerow.plugin.base import Plugin
from hedgerow.plugin.declared import default_of
from hedgerow.plugin.registry import default_registry
from hedgerow.plugin.validation import split_name


def plugin_kinds(cls: type[Plugin]) -> dict[str, str]:
    """For each of the class's parameters that takes one plugin, the kind of that plugin."""
    return {
        field.name: option.kind
        for field in dataclasses.fields(cls)
        if typing.get_origin(field.type) is not list
        for option in (field.type, *typing.get_args(field.type))
        if isinstance(option, type) and issubclass(option, Plugin)
    }


def nested_params(prefix: str, kind: str, spec: Any) -> Iterator[tuple[str, Any]]:
    """The plugin's parameters at any depth, defaults included; none if `spec` names no plugin."""
    params, kinds = _params(kind, spec)
    for name, value in params.items():
        yield f"{prefix}__{name}", value
        if name in kinds:
            yield from nested_params(f"{prefix}__{name}", kinds[name], value)


def with_param(prefix: str, kind: str, spec: Any, key: str, value: Any) -> Any:
    """`spec` with one parameter changed. The original, which may be shared, is left alone."""
    name, _, rest = key.partition("__")
    if spec is None:
        raise InputError(f"Name the `{prefix}` before setting its parameter '{name}'.")
    current, kinds = _params(kind, spec)
    if (current or rest) and name not in current:
        raise InputError(f"Invalid parameter '{prefix}__{name}'. {suggest(name, current)}")
    if rest and name in kinds:
        value = with_param(f"{prefix}__{name}", kinds[name], current[name], rest, value)
    elif rest and isinstance(current[name], Mapping):
        value = {**current[name], rest: value}
    elif rest:
        raise InputError(f"Invalid parameter '{prefix}__{key}': '{name}' is not a plugin.")
    if name in current and current[name] is value:
        return spec
    if isinstance(spec, Plugin):
        return copy.copy(spec).set_params(**{name: value})
    plugin, given = split_name(spec)
    return {"name": plugin, **given, name: value}


def _params(kind: str, spec: Any) -> tuple[dict[str, Any], dict[str, str]]:
    """The plugin's own parameters, and its `plugin_kinds`."""
    if isinstance(spec, Plugin):
        return spec.get_params(), plugin_kinds(type(spec))
    try:
        name, given = split_name(spec)
        cls = default_registry().find(kind, name)
    except InputError:
        return {}, {}
    fields = dataclasses.fields(cls)
    defaults = {f.name: None if default_of(f) is ... else default_of(f) for f in fields}
    return defaults | given, plugin_kinds(cls)
