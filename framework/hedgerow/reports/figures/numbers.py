"""Held-out predictions of a number: against the truth, against the noise, and their coverage."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from hedgerow.arrays import Bools, Floats, Ints
from hedgerow.experiment.held_out import COVERAGES, CVPredictions
from hedgerow.reports.figures.focus import Series, legend_of
from hedgerow.reports.figures.sheet import FLOOR, GREY, Picture, single_panel

_MAX_POINTS = 2000
_BAND: dict[str, Any] = {"color": "black", "linewidth": 1.2}
_NOISIEST: dict[str, Any] = {"marker": "s", "markerfacecolor": "white", "linestyle": "-."}


def draw(series: list[Series]) -> Iterator[Picture]:
    yield _predicted(series[0])
    if series[0].held_out.fifths:
        yield _residuals(series[0])
    if with_intervals := [one for one in series if one.held_out.intervals is not None]:
        yield _coverage(with_intervals)


def _predicted(best: Series) -> Picture:
    held_out = best.held_out
    sheet, axes = single_panel(best.name, {"perfect": FLOOR}, (3.1, 3.1))
    shown, caveat = _sample(held_out)
    truth, predicted = held_out.target.values[shown], held_out.predicted[shown]
    axes.plot(truth, predicted, **_dots(best, len(shown)))
    ends = [min(truth.min(), predicted.min()), max(truth.max(), predicted.max())]
    axes.plot(ends, ends, **FLOOR)
    axes.set(xlabel="true value", ylabel="predicted value")
    caption = "Held-out predictions against the truth."
    return sheet.picture("predicted", caption + caveat)


def _residuals(best: Series) -> Picture:
    held_out, outer = best.held_out, _BAND | {"linestyle": "--"}
    sheet, axes = single_panel(best.name, {"median": _BAND, "central 90%": outer})
    residuals, (shown, caveat) = held_out.predicted - held_out.target.values, _sample(held_out)
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.plot(held_out.noise_percentiles[shown], residuals[shown], **_dots(best, len(shown)))
    parts = held_out.fifths
    xs = [held_out.noise_percentiles[part].mean() for part in parts]
    bands = np.transpose([np.quantile(residuals[part], [0.05, 0.5, 0.95]) for part in parts])
    for band, style in zip(bands, [outer, _BAND, outer], strict=True):
        axes.plot(xs, band, **style)
    axes.set(
        xlabel="noise of the example, percentile", ylabel="predicted minus true", xlim=(0, 100)
    )
    caption = "Residuals against how noisy the example is."
    return sheet.picture("residuals", caption + caveat)


def _coverage(series: list[Series]) -> Picture:
    first, nominal = series[0], 100 * np.array(COVERAGES)
    fifths, noisiest = first.held_out.fifths, first.style | _NOISIEST
    extra = {f"{first.name}, noisiest rows": noisiest} if fifths else {}
    sheet, axes = single_panel("Central intervals", legend_of(series) | extra | {"ideal": FLOOR})
    axes.plot([0, 100], [0, 100], **FLOOR)
    for one in reversed(series):
        axes.plot(nominal, _covered(one.held_out, one.held_out.rows >= 0), marker="o", **one.style)
    if fifths:
        axes.plot(nominal, _covered(first.held_out, fifths[-1]), **noisiest)
    axes.set(xlabel="stated probability, %", ylabel="targets covered, %")
    caption = "How often an interval held the target as it was measured, with any error of its own."
    return sheet.picture("coverage", caption)


def _covered(held_out: CVPredictions, among: Bools) -> Floats:
    """The weighted percentage of the targets that each of the central intervals holds."""
    assert held_out.intervals is not None
    (lower, upper), truth = held_out.intervals.T, held_out.target.values
    holds = (lower <= truth) & (truth <= upper)
    return np.array([100 * held_out.mean(one, among).mean for one in holds])


def _sample(held_out: CVPredictions) -> tuple[Ints, str]:
    """The first prediction of each example, or of some at random; and a caveat."""
    first = np.unique(held_out.rows, return_index=True)[1]
    if len(first) <= _MAX_POINTS:
        return first, ""
    drawn = np.random.default_rng(0).choice(first, _MAX_POINTS, replace=False)
    return drawn, f" The dots are {_MAX_POINTS:,} of {len(first):,} examples, drawn at random."


def _dots(best: Series, count: int) -> dict[str, Any]:
    size, alpha = (2.5, 0.4) if count > 300 else (4, 0.7)
    marks = {"marker": "o", "markersize": size, "markeredgewidth": 0, "alpha": alpha}
    return best.style | marks | {"linestyle": ""}
