"""Finding plugins: from entry points, from loose files, and by registration in Python."""

import functools
import hashlib
import inspect
import sys
import types
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import TypeVar

import pluggy

from hedgerow.data.uncertain import KNOWLEDGE
from hedgerow.errors import InputError, PluginError, PluginWarning, suggest
from hedgerow.plugin.base import Plugin
from hedgerow.plugin.origins import LOOSE_PREFIX, Origin, origin_of, origin_of_entry_point

P = TypeVar("P", bound=type[Plugin])

hookimpl = pluggy.HookimplMarker("hedgerow")
_hookspec = pluggy.HookspecMarker("hedgerow")


class _Hooks:
    @_hookspec
    def hedgerow_register(self) -> Iterable[type[Plugin]]:  # type: ignore[empty-body]
        """Return the plugin classes that this module provides."""


@dataclass(frozen=True)
class Entry:
    plugin: type[Plugin]
    origin: Origin


class Registry:
    """The plugins that names can refer to."""

    def __init__(self) -> None:
        self._entries: list[Entry] = []

    def entries(self, kind: str | None = None) -> list[Entry]:
        return [entry for entry in self._entries if kind in (None, entry.plugin.kind)]

    def find(self, kind: str, name: str) -> type[Plugin]:
        entries = self.entries(kind)
        found = [entry for entry in entries if entry.plugin.name == name]
        if not found:
            names = [entry.plugin.name for entry in entries]
            raise InputError(f"There is no {kind} plugin named '{name}'. {suggest(name, names)}")
        if len(found) > 1:
            raise InputError(_clash(*found[:2]))
        return found[0].plugin

    def origin(self, plugin: type[Plugin]) -> Origin:
        origins = (entry.origin for entry in self._entries if entry.plugin is plugin)
        return next(origins, None) or origin_of(plugin)

    def add(self, plugin: type[Plugin], origin: Origin) -> None:
        """Add a class. It replaces an earlier definition of itself, as when a cell is run again."""
        _check_class(plugin, origin)
        new = Entry(plugin, origin)
        self._entries = [old for old in self._entries if not _redefines(new, old)]
        for old in self.entries(plugin.kind):
            if old.plugin.name == plugin.name:
                warnings.warn(_clash(old, new), PluginWarning, stacklevel=2)
        self._entries.append(new)

    def add_installed(self) -> None:
        """Add every entry point's plugins. One that fails does not stop the others."""
        for entry_point in sorted(metadata.entry_points(group="hedgerow"), key=lambda e: e.value):
            origin = origin_of_entry_point(entry_point)
            try:
                for plugin in _provided_by(entry_point.load()):
                    self.add(plugin, origin)
            except Exception as error:
                message = f"The plugin '{entry_point.name}' from {origin} failed to load"
                warnings.warn(f"{message}: {_cause(error)}", PluginWarning, stacklevel=2)

    def add_files(self, paths: Iterable[Path]) -> None:
        """Add the plugins of loose Python files."""
        for path in paths:
            try:
                for plugin in _provided_by(_import_file(Path(path))):
                    self.add(plugin, origin_of(plugin))
            except Exception as error:
                message = f"The plugin file {path} failed to load: {_cause(error)}"
                raise InputError(message) from None


@functools.cache
def default_registry() -> Registry:
    """The installed plugins, and those that this process has added."""
    registry = Registry()
    registry.add_installed()
    return registry


def register(plugin: P) -> P:
    """Make a plugin class available by its name in this process. Works as a decorator."""
    default_registry().add(plugin, origin_of(plugin))
    return plugin


def _provided_by(module: object) -> list[type[Plugin]]:
    manager = pluggy.PluginManager("hedgerow")
    manager.add_hookspecs(_Hooks)
    manager.register(module)
    for hook in manager.get_hookcallers(module) or []:
        if not hook.has_spec():
            raise PluginError(f"'{hook.name}' is not a hook. Name it `hedgerow_register`.")
    if not (results := manager.hook.hedgerow_register()):
        raise PluginError(
            "it provides no plugins. Add a function `hedgerow_register`, marked `@hookimpl`, that"
            " returns a list of its classes."
        )
    return [plugin for result in results for plugin in result]


def _import_file(path: Path) -> types.ModuleType:
    """Run a file as a module named after its content, so that an edit is never missed."""
    source = path.read_bytes()
    name = f"{LOOSE_PREFIX}{hashlib.sha256(source).hexdigest()[:16]}_{path.stem.replace('.', '_')}"
    if name not in sys.modules:
        module = sys.modules[name] = types.ModuleType(name)
        module.__file__ = str(path)
        try:
            exec(compile(source, path, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _check_class(plugin: object, origin: Origin) -> None:
    if not (isinstance(plugin, type) and issubclass(plugin, Plugin) and hasattr(plugin, "kind")):
        problem = "is not a subclass of one of the kinds, such as UncertaintyModel"
    elif not isinstance(getattr(plugin, "name", None), str):
        problem = "has no name. Add `name = '...'` to the class"
    elif inspect.isabstract(plugin):
        problem = f"does not implement {', '.join(sorted(plugin.__abstractmethods__))}"
    elif not set(plugin.needs) <= set(KNOWLEDGE):
        problem = f"has `needs = {plugin.needs!r}`. Give a tuple of any of {tuple(KNOWLEDGE)}"
    else:
        return
    raise PluginError(f"{getattr(plugin, '__name__', plugin)} from {origin} {problem}.")


def _redefines(new: Entry, old: Entry) -> bool:
    return new.origin == old.origin and all(
        getattr(new.plugin, key) == getattr(old.plugin, key)
        for key in ("kind", "name", "__qualname__")
    )


def _clash(first: Entry, second: Entry) -> str:
    return (
        f"Two {first.plugin.noun}s are named '{first.plugin.name}': one from {first.origin} and"
        f" one from {second.origin}. Rename or remove one to use that name."
    )


def _cause(error: Exception) -> str:
    return str(error) if isinstance(error, PluginError) else f"{type(error).__name__}: {error}"
