"""Reading and changing a parameter of a plugin that is given by name, mapping or instance."""

import copy
import dataclasses
from typing import Any

from hedgerow.errors import InputError, suggest
from hedgerow.plugin.base import Plugin
from hedgerow.plugin.declared import default_of
from hedgerow.plugin.registry import default_registry
from hedgerow.plugin.validation import split_name


def nested_params(kind: str, spec: Any) -> dict[str, Any]:
    """The plugin's parameters, defaults included; none if `spec` names no plugin."""
    if isinstance(spec, Plugin):
        return spec.get_params()
    try:
        name, given = split_name(spec)
        fields = dataclasses.fields(default_registry().find(kind, name))
    except InputError:
        return {}
    defaults = {f.name: None if default_of(f) is ... else default_of(f) for f in fields}
    return defaults | given


def with_param(kind: str, spec: Any, name: str, value: Any) -> Any:
    """`spec` with one parameter changed. The original, which may be shared, is left alone."""
    if spec is None:
        raise InputError(f"Name the `{kind}` before setting its parameter '{name}'.")
    current = nested_params(kind, spec)
    if current and name not in current:
        raise InputError(f"Invalid parameter '{kind}__{name}'. {suggest(name, current)}")
    if name in current and current[name] is value:
        return spec
    if isinstance(spec, Plugin):
        return copy.copy(spec).set_params(**{name: value})
    plugin, given = split_name(spec)
    return {"name": plugin, **given, name: value}
