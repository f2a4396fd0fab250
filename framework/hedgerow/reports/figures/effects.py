"""Corrected effects beside naive ones: as a forest plot, and as a line through the points."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator

from hedgerow.arrays import Floats
from hedgerow.data.target import NumericTarget
from hedgerow.experiment.results import CVResult
from hedgerow.models.effects import Line, line_of
from hedgerow.models.model import Model
from hedgerow.reports.comparison import Comparison
from hedgerow.reports.effects import UNKNOWN
from hedgerow.reports.figures.marks import limit_caption, limit_legend, plot_points
from hedgerow.reports.figures.sheet import (
    GREY,
    PALETTE,
    Picture,
    name_lines,
    room_for,
    shortened,
    single_panel,
)
from hedgerow.reports.names import printable

_MAX_LINES, _MAX_POINTS, _MAX_BARS = 30, 2000, 300
_BLUE, _ORANGE = PALETTE[:2]
_CORRECTED: dict[str, Any] = {"color": _BLUE, "marker": "o"}
_NAIVE: dict[str, Any] = {"color": _ORANGE, "marker": "s", "markerfacecolor": "white"}
_UNBOUNDED: dict[str, Any] = {"color": _BLUE, "linestyle": ":"}
_LINE: dict[str, Any] = {"color": _BLUE}
_NAIVE_LINE: dict[str, Any] = {"color": _ORANGE, "linestyle": "--"}
_BAND: dict[str, Any] = {"color": _BLUE, "alpha": 0.2}
#: An effect whose size is further than this from the usual one is restated for another step.
_MAX_DECADES = 0.9


def draw(comparison: Comparison) -> Iterator[Picture]:
    """Of the first row that has effects."""
    for row in comparison.rows_with_effects[:1]:
        yield _forest(row, name := comparison.names.in_full(row))
        data = row.study.dataset.data[row.study.final_rows]
        if row.refit.model and (line := line_of(Model.from_json(row.refit.model), data)):
            yield _line(line, row, name)


def _forest(row: CVResult, name: str) -> Picture:
    table, is_odds = row.effects, "odds_ratio" in row.effects
    predictors = table.groupby("class", sort=False) if is_odds else table.groupby(lambda _: 0)
    slopes = predictors.head(-1)  # Each predictor's intercept is its last row.
    shown = slopes[:_MAX_LINES]
    corrected = shown[["estimate", "lower", "upper"]].to_numpy().T
    naive = shown[["naive", "naive_lower", "naive_upper"]].to_numpy().T
    steps = _steps(shown, is_odds)
    labels = [
        shortened(printable(feature), 24) + f", per {step:g}" * (step != 1)
        for feature, step in zip(shown["feature"], steps.tolist(), strict=True)
    ]
    if len(predictors) > 1:
        classes = (shortened(printable(str(label)), 14) for label in shown["class"])
        labels = [f"{label}: {line}" for label, line in zip(classes, labels, strict=True)]

    unbounded = np.flatnonzero(np.isinf(corrected[1:]).any(axis=0))
    legend = {"corrected": _CORRECTED, "naive": _NAIVE}
    legend |= {UNKNOWN: _UNBOUNDED} if len(unbounded) else {}
    size = 3.2, max(0.8, 0.36 * len(shown))
    sheet, axes = single_panel("", legend, size, left=room_for(labels))
    _plot_intervals(axes, steps * corrected, -0.15, _CORRECTED)
    _plot_intervals(axes, steps * naive, 0.15, _NAIVE)
    axes.axvline(0, color="black", linewidth=0.8, zorder=1)
    for y in unbounded:
        axes.axhline(y - 0.15, **_UNBOUNDED)
    name_lines(axes, labels)
    if is_odds:
        _label_as_odds(axes)
        odds = "each class" if len(predictors) > 1 else shown["class"].iloc[0]
        axes.set_xlabel(shortened(printable(f"odds ratio, {odds} against {table['against'][0]}")))
    else:
        axes.set_xlabel(f"change in {shortened(printable(row.study.target_name), 30)}")
    caption = (
        f"The effects of {name}, with their 95% intervals, for one unit of each feature unless its"
        " label gives another step."
    )
    caveat = f" Only the first {len(shown)} of {len(slopes)} are shown."
    return sheet.picture("effects", caption + caveat * (len(shown) < len(slopes)))


def _steps(table: Any, is_odds: bool) -> Floats:
    """For each feature, the power of ten of its units that lets all effects share one axis."""
    ends = table[["lower", "upper", "naive_lower", "naive_upper"]].abs().replace(np.inf, np.nan)
    sizes = ends.max(axis=1).groupby(table["feature"]).transform("max").replace(0, np.nan)
    decades = np.log10(sizes.to_numpy())
    neighbours = (np.abs(decades[:, None] - decades) <= _MAX_DECADES).sum(axis=1)
    usual = 0 if is_odds else decades[np.lexsort((decades, neighbours))[-1]]
    excess = decades - usual
    return np.where(np.abs(excess) > _MAX_DECADES, 10.0 ** -np.rint(excess), 1.0)


def _plot_intervals(axes: Axes, figures: Floats, offset: float, style: dict[str, Any]) -> None:
    """`figures` is (3, N): the estimates and their ends. An unbounded one is left out."""
    ys = np.flatnonzero(np.isfinite(figures).all(axis=0))
    axes.hlines(ys + offset, *figures[1:, ys], color=style["color"])
    axes.plot(figures[0, ys], ys + offset, linestyle="", **style)


def _label_as_odds(axes: Axes) -> None:
    """Put round odds ratios on an axis of log odds."""
    low, high = np.exp(axes.get_xlim())
    by_ratio = LogLocator(subs=(1, 2, 5) if high < 200 * low else (1,), numticks=7)
    locator = by_ratio if high > 6 * low else MaxNLocator(5, steps=[1, 2, 5, 10])
    odds = [one for one in locator.tick_values(low, high) if low <= one <= high]
    axes.set_xticks(np.log(odds), [f"{one:g}" for one in odds])


def _line(line: Line, row: CVResult, name: str) -> Picture:
    shown = np.random.default_rng(0).permutation(len(line.points))[:_MAX_POINTS]
    points, target = line.points[shown], row.study.target[row.study.final_rows[shown]]
    assert isinstance(target, NumericTarget)
    xs, ys = points.mean[:, 0], target.values
    across = np.zeros(len(xs)) if points.limits is None else points.limits[:, 0]
    is_bounded = np.isfinite(line.upper - line.lower).all()
    legend = {"corrected": _LINE, "95% band": _BAND | {"linewidth": 7}} if is_bounded else {}
    legend |= {"naive": _NAIVE_LINE} | limit_legend(across, target.limits)
    sheet, axes = single_panel("", legend, (3.8, 3.0))

    measured = np.flatnonzero((across == 0) & (target.limits == 0))
    barred = measured[:_MAX_BARS]
    up, aside = (np.hstack([e.minus, e.plus])[barred].T for e in (target.noise, points.noise))
    axes.errorbar(xs[barred], ys[barred], up, aside, "none", color=GREY, alpha=0.4, linewidth=0.6)
    plot_points(axes, xs, ys, "#333333", across, target.limits)
    axes.set_ylim(axes.get_ylim())  # A steep line or a wide band must not flatten the points.
    axes.plot(line.x, line.naive, **_NAIVE_LINE)
    if is_bounded:
        axes.fill_between(line.x, line.lower, line.upper, linewidth=0, zorder=2.5, **_BAND)
        axes.plot(line.x, line.estimate, zorder=3, **_LINE)
    labels = (shortened(printable(label), 36) for label in (line.feature, row.study.target_name))
    axes.set(**dict(zip(["xlabel", "ylabel"], labels, strict=True)))
    axes.grid(False)
    axes.tick_params(length=3, color=GREY)

    found = f"the line of {name} with its 95% band" if is_bounded else "the naive line alone"
    caption = f"The measurements with their error bars, and {found}."
    caption += limit_caption(across, target.limits)
    if len(shown) < len(line.points):
        caption += (
            f" The dots are {len(shown):,} of {len(line.points):,} examples, drawn at random."
        )
    caption += f" Only {_MAX_BARS} have their error bars drawn." * (len(measured) > _MAX_BARS)
    return sheet.picture("line", caption)
