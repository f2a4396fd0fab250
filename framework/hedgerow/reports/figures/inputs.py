"""How held-out predictions depend on the input: on each feature, and on its noise."""

from collections.abc import Iterator

import numpy as np

from hedgerow.experiment.importance import Importance
from hedgerow.reports.figures.focus import Series, legend_of
from hedgerow.reports.figures.selection import error_bar
from hedgerow.reports.figures.sheet import (
    GREY,
    Picture,
    name_lines,
    room_for,
    shortened,
    single_panel,
)
from hedgerow.reports.names import printable
from hedgerow.reports.units import Unit

_MAX_FEATURES = 20


def draw(series: list[Series], importance: Importance | None) -> Iterator[Picture]:
    if series[0].held_out.fifths:
        yield _noise([one for one in series if one.held_out.fifths])
    if importance:
        yield _importance(series[0], importance)


def _noise(series: list[Series]) -> Picture:
    unit = Unit.of_loss(series[0].held_out.target)
    sheet, axes = single_panel("From the cleanest rows to the noisiest", legend_of(series))
    for one in reversed(series):
        held = one.held_out
        xs = [held.noise_percentiles[part].mean() for part in held.fifths]
        means, lows, highs = np.transpose([error_bar(held.loss(p), unit) for p in held.fifths])
        axes.plot(xs, means, marker="o", **one.style)
        axes.fill_between(xs, lows, highs, color=one.style["color"], alpha=0.12, linewidth=0)
    axes.set(xlabel="noise of the example, percentile", ylabel=unit.heading, xlim=(0, 100))
    axes.set_ylim(bottom=0)
    caption = f"Each model's {unit.quantity} by fifths of the noise. Bands are standard errors."
    if series[0].held_out.limits.any():
        caption += " A limit counts only as far as the prediction is on its wrong side."
    return sheet.picture("noise", caption)


def _importance(best: Series, importance: Importance) -> Picture:
    unit = Unit.of(best.held_out.study, importance.measure)
    shown = list(importance.features)[:_MAX_FEATURES]
    names = [shortened(printable(name), 24) for name in shown]
    estimates = [importance.features[name] for name in shown]
    means, ses = unit.scale * np.array([(e.mean, e.se) for e in estimates]).T
    size, left = (2.8, max(0.9, 0.2 * len(shown))), room_for(names)
    sheet, axes = single_panel(best.name, {}, size, left=left)
    ys = np.arange(len(shown))
    axes.hlines(ys, 0, means, color=best.style["color"], linewidth=9)
    axes.hlines(ys, means - ses, means + ses, color="black", linewidth=1)
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.set_xlabel(f"{shortened(unit.quantity, 20)} worsens by{', points' * unit.is_fraction}")
    name_lines(axes, names)
    caption = (
        f"Importance: how much worse {unit.quantity} gets when a feature is shuffled among held-out"
        " rows, together with its error bar. Lines are standard errors."
    )
    if len(shown) < len(importance.features):
        caption += f" Only the first {len(shown)} of {len(importance.features)} are shown."
    return sheet.picture("importance", caption)
