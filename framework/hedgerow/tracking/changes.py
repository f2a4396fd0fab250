"""What differs between two executions of an experiment, in few words."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any

from hedgerow.config.reading import parse_value
from hedgerow.experiment.outputs import cell
from hedgerow.reports.names import listing, printable
from hedgerow.tracking.execution import CODE, DATA, DESCRIPTION, VERSIONS, Execution, RunRecord
from hedgerow.tracking.keys import markdown

_NUMBER = "hedgerow.number"


def numbered(execution: Execution, tags: Mapping[str, str], config: str | None) -> RunRecord:
    """The parent, given the last one's `tags`, and its `config.yaml` if that could be read."""
    parent, number = execution.parent, int(tags.get(_NUMBER, 1)) + 1
    changes = _changes(execution, tags, config) if config else ["no earlier config to compare with"]
    since = markdown(f"Since the execution before: {'; '.join(changes)}.")
    more = {_NUMBER: str(number), DESCRIPTION: f"{parent.tags[DESCRIPTION]}\n\n{since}"}
    return replace(parent.tagged(more), name=f"{parent.name} #{number} ({listing(changes, 3)})")


def _changes(execution: Execution, tags: Mapping[str, str], config: str) -> list[str]:
    """In the config; and in what else decides the results, where the config does not say so."""
    old, new = parse_value(config), parse_value(execution.config)
    changes = [printable(change) for change in _config_changes(old, new)]
    now = execution.parent.clipped().tags
    differs = {key: tags.get(key, now[key]) != now[key] for key in (DATA, VERSIONS, CODE)}
    explained = any(change.lstrip("+-").startswith(("data", "seed", "sweep")) for change in changes)
    if differs[DATA] and not explained:
        changes.append("other data")
    if differs[VERSIONS]:
        changes.append("other versions")
    elif differs[CODE] and not changes:
        changes.append("other code")
    return changes or ["no change"]


def _config_changes(old: Any, new: Any, key: str = "") -> Iterator[str]:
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
                yield from _config_changes(old.get(name), new[name], inner)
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
