"""Mistakes in how a plugin's class is written, found before it is ever called."""

import dataclasses
import inspect

from hedgerow.data.uncertain import KNOWLEDGE
from hedgerow.errors import PluginError
from hedgerow.plugin.base import Plugin
from hedgerow.plugin.origins import Origin


def check_definition(plugin: object, origin: Origin) -> None:
    if problem := _mistake(plugin):
        raise PluginError(f"{getattr(plugin, '__name__', plugin)} from {origin} {problem}.")


def _mistake(plugin: object) -> str | None:
    if not (isinstance(plugin, type) and issubclass(plugin, Plugin) and hasattr(plugin, "kind")):
        return "is not a subclass of one of the kinds, such as UncertaintyModel"
    if not isinstance(getattr(plugin, "name", None), str):
        return "has no name. Add `name = '...'` to the class"
    if inspect.isabstract(plugin):
        return f"does not implement {', '.join(sorted(plugin.__abstractmethods__))}"
    if not set(plugin.needs) <= set(KNOWLEDGE):
        return f"has `needs = {plugin.needs!r}`. Give a tuple of any of {tuple(KNOWLEDGE)}"
    for name in (field.name for field in dataclasses.fields(plugin)):
        if name in ("name", "needs", "kind") or name.endswith("_"):
            return f"annotates `{name}`, which makes it a parameter. Remove the annotation"
    for field in dataclasses.fields(plugin):
        if not isinstance(field.metadata.get("description", ""), str):
            return f"must describe `{field.name}` first: `param('What it is.', default=...)`"
    interfaces = [base for base in plugin.__mro__ if base.__module__.startswith("hedgerow.")]
    base = next(filter(inspect.isabstract, interfaces))
    for method in sorted(vars(base)["__abstractmethods__"]):
        if inspect.isfunction(own := inspect.getattr_static(plugin, method)):
            arguments = list(inspect.signature(getattr(base, method)).parameters)
            try:
                inspect.signature(own).bind(*arguments)
            except TypeError:
                return f"has the wrong arguments. Write `def {method}({', '.join(arguments)})`"
    return None
