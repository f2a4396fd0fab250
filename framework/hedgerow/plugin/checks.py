"""Checking what goes into a plugin and what comes out, with errors that name the plugin."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hedgerow.data.uncertain import KNOWLEDGE, UncertainData
from hedgerow.errors import InputError, PluginError
from hedgerow.plugin.base import Plugin
from hedgerow.plugin.registry import default_registry


def require(plugin: Plugin, data: UncertainData) -> None:
    """Refuse data that lacks what the plugin needs, and name the plugins that would work."""
    if lacking := [need for need in plugin.needs if need not in data.knowledge]:
        others = [entry.plugin for entry in default_registry().entries(plugin.kind)]
        usable = ", ".join(other.name for other in others if data.knowledge >= set(other.needs))
        raise InputError(
            f"The {plugin.noun} '{plugin.name}' needs {KNOWLEDGE[lacking[0]]}, which the data lacks"
            f" at this step. Supply them, or choose from: {usable}."
        )


def fault(plugin: Plugin, problem: str) -> PluginError:
    """An error that blames a plugin and says where it came from."""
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


def checked_labels(plugin: Plugin, values: Any, count: int, n_classes: int) -> NDArray[np.intp]:
    """A plugin's labels, if they are `count` indices of classes."""
    labels = checked(plugin, "labels", values, (count,))
    if not np.isin(labels, range(n_classes)).all():
        raise fault(plugin, f"returned labels other than 0 to {n_classes - 1}")
    return labels.astype(np.intp)
