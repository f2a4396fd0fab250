"""How held-out predictions depend on the input: on each feature, and on its noise."""

from collections.abc import Iterator

import numpy as np

from hedgerow.experiment.importance import Importance
from hedgerow.reports.figures.focus import Focus, legend_of
from hedgerow.reports.figures.selection import error_bar
from hedgerow.reports.figures.sheet import CHAR, GREY, Picture, shortened, single_panel
from hedgerow.reports.names import printable
from hedgerow.reports.noise import NoiseLevels
from hedgerow.reports.units import Unit

_MAX_FEATURES = 20


def draw(focus: Focus) -> Iterator[Picture]:
    yield from _noise(focus)
    if focus.importance:
        yield _importance(focus, focus.importance)


def _noise(focus: Focus) -> Iterator[Picture]:
    found = {one: NoiseLevels.of(focus.study, one.held_out) for one in focus.series}
    if not (shown := {one: levels for one, levels in found.items() if levels}):
        return
    unit = Unit.of_loss(focus.study.target)
    sheet, axes = single_panel("From the cleanest rows to the noisiest", legend_of(list(shown)))
    for one, levels in reversed(shown.items()):
        parts = [levels.parts == part for part in np.unique(levels.parts)]
        xs = [levels.percentiles[part].mean() for part in parts]
        means, lows, highs = np.transpose([error_bar(levels.loss(part), unit) for part in parts])
        axes.plot(xs, means, marker="o", **one.style)
        axes.fill_between(xs, lows, highs, color=one.style["color"], alpha=0.12, linewidth=0)
    axes.set(xlabel="noise of the example, percentile", ylabel=unit.heading, xlim=(0, 100))
    axes.set_ylim(bottom=0)
    caption = f"Each model's {unit.quantity} by fifths of the noise. Bands are standard errors."
    yield sheet.picture("noise", caption + focus.where)


def _importance(focus: Focus, importance: Importance) -> Picture:
    unit, shown = (
        Unit.of(focus.study, importance.measure),
        list(importance.features)[:_MAX_FEATURES],
    )
    names = [shortened(printable(name), 24) for name in shown]
    estimates = [importance.features[name] for name in shown]
    means, ses = unit.scale * np.array([(e.mean, e.se) for e in estimates]).T
    size, left = (2.8, max(0.9, 0.2 * len(shown))), 0.3 + CHAR * max(map(len, names))
    sheet, axes = single_panel(focus.best.name, {}, size, left=left)
    ys = np.arange(len(shown))
    axes.hlines(ys, 0, means, color=focus.best.style["color"], linewidth=9)
    axes.hlines(ys, means - ses, means + ses, color="black", linewidth=1)
    axes.axvline(0, color=GREY, linewidth=0.8)
    for y, name in enumerate(names):
        axes.text(-0.03, y, name, transform=axes.get_yaxis_transform(), ha="right", va="center")
    worse = f"{shortened(unit.quantity, 20)} worsens by{', points' * unit.is_fraction}"
    axes.set(ylim=(len(shown) - 0.5, -0.5), yticks=[], xlabel=worse)
    axes.spines.left.set_visible(False)
    caption = (
        f"Importance: how much worse {unit.quantity} gets when a feature is shuffled among held-out"
        " rows, together with its error bar. Lines are standard errors."
    )
    if len(shown) < len(importance.features):
        caption += f" Only the first {len(shown)} of {len(importance.features)} are shown."
    return sheet.picture("importance", caption + focus.where)
