"""Held-out predictions of a number: against the truth and the noise, and their distributions."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from hedgerow.arrays import Ints
from hedgerow.experiment.held_out import COVERAGES, CVPredictions
from hedgerow.reports.figures.focus import Series, legend_of
from hedgerow.reports.figures.marks import limit_caption, limit_legend, plot_points
from hedgerow.reports.figures.sheet import FLOOR, GREY, Picture, shortened, single_panel
from hedgerow.reports.names import printable

_MAX_POINTS, _MAX_BARS, _PIT_BINS = 2000, 60, 10
_BANDS: dict[float, dict[str, Any]] = {
    level: {"color": "black", "linewidth": 1.2, "linestyle": dashes}
    for level, dashes in [(0.05, "--"), (0.5, "-"), (0.95, "--")]
}
_NOISIEST: dict[str, Any] = {"marker": "s", "markerfacecolor": "white", "linestyle": "-."}
_DOTTED: dict[str, Any] = {"marker": "o"}
_LIMITS_SPREAD = " A limit counts by the model's own chances beyond it."


def draw(series: list[Series]) -> Iterator[Picture]:
    yield _predicted(series[0])
    if series[0].held_out.fifths:
        yield _residuals(series[0])
    if with_intervals := [one for one in series if one.held_out.intervals is not None]:
        yield _coverage(with_intervals)
        yield _pit(with_intervals[0])


def _predicted(best: Series) -> Picture:
    held, colour = best.held_out, best.style["color"]
    bar = {"color": colour, "alpha": 0.35, "linewidth": 0.8}
    legend = {"perfect": FLOOR} | ({} if held.intervals is None else {"90% interval": bar})
    sheet, axes = single_panel(best.name, legend | limit_legend(held.limits), (3.1, 3.1))
    shown, caveat = _sample(held)
    truth, predicted = held.target.values[shown], held.predicted[shown]
    plot_points(axes, truth, predicted, colour, across=held.limits[shown])
    if held.intervals is not None:
        barred = shown[held.limits[shown] == 0][:_MAX_BARS]
        axes.vlines(held.target.values[barred], *held.interval[barred].T, **bar)
        caveat += f" Only {len(barred)} intervals are drawn." * (len(barred) < len(shown))
    ends = [min(truth.min(), predicted.min()), max(truth.max(), predicted.max())]
    axes.plot(ends, ends, **FLOOR)
    axes.set(xlabel=f"measured {_name(held)}", ylabel=f"predicted {_name(held)}")
    return sheet.picture("predicted", f"Held-out predictions against the measurements.{caveat}")


def _residuals(best: Series) -> Picture:
    """A limit's residual is only a bound, so with limits there are no quantiles to draw."""
    held, (shown, caveat) = best.held_out, _sample(best.held_out)
    bands = {"median": _BANDS[0.5], "central 90%": _BANDS[0.05]}
    sheet, axes = single_panel(best.name, limit_legend(held.limits) or bands)
    residuals, noise = held.predicted - held.target.values, held.noise_percentiles
    axes.axhline(0, color=GREY, linewidth=0.8)
    plot_points(axes, noise[shown], residuals[shown], best.style["color"], up=-held.limits[shown])
    for level, style in [] if held.limits.any() else _BANDS.items():
        quantiles = [np.quantile(residuals[part], level) for part in held.fifths]
        axes.plot([noise[part].mean() for part in held.fifths], quantiles, **style)
    up = f"predicted minus measured {_name(held)}"
    axes.set(xlabel="noise of the example, percentile", ylabel=up, xlim=(0, 100))
    return sheet.picture("residuals", f"Residuals against how noisy the example is.{caveat}")


def _coverage(series: list[Series]) -> Picture:
    first, fifths = series[0], series[0].held_out.fifths
    curves: dict[Series, Any] = dict.fromkeys(series, slice(None))
    if fifths:
        name = f"{first.name}, noisiest rows"
        curves[Series(name, first.style | _NOISIEST, first.held_out)] = fifths[-1]
    sheet, axes = single_panel("Central intervals", legend_of(list(curves)) | {"ideal": FLOOR})
    axes.plot([0, 100], [0, 100], **FLOOR)
    axes.plot([0, 90, 90], [90, 90, 0], color=GREY, linewidth=0.8)
    axes.text(2, 91, "90%", color=GREY, va="bottom")
    for one, among in reversed(curves.items()):
        covered = [100 * one.held_out.coverage(level, among).mean for level in COVERAGES]
        axes.plot(100 * np.array(COVERAGES), covered, **_DOTTED | one.style)
    axes.set(xlabel="stated probability, %", ylabel="targets covered, %")
    axes.set(xlim=(0, 102), ylim=(0, 102))
    caption = "How often an interval held the target as it was measured, with any error of its own."
    return sheet.picture("coverage", caption + _LIMITS_SPREAD * bool(first.held_out.limits.any()))


def _pit(best: Series) -> Picture:
    held, edges = best.held_out, np.linspace(0, 1, _PIT_BINS + 1)
    shares = np.diff(held.pit_below(edges[1:]), prepend=0)
    even = 100 / _PIT_BINS
    chance = 2 * np.sqrt(even * (100 - even) / len(np.unique(held.rows)))
    band: dict[str, Any] = {"color": GREY, "alpha": 0.2}
    sheet, axes = single_panel(best.name, {"ideal": FLOOR, "within chance": band | {"lw": 7}})
    heights = [100 * held.mean(share).mean for share in shares.T]
    axes.stairs(heights, edges, fill=True, color=best.style["color"], alpha=0.6)
    axes.axhspan(max(even - chance, 0), even + chance, linewidth=0, **band)
    axes.axhline(even, **FLOOR)
    axes.set(xlabel=f"predicted chance of a lower {_name(held)}", ylabel="targets, %", xlim=(0, 1))
    caption = (
        "The PIT histogram: where each target fell in its predicted distribution. It is flat if"
        " the distributions are right, U-shaped if they are too narrow, and tilted if biased."
    )
    return sheet.picture("pit", caption + _LIMITS_SPREAD * bool(held.limits.any()))


def _name(held_out: CVPredictions) -> str:
    return shortened(printable(held_out.study.target_name), 20)


def _sample(held_out: CVPredictions) -> tuple[Ints, str]:
    """The first prediction of each example, or of some, in random order; and a caveat."""
    first = np.random.default_rng(0).permutation(np.unique(held_out.rows, return_index=True)[1])
    caveat = f" The dots are {_MAX_POINTS:,} of {len(first):,} examples, drawn at random."
    return first[:_MAX_POINTS], limit_caption(held_out.limits) + caveat * (len(first) > _MAX_POINTS)
