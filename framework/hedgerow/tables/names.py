"""Comparing the names that people give to columns and classes, and wording messages."""

import re
import unicodedata
import warnings
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from hedgerow.errors import DataWarning


def folded(name: str) -> str:
    """The name without what a reader overlooks: case, spacing, Unicode forms, a final period."""
    words = unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split()
    return " ".join(words).rstrip(".") or name.strip()


def plain(name: str) -> str:
    """A program that holds names as floats writes 1 as 1.0, and a person may write +1."""
    return re.sub(r"^(?:\+|(-))?([0-9]+)(?:[.,]0+)?$", r"\1\2", name)


def listed(items: Iterable[str], most: int = 8, between: str = ", ") -> str:
    every = list(items)
    rest = f" and {len(every) - most:,} more" if len(every) > most else ""
    return between.join(every[:most]) + rest


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


class TableWarning(DataWarning):
    """A likely misreading. `init` adds the options in `cure`, and mentions those in `offer`."""

    cure: dict[str, Any]
    offer: dict[str, Any]


def warn(
    message: str, cure: dict[str, Any] | None = None, offer: dict[str, Any] | None = None
) -> None:
    warning = TableWarning(message)
    warning.cure, warning.offer = cure or {}, offer or {}
    warnings.warn(warning, stacklevel=3)


class NameIndex:
    """Finds a name as it is written or, failing that, as it is folded."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = list(names)
        self._alike = defaultdict[str, list[int]](list)
        for position, name in enumerate(self._names):
            self._alike[folded(name)].append(position)

    def alike(self, name: str) -> list[int]:
        return self._alike.get(folded(name), [])

    def positions(self, name: str) -> list[int]:
        alike = self.alike(name)
        return [position for position in alike if self._names[position] == name] or alike

    def __contains__(self, name: str) -> bool:
        return folded(name) in self._alike

    def twins(self) -> list[str]:
        """The first names that differ only when unfolded, if there are any."""
        return next(([self._names[p] for p in ps] for ps in self._alike.values() if ps[1:]), [])
