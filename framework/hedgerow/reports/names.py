"""Short names for rows and sweep points."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from hedgerow.config.grids import Point
from hedgerow.experiment.outputs import cell
from hedgerow.experiment.results import CVResult


class RowNames:
    """Leaves out what would not tell one experiment's rows apart."""

    def __init__(self, rows: Sequence[CVResult]) -> None:
        values: dict[str, list[Any]] = {}
        for row in rows:
            for key, value in row.swept.items():
                values.setdefault(key, []).append(value)
        self._endings = Counter(_ending(key) for key in values)
        self._shared = {key: _shared_keys(taken) for key, taken in values.items()}

    def key(self, key: str) -> str:
        """`uncertainty.epsilon` is `epsilon`, unless another key ends so."""
        ending = _ending(key)
        clear = self._endings[ending] == 1 and ending != "name" and not ending.isdigit()
        return printable(ending if clear else key)

    def point(self, point: Point) -> str:
        return " ".join(f"{self.key(key)}={self._value(key, point[key])}" for key in point)

    def row(self, row: CVResult) -> str:
        """The model and its own swept values: its name within its setting."""
        name = f"{printable(row.search.name)} {self.point(row.search.swept)}".strip()
        return f"(twin of {name})" if row.search.role == "twin" else name

    def in_full(self, row: CVResult) -> str:
        """The row's name among those of all settings."""
        return " at ".join(filter(None, [self.row(row), self.point(row.study.swept)]))

    def _value(self, key: str, value: Any) -> str:
        if isinstance(value, dict):
            value = {k: v for k, v in value.items() if k not in self._shared[key]} or value
            value = value["name"] if list(value) == ["name"] else value
        if isinstance(value, float) and len(repr(value)) > 8:
            return f"{value:.4g}"
        return printable(str(cell(value)))


def printable(text: str) -> str:
    """Users' text on one line, and without the control characters that a terminal would obey."""
    return "".join(char if char.isprintable() else " " for char in text)


def listing(items: Iterable[str], limit: int = 6, link: str = "and") -> str:
    """Joined as in a sentence. Those past the limit are counted."""
    *most, last = items
    if len(most) >= limit:
        most, last = most[: limit - 1], f"{len(most) - limit + 2} more"
    return f"{', '.join(most)} {link} {last}" if most else last


def _ending(key: str) -> str:
    return key.rpartition(".")[2]


def _shared_keys(values: list[Any]) -> set[str]:
    """The entries on which all the mappings among `values` agree."""
    first, *others = [value for value in values if isinstance(value, dict)] or [{}]
    return {key for key in first if all(other.get(key) == first[key] for other in others)}
