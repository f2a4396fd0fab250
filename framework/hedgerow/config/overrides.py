"""Setting a value by its dotted key, as `--set`, `sweep` and `tune` all do."""

from collections.abc import Mapping
from typing import Any

from hedgerow.config.reading import MAX_DEPTH
from hedgerow.errors import InputError, KeyPath, suggest


def override(tree: Any, values: Mapping[str, Any]) -> tuple[Any, dict[str, KeyPath]]:
    """A copy of the tree with each dotted key set, and the path that each key led to.

    In a list, a step is an index, or a plugin's label or name. Outer keys are set before the keys
    inside them, so `uncertainty` and `uncertainty.epsilon` can come in either order.
    """
    paths = {}
    for key in sorted(values, key=lambda key: key.count(".")):
        if key.count(".") >= MAX_DEPTH:
            raise InputError(f"A key is limited to {MAX_DEPTH} parts.")
        tree, paths[key] = _set(tree, key.split("."), values[key])
    return tree, paths


def _set(node: Any, steps: list[str], value: Any) -> tuple[Any, KeyPath]:
    if not steps:
        return value, ()
    if isinstance(node, list):
        index = _index(node, steps[0])
        child, path = _set(node[index], steps[1:], value)
        return [*node[:index], child, *node[index + 1 :]], (index, *path)
    if isinstance(node, str):  # A plugin given by name alone.
        node = {"name": node}
    if not isinstance(node, dict | None):
        raise InputError(f"Cannot set '{'.'.join(steps)}' inside the value {node!r}.")
    node = node or {}
    # A key may itself have dots, as a sweep's keys do.
    lengths = range(len(steps), 0, -1)
    length = next((n for n in lengths if ".".join(steps[:n]) in node), 1)
    key = ".".join(steps[:length])
    child, path = _set(node.get(key), steps[length:], value)
    return node | {key: child}, (key, *path)


def _index(items: list[Any], step: str) -> int:
    if step.isdecimal() and int(step) < len(items):
        return int(step)
    names = [
        str(item.get("label") or item.get("name") if isinstance(item, dict) else item)
        for item in items
    ]
    if names.count(step) > 1:
        raise InputError(f"The list has '{step}' more than once. Use its index, counting from 0.")
    if step not in names:
        raise InputError(f"The list has no item '{step}'. {suggest(step, names)}")
    return names.index(step)
