"""Which rows a figure shows, in which panel, and in which colour."""

import itertools
from collections.abc import Callable, Collection, Iterable
from typing import Any, TypeVar

import numpy as np
from matplotlib.axes import Axes

from hedgerow.arrays import Floats
from hedgerow.experiment.results import CVResult
from hedgerow.experiment.statistics import Estimate
from hedgerow.reports.comparison import Comparison, numbers
from hedgerow.reports.figures.sheet import FLAGGED, GREY, PALETTE, Legend, Sheet, dot, shortened
from hedgerow.reports.names import printable
from hedgerow.reports.units import Unit

T = TypeVar("T")

_MAX_FACETS = 12


def colours(comparison: Comparison) -> dict[str, str]:
    """A colour per model, the same in every figure."""
    models = dict.fromkeys(row.search.name for row in comparison.results.rows)
    return dict(zip(models, itertools.cycle(PALETTE)))


def model_legend(comparison: Comparison) -> Legend:
    return {printable(model): dot(colour) for model, colour in colours(comparison).items()}


def flag_legend(rows: Iterable[CVResult]) -> Legend:
    """What a cross means, if any of the rows has one."""
    statuses = " or ".join(sorted({row.status for row in rows} - {"solved"}))
    return {statuses: {"color": GREY, **FLAGGED}} if statuses else {}


def facets(
    comparison: Comparison, rows: Iterable[CVResult]
) -> tuple[dict[str, list[CVResult]], str]:
    """The rows by their setting's values that are not numbers, such as data sets; and a caveat."""
    points = [study.swept for study in comparison.results.constants]
    keys = [key for key in points[0] if all(key in p and key not in numbers(p) for p in points)]
    found = grouped(rows, lambda row: comparison.names.point({k: row.swept[k] for k in keys}))
    said = f" Only the first {_MAX_FACETS} of {len(found)} settings are shown."
    return dict(list(found.items())[:_MAX_FACETS]), said if len(found) > _MAX_FACETS else ""


def facet_panels(
    shown: dict[str, list[CVResult]], measures: Collection[str], legend: Legend
) -> tuple[Sheet, list[tuple[Axes, list[CVResult], str]]]:
    """A titled panel for each facet and each measure that it has, with its rows and measure."""
    pairs = [(t, label) for t in shown for label in measures if count_with(shown[t], label)]
    count = len(pairs)
    is_grid = count == len(shown) * len(measures) and 2 <= len(measures) <= 4
    columns = len(measures) if is_grid else min(count, 3)
    sheet, panels = Sheet(count, columns, (4.4, 3.0) if count == 1 else (2.8, 2.3), legend), []
    for axes, (title, label) in zip(sheet.panels, pairs, strict=True):
        axes.set_title(shortened(title))
        panels.append((axes, shown[title], label))
    return sheet, panels


def grouped(items: Iterable[T], key: Callable[[T], Any]) -> dict[Any, list[T]]:
    groups: dict[Any, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def count_with(rows: Iterable[CVResult], measure: str) -> int:
    """How many of the rows have a value for the measure."""
    return sum(row.has(measure) for row in rows)


def plotted(rows: Iterable[CVResult], measure: str) -> Floats:
    """The means, and the lower and upper ends of their error bars, in the unit that is shown."""
    bars = [error_bar(row.estimate(measure), Unit.of(row.study, measure)) for row in rows]
    return np.reshape(bars, (-1, 3)).T


def mark_ideal(axes: Axes, unit: Unit, upright: bool = False) -> None:
    """Draw a line at the measure's best value, if it can be too high as well as too low."""
    if unit.ideal is not None:
        line = axes.axvline if upright else axes.axhline
        line(unit.scale * unit.ideal, color="black", linewidth=0.8, zorder=1)


def error_bar(estimate: Estimate, unit: Unit) -> Floats:
    """The mean, and one standard error to each side. A fraction's bar stays within 0 to 100%."""
    ends = estimate.mean + np.array([0, -estimate.se, estimate.se])
    shown: Floats = unit.scale * (ends.clip(0, 1) if unit.is_fraction else ends)
    return shown
