"""Tracing an exception to the plugin, and the line of it, that raised it."""

import traceback
from types import FrameType

from hedgerow.errors import HedgerowError, PluginError
from hedgerow.plugin.base import Plugin, Product
from hedgerow.plugin.checks import fault
from hedgerow.plugin.origins import cause, package_of
from hedgerow.plugin.registry import default_registry


def blamed(error: BaseException) -> PluginError | None:
    """An error that names the innermost plugin that was running, if one was and this is a bug.

    Reading the traceback afterwards covers every method of every kind, at no cost to a call.
    """
    if isinstance(error, HedgerowError):
        return None
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    for frame in reversed(frames):
        owner, package = frame.f_locals.get("self"), _package(frame)
        if package == "hedgerow" or not isinstance(owner, Plugin | Product):
            continue
        problem = f"raised {cause(error, package)}"
        if isinstance(owner, Plugin):
            return fault(owner, problem)
        origin = default_registry().origin(type(owner))
        return PluginError(f"The {owner.noun} `{type(owner).__name__}` from {origin} {problem}.")
    return None


def _package(frame: FrameType) -> str:
    return package_of(frame.f_globals.get("__name__", ""))
