"""The config as it ran: defaults written out and paths made absolute, so that it runs anywhere."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any


def resolved_tree(
    tree: dict[str, Any],
    configs: list[Any],
    models: Mapping[str, list[Any]],
    paths: Mapping[tuple[str, Path], Path],
) -> dict[str, Any]:
    """`configs` has the spec of each sweep point, and `models` those of each model's candidates."""
    resolved: dict[str, Any] = _filled(tree, configs)
    if isinstance(tree.get("models"), dict):
        resolved["models"] = {
            name: _filled(model or {}, models.get(name, []))
            for name, model in tree["models"].items()
        }
    return {key: _absolute(value, key, paths) for key, value in resolved.items()}


def _filled(given: Any, specs: list[Any]) -> Any:
    """What the user gave, with the defaults that are the same at every point of every grid."""
    if specs and all(isinstance(spec, dict) for spec in specs) and isinstance(given, str | dict):
        given = {"name": given} if isinstance(given, str) else given
        defaults = {
            key: value
            for key, value in specs[0].items()
            if value is not None and all(spec.get(key) == value for spec in specs)
        }
        own = {key: _filled(given[key], [spec.get(key) for spec in specs]) for key in given}
        return own | {key: value for key, value in defaults.items() if key not in own}
    if isinstance(given, list) and all(isinstance(s, list) and len(s) == len(given) for s in specs):
        return [_filled(item, [spec[i] for spec in specs]) for i, item in enumerate(given)]
    return given


def _absolute(node: Any, key: str, paths: Mapping[tuple[str, Path], Path]) -> Any:
    if isinstance(node, dict):
        return {name: _absolute(value, name, paths) for name, value in node.items()}
    if isinstance(node, list):
        return [_absolute(item, key, paths) for item in node]
    found = paths.get((str(key).rpartition(".")[2], Path(str(node))))
    return str(found) if found else node
