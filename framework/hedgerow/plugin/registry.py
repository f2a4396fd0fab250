"""Finding plugins: from entry points, from loose files, and by registration in Python."""

import functools
import hashlib
import sys
import types
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import TypeVar

import pluggy

from hedgerow.errors import InputError, PluginError, PluginWarning, suggest
from hedgerow.plugin.base import Plugin
from hedgerow.plugin.definition import check_definition
from hedgerow.plugin.origins import (
    LOOSE_PREFIX,
    Origin,
    cause,
    origin_of,
    origin_of_entry_point,
    package_of,
)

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
        self._entries: dict[tuple[object, ...], Entry] = {}
        self._file_modules: dict[Path, str] = {}

    def entries(self, kind: str | None = None) -> list[Entry]:
        entries = list(self._entries.values())  # A Dask worker's other threads may add to them.
        return [entry for entry in entries if kind in (None, entry.plugin.kind)]

    def find(self, kind: str, name: str, built_in: bool | None = None) -> type[Plugin]:
        """The plugin that a name refers to. A saved model knows whether it was `built_in`."""
        entries = [e for e in self.entries(kind) if built_in in (None, e.origin.built_in)]
        found = [entry for entry in entries if entry.plugin.name == name]
        if not found:
            names = [entry.plugin.name for entry in entries]
            others = [entry.plugin.kind for entry in self.entries() if entry.plugin.name == name]
            cure = suggest(name, names)
            if others:
                cure = f"That name is of the kind `{others[0]}`. {cure}"
            elif not cure.endswith("?"):
                cure += " For one of your own, list its file under `plugins`."
            raise InputError(f"There is no {kind} plugin named '{name}'. {cure}")
        if len(found) > 1:
            raise InputError(_clash(*found[:2]))
        return found[0].plugin

    def origin(self, cls: type) -> Origin:
        """Where a plugin came from; or any class of the same package, such as its sets."""
        nearest = sorted(self._from(cls.__module__), key=lambda entry: entry.plugin is not cls)
        if nearest and (nearest[0].plugin is cls or nearest[0].origin.version):
            return nearest[0].origin
        return origin_of(cls)

    def add(self, plugin: type[Plugin], origin: Origin) -> None:
        """Add a class. It replaces an earlier definition of itself, as when a cell is run again."""
        check_definition(plugin, origin)
        key = (plugin.kind, plugin.name, plugin.__qualname__, origin_of(plugin))
        new = self._entries[key] = Entry(plugin, origin)
        for other, old in list(self._entries.items()):
            if other != key and other[:2] == key[:2]:
                warnings.warn(_clash(old, new), PluginWarning, stacklevel=3)

    def adopt(self, plugin: type[Plugin], origin: Origin) -> None:
        """Add a class that was sent to this worker, in place of any namesake of an earlier run."""
        self._entries = {
            key: entry
            for key, entry in list(self._entries.items())
            if entry.origin.version or key[:2] != (plugin.kind, plugin.name)
        }
        self.add(plugin, origin)

    def add_installed(self) -> None:
        """Add every entry point's plugins. One that fails does not stop the others."""
        for entry_point in sorted(metadata.entry_points(group="hedgerow"), key=lambda e: e.value):
            origin = origin_of_entry_point(entry_point)
            try:
                for plugin in self._provided_by(entry_point.load(), entry_point.module):
                    self.add(plugin, origin)
            except (Exception, SystemExit) as error:
                message = f"The plugin '{entry_point.name}' from {origin} failed to load"
                why = cause(error, package_of(entry_point.module))
                warnings.warn(f"{message}: {why}", PluginWarning, stacklevel=2)

    def add_files(self, paths: Iterable[Path]) -> None:
        """Add the plugins of loose Python files, in place of any that they gave before."""
        for path in map(Path, paths):
            try:
                source = path.read_bytes()
            except OSError as error:
                raise InputError(f"Cannot read the plugin file {path}: {error.strerror}.") from None
            # Named after its content, so that an edit is never missed.
            digest = hashlib.sha256(source).hexdigest()[:16]
            name = f"{LOOSE_PREFIX}{digest}_{path.stem.replace('.', '_')}"
            stale = self._from(self._file_modules.get(path.resolve(), name))
            self._entries = {key: e for key, e in self._entries.items() if e not in stale}
            self._file_modules[path.resolve()] = name
            try:
                for plugin in self._provided_by(_executed(name, path, source), name):
                    self.add(plugin, origin_of(plugin))
            except (Exception, SystemExit) as error:
                message = f"The plugin file {path} failed to load: {cause(error, name)}"
                raise InputError(message) from None

    def _from(self, module: str) -> list[Entry]:
        package = package_of(module)
        return [e for e in self.entries() if package_of(e.plugin.__module__) == package]

    def _provided_by(self, module: object, name: str) -> list[type[Plugin]]:
        """The classes that a module's hook returns, and those that importing it registered."""
        manager = pluggy.PluginManager("hedgerow")
        manager.add_hookspecs(_Hooks)
        manager.register(module)
        for hook in manager.get_hookcallers(module) or []:
            if not hook.has_spec():
                raise PluginError(f"'{hook.name}' is not a hook. Name it `hedgerow_register`.")
        plugins = [plugin for result in manager.hook.hedgerow_register() for plugin in result]
        plugins += [entry.plugin for entry in self._from(name) if not entry.origin.version]
        if not plugins:
            raise PluginError(
                "it provides no plugins. Mark each class `@register`, or return them in a list"
                " from a function `hedgerow_register` that is marked `@hookimpl`."
            )
        return plugins


_REGISTRY = Registry()


@functools.cache
def default_registry() -> Registry:
    """The installed plugins, and those that this process has added."""
    _REGISTRY.add_installed()
    return _REGISTRY


def register(plugin: P) -> P:
    """Make a plugin available by its name in this process. It works as a decorator.

    Parameters
    ----------
    plugin : the plugin's class.

    Returns
    -------
    That class.
    """
    # Not `default_registry`: that would import an installed caller while it is half done.
    _REGISTRY.add(plugin, origin_of(plugin))
    return plugin


def _executed(name: str, path: Path, source: bytes) -> types.ModuleType:
    module = sys.modules[name] = types.ModuleType(name)
    module.__file__ = str(path)
    exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    # Moved last, as an import does: pickle credits a ufunc to the first module that has it.
    sys.modules[name] = sys.modules.pop(name)
    return module


def _clash(first: Entry, second: Entry) -> str:
    one, other = (f"{e.plugin.__name__} from {e.origin}" for e in (first, second))
    return (
        f"More than one {first.plugin.noun} is named '{first.plugin.name}': {one}, and {other}."
        " Rename or remove one to use that name."
    )
