"""What one measure costs in another, such as robust against nominal error."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes

from hedgerow.experiment.results import CVResult
from hedgerow.reports.comparison import Comparison, numbers
from hedgerow.reports.figures import selection
from hedgerow.reports.figures.selection import grouped, plotted
from hedgerow.reports.figures.sheet import FLAGGED, Picture, shortened
from hedgerow.reports.names import printable
from hedgerow.reports.units import Unit

#: With more rows than this in a panel, error bars would hide the points.
_FEW_ROWS = 12


def draw(comparison: Comparison) -> Iterator[Picture]:
    rows = comparison.results.rows
    study = rows[0].study
    measures = [label for label in study.test_measures if selection.count_with(rows, label) > 1]
    first, *others = measures or [""]
    rows = [row for row in rows if first and row.has(first)]
    if not (others := [label for label in others if selection.count_with(rows, label) > 1]):
        return
    shown, caveat = selection.facets(comparison, rows)
    legend = selection.model_legend(comparison) | selection.flag_legend(rows)
    sheet, panels = selection.facet_panels(shown, others, legend)
    colour_of = selection.colours(comparison)
    for axes, facet, other in panels:
        for model, own in grouped(facet, lambda row: row.search.name).items():
            _plot(axes, own, first, other, colour_of[model], len(facet) <= _FEW_ROWS)
        units = (Unit.of(study, label) for label in (first, other))
        across, up = (f"{shortened(unit.quantity, 20)} ({unit.hint})" for unit in units)
        axes.set(xlabel=across, ylabel=up)
        selection.mark_ideal(axes, Unit.of(study, other))
    caption = (
        f"The trade between {printable(first)} and each other measure. A line follows a model along"
        " its sweep, and bars are standard errors."
    )
    yield sheet.picture("trade", caption + caveat)


def _plot(axes: Axes, rows: list[CVResult], across: str, up: str, colour: str, bars: bool) -> None:
    solved = [row for row in rows if row.status == "solved"]
    (xs, *x_ends), (ys, *y_ends) = plotted(solved, across), plotted(solved, up)
    for ends in [(x_ends, [ys, ys]), ([xs, xs], y_ends)] if bars else []:
        # NaN breaks the line into a piece per row.
        pieces = (np.ravel([*pair, np.full(len(xs), np.nan)], "F") for pair in ends)
        axes.plot(*pieces, color=colour, lw=0.9, alpha=0.5)
    line = "-" if len({key for row in rows for key in numbers(row.swept)}) == 1 else ""
    size = 5.5 if bars else 3.5
    axes.plot(xs, ys, color=colour, marker="o", markersize=size, linestyle=line, linewidth=1)
    if flagged := [row for row in rows if row.status != "solved"]:
        axes.plot(plotted(flagged, across)[0], plotted(flagged, up)[0], color=colour, **FLAGGED)
