"""Fitted plugins as JSON data, and back. Nothing in that data is ever run or imported.

What JSON has no type for is an object with one key that starts with `$`.
"""

import base64
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hedgerow.data.state import State, fields_of, state_from
from hedgerow.errors import InputError
from hedgerow.interfaces.learner import Learner
from hedgerow.plugin.base import Plugin
from hedgerow.plugin.checks import fault
from hedgerow.plugin.declared import Declared
from hedgerow.plugin.registry import default_registry
from hedgerow.plugin.stateful import Stateful
from hedgerow.plugin.validation import build

_ARRAY_KINDS = "biufU"


class Encoder:
    """Encodes values, and keeps a list of the plugins that it has met in them."""

    def __init__(self) -> None:
        self.plugins: list[Plugin] = []

    def encode(self, value: Any, fitted: bool = True) -> Any:
        """Raises `TypeError` for what a file cannot hold. Parameters are not `fitted`."""
        match value:
            case np.generic() if value.dtype.kind in _ARRAY_KINDS:
                return self.encode(value.item())
            case float() if not math.isfinite(value):
                return {"$float": str(value)}
            case None | int() | float() | str():
                return value
            case Plugin():
                return {"$plugin": self._plugin(value, fitted)}
            case State():
                name, fields = fields_of(value)
                return {"$state": {"name": name, "fields": self.encode(fields)}}
            case Declared() if not fitted:
                return self.encode(value.get_params(), fitted)
            case Path():
                return str(value)
            case list():
                return [self.encode(item, fitted) for item in value]
            case tuple():
                return {"$tuple": self.encode(list(value), fitted)}
            case Mapping() if all(isinstance(key, str) and key[:1] != "$" for key in value):
                return {key: self.encode(item, fitted) for key, item in value.items()}
            case Mapping():
                return {"$dict": self.encode([list(pair) for pair in value.items()], fitted)}
        return encode_array(np.asarray(value))

    def encode_state(self, plugin: Stateful) -> dict[str, Any]:
        return self._fields(plugin, plugin.get_state(), fitted=True)

    def _plugin(self, plugin: Plugin, fitted: bool) -> dict[str, Any]:
        _require_loadable(plugin)
        self.plugins.append(plugin)
        node = {
            "kind": plugin.kind,
            "name": plugin.name,
            "built_in": default_registry().origin(type(plugin)).built_in,
            "params": self._fields(plugin, plugin._saved_params(), fitted=False),
        }
        if fitted and isinstance(plugin, Stateful) and any(n.endswith("_") for n in vars(plugin)):
            node["state"] = self.encode_state(plugin)
        return node

    def _fields(self, plugin: Plugin, fields: Mapping[str, Any], fitted: bool) -> dict[str, Any]:
        encoded = {}
        for name, value in fields.items():
            try:
                encoded[name] = self.encode(value, fitted)
            except TypeError:
                raise fault(
                    plugin,
                    f"cannot be saved: `{name}` is not a number, text, an array, a State or a"
                    " plugin, or a list or dict of those. Convert it in `get_state` and"
                    " `set_state`",
                ) from None
        return encoded


def encode_array(array: NDArray[Any]) -> dict[str, Any]:
    """Its bytes in base 64. The memory order is kept, since it can change how sums are rounded."""
    if array.dtype.kind not in _ARRAY_KINDS:
        raise TypeError(f"An array of {array.dtype} cannot be saved.")
    order: Any = "F" if np.isfortran(array) else "C"
    data = base64.b64encode(array.tobytes(order)).decode()
    return {
        "$array": {"dtype": array.dtype.str, "shape": array.shape, "order": order, "data": data}
    }


def decode(node: Any) -> Any:
    match node:
        case list():
            return [decode(item) for item in node]
        case {"$float": text}:
            return float(text)
        case {"$tuple": items}:
            return tuple(decode(items))
        case {"$dict": pairs}:
            return dict(decode(pairs))
        case {"$array": fields}:
            return _decode_array(**fields)
        case {"$state": {"name": name, "fields": fields}}:
            return state_from(name, decode(fields))
        case {"$plugin": fields}:
            return _decode_plugin(**fields)
        case dict():
            return {key: decode(item) for key, item in node.items()}
    return node


def _decode_array(dtype: str, shape: list[int], order: Any, data: str) -> NDArray[Any]:
    if np.dtype(dtype).kind not in _ARRAY_KINDS:
        raise ValueError(f"it has an array of type {dtype}")
    return np.frombuffer(base64.b64decode(data), dtype).reshape(shape, order=order).copy(order)


def _decode_plugin(
    kind: str, name: str, built_in: bool | None, params: Any, state: Any = None
) -> Plugin:
    plugin = build(default_registry().find(kind, name, built_in), decode(params))
    if isinstance(plugin, Learner) and not plugin.saves:
        raise ValueError(f"it holds the learner '{name}', which is never saved")
    if isinstance(plugin, Stateful) and state is not None:
        plugin.set_state(decode(state))
    return plugin


def _require_loadable(plugin: Plugin) -> None:
    """A file names its plugins, so each name has to lead back to the same class."""
    if isinstance(plugin, Learner) and not plugin.saves:
        raise InputError(
            "This model cannot be saved: its learner would need a pickle, which runs code when it"
            " is loaded. Choose another learner, or pickle the estimator yourself."
        )
    cls, registry = type(plugin), default_registry()
    if registry.origin(cls).built_in:
        return
    namesakes = {
        (entry.plugin.__module__, entry.plugin.__qualname__)
        for entry in registry.entries(cls.kind)
        if entry.plugin.name == cls.name
    }
    own = (cls.__module__, cls.__qualname__)
    if namesakes - {own} or ("name" not in vars(cls) and own not in namesakes):
        raise InputError(
            f"This model cannot be saved: {cls.__name__} has the name of another {cls.noun},"
            f" '{cls.name}', and would load as that one. Give the class a `name` of its own, and"
            " register it."
        )
