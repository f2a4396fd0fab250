"""Held-out predictions of classes: the confusion matrix, ranking curves and reliability."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from hedgerow.arrays import Floats, ratio
from hedgerow.experiment.held_out import CVPredictions
from hedgerow.reports.figures.focus import Series, legend_of
from hedgerow.reports.figures.sheet import CHAR, FLOOR, PALETTE, Picture, shortened, single_panel
from hedgerow.reports.names import printable
from hedgerow.reports.units import decimals

#: Past these many classes, the matrix has no counts in it; and only the commonest are drawn.
_COUNTED_CLASSES, _MAX_CLASSES = 12, 30
_CURVE_POINTS, _BINS, _LEAST_IN_BIN = 400, 10, 5
_SLANTED: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
_PERCENT: dict[str, Any] = {"xlim": (-2, 102), "ylim": (-2, 102)}


def draw(series: list[Series]) -> Iterator[Picture]:
    labels = [printable(str(one["class"])) for one in series[0].held_out.by_class()]
    yield _confusion(series[0], labels)
    yield from _ranking_curves(series, labels)
    with_probabilities = [one for one in series if one.held_out.probabilities is not None]
    yield from _reliability(with_probabilities, labels)


def _confusion(best: Series, labels: list[str]) -> Picture:
    shown, caveat = _commonest(best, _MAX_CLASSES)
    matrix = best.held_out.confusion
    counts = matrix[np.ix_(shown, shown)]
    shares = ratio(counts, matrix.sum(axis=1)[shown, None])
    names, count = [shortened(labels[k], 18) for k in shown], len(shown)
    side, widest = float(np.clip(0.42 * count, 2.6, 5.5)), CHAR * max(map(len, names)) + 0.1
    is_slanted = widest > side / count
    below = 0.55 + 0.7 * widest * is_slanted
    sheet, axes = single_panel(best.name, {}, (side, side), left=0.45 + widest, below=below)
    places = max(decimals(matrix.max()), 0) if (matrix % 1).any() else 0
    edges = np.arange(count + 1) - 0.5
    axes.pcolormesh(edges, edges, shares, cmap="Blues", vmin=0, vmax=1, edgecolors="white")
    for (true, given), share in np.ndenumerate(shares) if count <= _COUNTED_CLASSES else []:
        if counts[true, given]:
            text = f"{share:.0%}\n{counts[true, given]:,.{places}f}"
            colour, size = "white" if share > 0.55 else "black", 9 if count <= 5 else 7.5
            axes.text(given, true, text, ha="center", va="center", color=colour, size=size)
    axes.set_xticks(range(count), names, **(_SLANTED if is_slanted else {}))
    axes.set_yticks(range(count), names)
    axes.set(ylim=(count - 0.5, -0.5), xlabel="predicted class", ylabel="true class")
    axes.grid(False)
    axes.spines[:].set_visible(False)
    amount = "a count" if (best.held_out.target.weights == 1).all() else "a total weight"
    caption = f"How each true class was labelled, as a share of it and {amount} over all splits."
    return sheet.picture("confusion", caption + caveat)


def _ranking_curves(series: list[Series], labels: list[str]) -> Iterator[Picture]:
    """Of two classes, a curve for each model. Of more, one for each class, from the best model."""
    shown, caveat = _commonest(best := series[0], len(PALETTE))
    title, indices = f"{labels[1]} against {labels[0]}", [1] * len(series)
    if len(labels) > 2:
        title, indices = f"{best.name}: each class against the rest", shown
        colours = zip(shown, PALETTE, strict=False)
        series = [Series(labels[k], {"color": colour}, best.held_out) for k, colour in colours]
    found = {one: _rates(one.held_out, k) for one, k in zip(series, indices, strict=True)}
    if not (curves := {one: rates for one, rates in found.items() if rates is not None}):
        return
    caveat = f", with the held-out rows of all splits pooled.{caveat}"
    roc_sheet, roc = single_panel(title, legend_of(list(curves)) | {"chance": FLOOR})
    sheet, axes = single_panel(title, legend_of(list(curves)))
    roc.plot([0, 100], [0, 100], **FLOOR)
    for one, (recall, false_alarms, precision) in reversed(curves.items()):
        roc.plot([0, *false_alarms], [0, *recall], **one.style)
        axes.plot([0, *recall], [precision[0], *precision], drawstyle="steps-pre", **one.style)
    roc.set(xlabel="false positive rate, %", ylabel="true positive rate, %", **_PERCENT)
    axes.set(xlabel="recall, %", ylabel="precision, %", **_PERCENT)
    yield roc_sheet.picture("roc", f"ROC curves{caveat}")
    yield sheet.picture("precision-recall", f"Precision against recall{caveat}")


def _rates(held_out: CVPredictions, index: int) -> Floats | None:
    """A class's recall, false positive rate and precision in percent, along its ROC curve.

    None if nothing ranks the examples, or they are all on one side.
    """
    table = held_out.scores if held_out.probabilities is None else held_out.probabilities
    if table is None:
        return None
    evidence = table[:, index] - (table[:, 1 - index] if table.shape[1] == 2 else 0)
    order = np.argsort(-evidence)
    ends = np.flatnonzero(np.diff(evidence[order], append=-np.inf))  # The last of each tie.
    target = held_out.target[order]
    sides = target.values == index, target.values != index
    found, false = np.cumsum(target.weights * sides, axis=1)[:, ends]
    if not (found[-1] and false[-1]):
        return None
    rates = np.array([found / found[-1], false / false[-1], ratio(found, found + false, 1.0)])
    steps = np.searchsorted(rates[0] + rates[1], np.linspace(0, 2, 2 * _CURVE_POINTS))
    return 100 * rates[:, np.unique(steps)]


def _reliability(series: list[Series], labels: list[str]) -> Iterator[Picture]:
    points = {one: 100 * _calibration(one.held_out) for one in series}
    if not any(found.size for found in points.values()):
        return
    title = f"The probability of {labels[1] if len(labels) == 2 else 'the likeliest class'}"
    sheet, axes = single_panel(title, legend_of(series) | {"calibrated": FLOOR})
    axes.plot([0, 100], [0, 100], **FLOOR)
    for one in reversed(series):
        said, seen, se = points[one]
        axes.plot(said, seen, marker="o", markersize=3.5, **one.style)
        if one is series[0]:
            axes.vlines(said, seen - se, seen + se, color=one.style["color"], linewidth=1)
    axes.set(xlabel="predicted probability, %", ylabel="observed frequency, %", **_PERCENT)
    caption = (
        f"Reliability, in {_BINS} bins of equal width. Bins of fewer than {_LEAST_IN_BIN}"
        f" predictions are left out. Bars are the standard errors of {series[0].name}."
    )
    yield sheet.picture("reliability", caption)


def _calibration(held_out: CVPredictions) -> Floats:
    """Each bin's mean probability, how often it came true, and the standard error of that."""
    table = held_out.probabilities
    assert table is not None
    claimed = np.ones(len(table), dtype=np.intp) if table.shape[1] == 2 else table.argmax(axis=1)
    said, came_true = table[np.arange(len(table)), claimed], claimed == held_out.target.values
    bins = np.minimum(said * _BINS, _BINS - 1).astype(np.intp)
    points = []
    for full in np.flatnonzero(np.bincount(bins) >= _LEAST_IN_BIN):
        mean, seen = (held_out.mean(values, bins == full) for values in (said, came_true))
        points.append((mean.mean, seen.mean, seen.se))
    return np.reshape(points, (-1, 3)).T


def _commonest(best: Series, limit: int) -> tuple[list[int], str]:
    """The indices of the commonest classes, and a caveat if there are others."""
    sizes = best.held_out.confusion.sum(axis=1)
    caveat = f" Only the {limit} commonest classes are shown." * (len(sizes) > limit)
    return sorted(np.argsort(-sizes, kind="stable")[:limit].tolist()), caveat
