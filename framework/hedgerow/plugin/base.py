"""What all plugins have in common."""

from abc import ABC
from collections.abc import Iterator, Set
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from hedgerow.data.uncertain import KNOWLEDGE, UncertainData
from hedgerow.errors import InputError, PluginError
from hedgerow.plugin.declared import Declared


class Plugin(Declared, ABC):
    """A named implementation of one kind's interface. Its docstring is its documentation."""

    #: What configs call it.
    name: ClassVar[str]
    #: What the data must have: any of "spread", "bounds" and "replicates".
    needs: ClassVar[tuple[str, ...]] = ()

    #: Set by each kind: its key in the registry, and its name in a sentence.
    kind: ClassVar[str]
    noun: ClassVar[str]

    def spec(self) -> dict[str, Any]:
        return {"name": self.name, **super().spec()}


def plugins_in(value: Any) -> Iterator[Plugin]:
    """Every plugin in some parameters, those inside other plugins included."""
    if isinstance(value, Plugin):
        yield value
    if isinstance(value, Declared):
        value = value.get_params()
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from plugins_in(item)


def require(plugin: Plugin, data: UncertainData) -> None:
    """Refuse data that lacks what the plugin needs, and name the plugins that would work."""
    if lacking := [need for need in plugin.needs if need not in data.knowledge]:
        raise InputError(
            f"The {plugin.noun} '{plugin.name}' needs {KNOWLEDGE[lacking[0]]}, which the data lacks"
            f" at this step. Supply them, or choose from: {_alternatives(plugin, data.knowledge)}."
        )


def _alternatives(plugin: Plugin, knowledge: Set[str]) -> str:
    from hedgerow.plugin.registry import default_registry

    entries = default_registry().entries(plugin.kind)
    return ", ".join(entry.plugin.name for entry in entries if knowledge >= set(entry.plugin.needs))


def fault(plugin: Plugin, problem: str) -> PluginError:
    """An error that blames a plugin and says where it came from."""
    from hedgerow.plugin.registry import default_registry

    origin = default_registry().origin(type(plugin))
    return PluginError(f"The {plugin.noun} '{plugin.name}' from {origin} {problem}.")


def checked(plugin: Plugin, what: str, values: Any, shape: tuple[int, ...]) -> NDArray[Any]:
    """A plugin's output, if it is finite numbers of the right shape."""
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise fault(plugin, f"returned {type(values).__name__} as its {what}, not numbers")
    if array.shape != shape:
        raise fault(plugin, f"returned {what} of shape {array.shape}, not {shape}")
    if not np.isfinite(array).all():
        raise fault(plugin, f"returned NaN or infinity in its {what}")
    return array
