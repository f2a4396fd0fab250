"""Held-out predictions of a number: against the truth, against the noise, and their coverage."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from hedgerow.arrays import Floats, Ints
from hedgerow.experiment.held_out import COVERAGES, HeldOut
from hedgerow.reports.figures.focus import Focus, legend_of
from hedgerow.reports.figures.sheet import FLOOR, GREY, Picture, single_panel
from hedgerow.reports.noise import NoiseLevels

_MAX_POINTS = 2000
_BAND: dict[str, Any] = {"color": "black", "linewidth": 1.2}
_NOISIEST: dict[str, Any] = {"marker": "s", "markerfacecolor": "white", "linestyle": "-."}


def draw(focus: Focus) -> Iterator[Picture]:
    if focus.best.held_out.confusion:
        return
    levels = NoiseLevels.of(focus.study, focus.best.held_out)
    yield _predicted(focus)
    if levels:
        yield _residuals(focus, levels)
    yield from _coverage(focus)


def _predicted(focus: Focus) -> Picture:
    held_out = focus.best.held_out
    sheet, axes = single_panel(focus.best.name, {"perfect": FLOOR}, (3.1, 3.1))
    shown, caveat = _sample(held_out)
    truth, predicted = held_out.target.values[shown], held_out.predicted[shown]
    axes.plot(truth, predicted, **_dots(focus, len(shown)))
    ends = [min(truth.min(), predicted.min()), max(truth.max(), predicted.max())]
    axes.plot(ends, ends, **FLOOR)
    axes.set(xlabel="true value", ylabel="predicted value")
    caption = "Held-out predictions against the truth."
    return sheet.picture("predicted", caption + caveat + focus.where)


def _residuals(focus: Focus, levels: NoiseLevels) -> Picture:
    held_out, outer = focus.best.held_out, _BAND | {"linestyle": "--"}
    sheet, axes = single_panel(focus.best.name, {"median": _BAND, "central 90%": outer})
    residuals, (shown, caveat) = held_out.predicted - held_out.target.values, _sample(held_out)
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.plot(levels.percentiles[shown], residuals[shown], **_dots(focus, len(shown)))
    parts = [levels.parts == part for part in np.unique(levels.parts)]
    xs = [levels.percentiles[part].mean() for part in parts]
    bands = np.transpose([np.quantile(residuals[part], [0.05, 0.5, 0.95]) for part in parts])
    for band, style in zip(bands, [outer, _BAND, outer], strict=True):
        axes.plot(xs, band, **style)
    axes.set(
        xlabel="noise of the example, percentile", ylabel="predicted minus true", xlim=(0, 100)
    )
    caption = "Residuals against how noisy the example is."
    return sheet.picture("residuals", caption + caveat + focus.where)


def _coverage(focus: Focus) -> Iterator[Picture]:
    if not (series := [one for one in focus.series if one.held_out.intervals is not None]):
        return
    first, nominal = series[0], 100 * np.array(COVERAGES)
    levels, noisiest = NoiseLevels.of(focus.study, first.held_out), first.style | _NOISIEST
    extra = {f"{first.name}, noisiest rows": noisiest} if levels else {}
    sheet, axes = single_panel("Central intervals", legend_of(series) | extra | {"ideal": FLOOR})
    axes.plot([0, 100], [0, 100], **FLOOR)
    for one in reversed(series):
        axes.plot(nominal, _covered(one.held_out).mean(axis=0), marker="o", **one.style)
    if levels:
        axes.plot(nominal, _covered(first.held_out)[levels.noisiest].mean(axis=0), **noisiest)
    axes.set(xlabel="stated probability, %", ylabel="targets covered, %")
    caption = "How often an interval held the target as it was measured, with any error of its own."
    yield sheet.picture("coverage", caption + focus.where)


def _covered(held_out: HeldOut) -> Floats:
    """100 where an interval holds the target, and else 0: (N, len(COVERAGES))."""
    assert held_out.intervals is not None
    (lower, upper), truth = held_out.intervals.T, held_out.target.values
    return np.where((lower <= truth) & (truth <= upper), 100.0, 0.0).T


def _sample(held_out: HeldOut) -> tuple[Ints, str]:
    """The first prediction of each example, or of some at random; and a caveat."""
    first = np.unique(held_out.rows, return_index=True)[1]
    if len(first) <= _MAX_POINTS:
        return first, ""
    drawn = np.random.default_rng(0).choice(first, _MAX_POINTS, replace=False)
    return drawn, f" The dots are {_MAX_POINTS:,} of {len(first):,} examples, drawn at random."


def _dots(focus: Focus, count: int) -> dict[str, Any]:
    size, alpha = (2.5, 0.4) if count > 300 else (4, 0.7)
    marks = {"marker": "o", "markersize": size, "markeredgewidth": 0, "alpha": alpha}
    return focus.best.style | marks | {"linestyle": ""}
