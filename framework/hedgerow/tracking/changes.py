"""What differs between two executions of an experiment, in few words."""

from collections.abc import Iterator
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any

from hedgerow.experiment.outputs import cell


def config_changes(old: Any, new: Any, key: str = "") -> Iterator[str]:
    """From one resolved config to another: `key=value` as for `--set`, `+key` and `-key`."""
    if isinstance(old, list) and isinstance(new, list) and _names(old) == _names(new):
        old, new = dict(enumerate(old)), dict(enumerate(new))
    if isinstance(old, dict) and isinstance(new, dict) and (not key or _same_plugin(old, new)):
        for name in new | old:
            inner = f"{key}.{name}" if key else name
            if name not in new:
                yield f"-{inner}"
            elif name not in old and isinstance(new[name], dict):
                yield f"+{inner}"
            else:
                yield from config_changes(old.get(name), new[name], inner)
    elif _brief(old) != _brief(new):
        yield f"{key}={cell(_brief(new))}"


def _same_plugin(old: dict[str, Any], new: dict[str, Any]) -> bool:
    return _names([old]) == _names([new])


def _names(items: list[Any]) -> list[Any]:
    return [item.get("name") if isinstance(item, dict) else _brief(item) for item in items]


def _brief(value: Any) -> Any:
    """A plugin by its name; and a file too, since its folder changes when the project moves."""
    if isinstance(value, list):
        return [_brief(item) for item in value]
    if isinstance(value, dict):
        return value.get("name", value)
    for flavour in (PurePosixPath, PureWindowsPath) if isinstance(value, str) else ():
        if flavour(value).is_absolute():
            return flavour(value).name
    return value
