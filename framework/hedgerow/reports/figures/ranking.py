"""The comparison: a panel per measure, and a line per row; or per setting, if there are several."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes

from hedgerow.experiment.results import CVResult
from hedgerow.reports.comparison import Comparison, Ranking
from hedgerow.reports.figures.selection import (
    colours,
    count_with,
    flag_legend,
    mark_ideal,
    model_legend,
    plotted,
)
from hedgerow.reports.figures.sheet import (
    FLAGGED,
    FLOOR,
    Picture,
    Sheet,
    name_lines,
    room_for,
    shortened,
)
from hedgerow.reports.tables import flag
from hedgerow.reports.units import Unit

_MAX_LINES = 30

#: A label, and the rows of one ranking that stand beside it.
_Line = tuple[str, Ranking, list[CVResult]]


def draw(comparison: Comparison) -> Iterator[Picture]:
    lines, rows = _lines(comparison), comparison.results.rows
    measures = [label for label in comparison.results.measures if count_with(rows, label)]
    if not measures:
        return
    caption = "Each measure with its standard error."
    if sum(len(own) for *_, own in lines) < len(rows):
        caption += " Each model is shown at its best sweep point."
    if len(lines) > _MAX_LINES:
        caption += f" Only the first {_MAX_LINES} of {len(lines)} lines are shown."
        lines = lines[:_MAX_LINES]

    shown = [row for *_, rows in lines for row in rows]
    legend = model_legend(comparison) if len(comparison.rankings) > 1 else {}
    columns = len(measures) if len(measures) <= 4 else 3
    pitch = 0.16 + 0.08 * min(max(len(rows) for *_, rows in lines), 8)
    sheet = Sheet(
        len(measures),
        columns,
        (max(2.2, 4.6 / columns), max(0.9, pitch * len(lines))),
        legend | flag_legend(shown) | {"constant model": FLOOR},
        left=room_for([label for label, *_ in lines]),
        gap=0.35,
    )
    for index, (axes, measure) in enumerate(zip(sheet.panels, measures, strict=True)):
        _plot(axes, lines, measure, colours(comparison))
        unit = Unit.of(shown[0].study, measure)
        axes.set_xlabel(unit.hint)
        mark_ideal(axes, unit, upright=True)
        axes.set_title(shortened(unit.quantity, 28), weight="bold")
        name_lines(axes, [label if index % columns == 0 else "" for label, *_ in lines])
    yield sheet.picture("comparison", caption)


def _lines(comparison: Comparison) -> list[_Line]:
    first, *others = comparison.rankings
    if others:
        order = list(colours(comparison))
        return [
            (shortened(s.title), s, sorted(s.best_rows, key=lambda r: order.index(r.search.name)))
            for s in comparison.rankings
        ]
    rows = first.rows if len(first.rows) <= _MAX_LINES else first.best_rows
    labels = [shortened(comparison.names.row(r)) + (flag(r) and f" ({flag(r)})") for r in rows]
    return [(label, first, [row]) for label, row in zip(labels, rows, strict=True)]


def _plot(axes: Axes, lines: list[_Line], measure: str, colour_of: dict[str, str]) -> None:
    rows = [row for *_, own in lines for row in own]
    spread = (y + np.linspace(-0.5, 0.5, len(own) + 2)[1:-1] for y, (*_, own) in enumerate(lines))
    ys, (means, lows, highs) = np.concatenate(list(spread)), plotted(rows, measure)
    by_row = np.array([colour_of[row.search.name] for row in rows])
    solved = np.array([row.status == "solved" for row in rows])
    axes.hlines(ys, lows, highs, colors=list(by_row))
    axes.scatter(means[solved], ys[solved], c=by_row[solved], s=22, zorder=3)
    axes.scatter(means[~solved], ys[~solved], c=by_row[~solved], s=30, marker=FLAGGED["marker"])

    floors = plotted([ranking.constant for _, ranking, _ in lines], measure)[0]
    edges = np.arange(len(lines))[:, None] + [-0.5, 0.5, np.nan]
    axes.plot(np.repeat(floors, 3), edges.ravel(), **FLOOR)
    stripes = [(y - 0.5, y + 0.5) for y in range(1, len(lines), 2)]
    for low, high in stripes if len(rows) > len(lines) else []:
        axes.axhspan(low, high, color="#f3f5f7", linewidth=0, zorder=0)
