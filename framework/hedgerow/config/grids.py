"""The points of a `sweep` or a `tune`."""

import itertools
import math
from typing import Any, Literal

import numpy as np

from hedgerow.errors import InputError, under
from hedgerow.plugin.declared import Declared, param
from hedgerow.plugin.validation import build

MAX_POINTS = 10_000

Point = dict[str, Any]


class Range(Declared):
    """Evenly spaced values between two ends, both included."""

    log: tuple[float, float] | None = param("The ends, for equal ratios.", default=None)
    linear: tuple[float, float] | None = param("The ends, for equal steps.", default=None)
    points: int = param("How many values.", default=5, ge=2, le=MAX_POINTS)

    def validate(self) -> None:
        if (self.log is None) == (self.linear is None):
            raise InputError(
                "Give a list of values, or a range such as {log: [0.1, 10], points: 3}."
            )
        if self.log and min(self.log) <= 0:
            raise InputError("Both ends must be above 0.", ("log",))

    def values(self) -> list[float]:
        spaced = np.geomspace if self.log else np.linspace
        first, last = self.log or self.linear or (0, 0)
        return [float(f"{value:.12g}") for value in spaced(first, last, self.points)]


def points_of(section: dict[str, Any], key: Literal["sweep", "tune"]) -> list[Point]:
    """Every combination in a section's grid; the one empty point if it has none.

    A grid maps dotted keys to values. Its key `cases`, or a bare list, gives explicit points.
    """
    grid = section.get(key)
    if isinstance(grid, list):
        grid = {"cases": grid}
    if not isinstance(grid, dict | None):
        raise InputError("Expected keys with their values, such as {C: [0.1, 1, 10]}.", (key,))
    axes = []
    for name, values in (grid or {}).items():
        with under(key, name):
            axes.append(_axis(name, values))
    if (count := math.prod(map(len, axes))) > MAX_POINTS:
        raise InputError(f"This has {count:,} points; the limit is {MAX_POINTS:,}.", (key,))
    names = [name for axis in axes for name in set().union(*axis)]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"'{twice[0]}' is set in `cases` and beside them. Keep one.", (key,))
    return [
        dict(pair for part in parts for pair in part.items()) for parts in itertools.product(*axes)
    ]


def _axis(name: str, values: Any) -> list[Point]:
    if isinstance(values, dict) and name != "cases":
        values = build(Range, values).values()
    if not isinstance(values, list) or not values:
        raise InputError("Expected a list of values, such as [0.1, 1, 10].")
    if name == "cases" and not all(isinstance(case, dict) for case in values):
        raise InputError("Each case must be a mapping of keys to values, such as {C: 1}.")
    seen = set()
    for index, value in enumerate(values):
        if repr(value) in seen:
            raise InputError(f"{value} is listed twice. Keep one.", (index,))
        seen.add(repr(value))
    return values if name == "cases" else [{name: value} for value in values]
