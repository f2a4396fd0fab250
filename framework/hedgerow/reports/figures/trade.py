"""What robustness costs: every other measure on the test data against the nominal error."""

import itertools
from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes

from hedgerow.experiment.results import CVResult
from hedgerow.reports.comparison import Comparison, numbers
from hedgerow.reports.figures.selection import (
    colours,
    columns_for,
    facets,
    flag_legend,
    grouped,
    model_legend,
    percents,
)
from hedgerow.reports.figures.sheet import FLAGGED, Picture, Sheet, shortened
from hedgerow.reports.names import printable

#: With more rows than this in a panel, error bars would hide the points.
_FEW_ROWS = 12


def draw(comparison: Comparison) -> Iterator[Picture]:
    rows, tested = comparison.results.rows, comparison.rankings[0].evidence
    measures = rows[0].study.config.labelled_measures
    nominal = [label for label in tested if measures[label].name == "nominal_error"]
    others = [label for label in tested if label not in nominal]
    if not (nominal and others):
        return
    colour_of = colours(comparison)
    legend = model_legend(comparison) | flag_legend(rows)
    shown, caveat = facets(comparison, rows)
    count = len(shown) * len(others)
    size = (4.4, 3.2) if count == 1 else (2.9, 2.5)
    sheet = Sheet(count, columns_for(len(others), count), size, legend)
    for axes, (title, other) in zip(sheet.panels, itertools.product(shown, others), strict=True):
        for model, own in grouped(shown[title], lambda row: row.search.name).items():
            _plot(axes, own, nominal[0], other, colour_of[model], len(shown[title]) <= _FEW_ROWS)
        axes.set_title(shortened(title))
        axes.set_xlabel(f"{shortened(printable(nominal[0]), 30)}, %")
        axes.set_ylabel(f"{shortened(printable(other), 30)}, %")
    caption = (
        "The trade between nominal and robust error: lower left is better. A line follows a model"
        " along its sweep, and bars are standard errors."
    )
    yield sheet.picture("trade", caption + caveat)


def _plot(axes: Axes, rows: list[CVResult], across: str, up: str, colour: str, bars: bool) -> None:
    solved = [row for row in rows if row.status == "solved"]
    (xs, x_ses), (ys, y_ses) = percents(solved, across), percents(solved, up)
    if bars:  # NaN breaks each line into a piece per row.
        ends, level = np.array([[-1], [1], [np.nan]]), np.array([[0], [0], [np.nan]])
        for dx, dy in [(ends * x_ses, level), (level, ends * y_ses)]:
            pieces = (np.maximum(points, 0).ravel("F") for points in (xs + dx, ys + dy))
            axes.plot(*pieces, color=colour, lw=0.9, alpha=0.5)
    line = "-" if len({key for row in rows for key in numbers(row.swept)}) == 1 else ""
    size = 5.5 if bars else 3.5
    axes.plot(xs, ys, color=colour, marker="o", markersize=size, linestyle=line, linewidth=1)
    if flagged := [row for row in rows if row.status != "solved"]:
        axes.plot(percents(flagged, across)[0], percents(flagged, up)[0], color=colour, **FLAGGED)
