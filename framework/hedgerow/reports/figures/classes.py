"""Held-out predictions of classes: the confusion matrix, ranking curves and reliability."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from hedgerow.arrays import Bools, Floats, ratio
from hedgerow.experiment.held_out import Confusion, HeldOut
from hedgerow.reports.figures.focus import Focus, legend_of
from hedgerow.reports.figures.sheet import (
    CHAR,
    FLOOR,
    PALETTE,
    Picture,
    shortened,
    single_panel,
)
from hedgerow.reports.names import printable

#: Past these many classes, the matrix has no counts in it; and only the commonest are drawn.
_COUNTED_CLASSES, _MAX_CLASSES = 12, 30
_CURVE_POINTS, _BINS, _LEAST_IN_BIN = 400, 10, 5
_SLANTED: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
_PERCENT: dict[str, Any] = {"xlim": (-2, 102), "ylim": (-2, 102)}


@dataclass(frozen=True, eq=False)
class _Curve:
    """One class against the rest, at each threshold from the highest down, in percent."""

    name: str
    style: dict[str, Any]
    recall: Floats
    false_alarms: Floats
    precision: Floats


def draw(focus: Focus) -> Iterator[Picture]:
    if not (confusion := focus.best.held_out.confusion):
        return
    labels = [printable(str(label)) for label in confusion.classes]
    yield _confusion(focus, confusion, labels)
    yield from _ranking_curves(focus, confusion, labels)
    yield from _reliability(focus, labels)


def _confusion(focus: Focus, confusion: Confusion, labels: list[str]) -> Picture:
    shown = _commonest(confusion, _MAX_CLASSES)
    counts = confusion.matrix[np.ix_(shown, shown)]
    shares = ratio(counts.astype(float), confusion.matrix.sum(axis=1, dtype=float)[shown, None])
    names, count = [shortened(labels[k], 18) for k in shown], len(shown)
    side, widest = float(np.clip(0.42 * count, 2.6, 5.5)), CHAR * max(map(len, names)) + 0.1
    is_slanted = widest > side / count
    below = 0.55 + 0.7 * widest * is_slanted
    sheet, axes = single_panel(focus.best.name, {}, (side, side), left=0.45 + widest, below=below)
    edges = np.arange(count + 1) - 0.5
    axes.pcolormesh(edges, edges, shares, cmap="Blues", vmin=0, vmax=1, edgecolors="white")
    for (true, given), share in np.ndenumerate(shares) if count <= _COUNTED_CLASSES else []:
        if counts[true, given]:
            text = f"{share:.0%}\n{counts[true, given]:,}"
            colour, size = "white" if share > 0.55 else "black", 9 if count <= 5 else 7.5
            axes.text(given, true, text, ha="center", va="center", color=colour, size=size)
    axes.set_xticks(range(count), names, **(_SLANTED if is_slanted else {}))
    axes.set_yticks(range(count), names)
    axes.set(ylim=(count - 0.5, -0.5), xlabel="predicted class", ylabel="true class")
    axes.grid(False)
    axes.spines[:].set_visible(False)
    caption = "How each true class was labelled, as a share of it and a count over all splits."
    return sheet.picture("confusion", caption + _only(shown, labels) + focus.where)


def _ranking_curves(focus: Focus, confusion: Confusion, labels: list[str]) -> Iterator[Picture]:
    """Of two classes, a curve for each model. Of more, one for each class, from the best model."""
    shown = _commonest(confusion, len(PALETTE))
    if len(labels) == 2:
        title = f"{labels[1]} against {labels[0]}"
        found = [_curve(one.name, one.style, one.held_out, 1) for one in focus.series]
    else:
        title, held_out = f"{focus.best.name}: each class against the rest", focus.best.held_out
        styles = ({"color": colour} for colour in itertools.cycle(PALETTE))
        found = [_curve(labels[k], next(styles), held_out, k) for k in shown]
    if not (curves := [curve for curve in found if curve]):
        return
    legend = {curve.name: curve.style for curve in curves}
    caveat = f", with the held-out rows of all splits pooled.{_only(shown, labels)}{focus.where}"

    sheet, axes = single_panel(title, legend | {"chance": FLOOR})
    axes.plot([0, 100], [0, 100], **FLOOR)
    for curve in reversed(curves):
        axes.plot([0, *curve.false_alarms], [0, *curve.recall], **curve.style)
    axes.set(xlabel="false positive rate, %", ylabel="true positive rate, %", **_PERCENT)
    yield sheet.picture("roc", f"ROC curves{caveat}")

    sheet, axes = single_panel(title, legend)
    for curve in reversed(curves):
        precision = [curve.precision[0], *curve.precision]
        axes.plot([0, *curve.recall], precision, drawstyle="steps-pre", **curve.style)
    axes.set(xlabel="recall, %", ylabel="precision, %", **_PERCENT)
    yield sheet.picture("precision-recall", f"Precision against recall{caveat}")


def _curve(name: str, style: dict[str, Any], held_out: HeldOut, index: int) -> _Curve | None:
    """None if nothing ranks the examples, or they are all on one side."""
    evidence, is_class = held_out.evidence(index), held_out.target.values == index
    if evidence is None or is_class.all() or not is_class.any():
        return None
    return _Curve(name, style, *(100 * rates for rates in threshold_rates(evidence, is_class)))


def threshold_rates(evidence: Floats, is_class: Bools) -> tuple[Floats, Floats, Floats]:
    """Recall, false positive rate and precision, at thresholds spread along the ROC curve."""
    order = np.argsort(-evidence)
    ends = np.flatnonzero(np.diff(evidence[order], append=-np.inf))  # The last of each tie.
    found = np.cumsum(is_class[order])[ends]
    recall, false_alarms = found / found[-1], (ends + 1 - found) / np.count_nonzero(~is_class)
    steps = np.searchsorted(recall + false_alarms, np.linspace(0, 2, 2 * _CURVE_POINTS))
    kept = np.unique(steps)
    return recall[kept], false_alarms[kept], (found / (ends + 1))[kept]


def _reliability(focus: Focus, labels: list[str]) -> Iterator[Picture]:
    if not (series := [one for one in focus.series if one.held_out.probabilities is not None]):
        return
    title = f"The probability of {labels[1] if len(labels) == 2 else 'the likeliest class'}"
    sheet, axes = single_panel(title, legend_of(series) | {"calibrated": FLOOR})
    axes.plot([0, 100], [0, 100], **FLOOR)
    for one in reversed(series):
        said, seen, se = 100 * _calibration(one.held_out)
        axes.plot(said, seen, marker="o", markersize=3.5, **one.style)
        if one is series[0]:
            axes.vlines(said, seen - se, seen + se, color=one.style["color"], linewidth=1)
    axes.set(xlabel="predicted probability, %", ylabel="observed frequency, %", **_PERCENT)
    caption = (
        f"Reliability, in {_BINS} bins of equal width. Bins of fewer than {_LEAST_IN_BIN}"
        f" predictions are left out. Bars are the standard errors of {series[0].name}."
    )
    yield sheet.picture("reliability", caption + focus.where)


def _calibration(held_out: HeldOut) -> Floats:
    """Each bin's mean probability, how often it came true, and the standard error of that."""
    table = held_out.probabilities
    assert table is not None
    claimed = np.ones(len(table), dtype=np.intp) if table.shape[1] == 2 else table.argmax(axis=1)
    said = table[np.arange(len(table)), claimed]
    bins = np.minimum(said * _BINS, _BINS - 1).astype(np.intp)
    sizes = np.bincount(bins)
    full = sizes >= _LEAST_IN_BIN
    came_true = claimed == held_out.target.values
    mean, seen = (np.bincount(bins, values)[full] / sizes[full] for values in (said, came_true))
    distinct = sizes[full] * len(np.unique(held_out.rows)) / len(table)
    return np.array([mean, seen, np.sqrt(seen * (1 - seen) / distinct)])


def _commonest(confusion: Confusion, limit: int) -> list[int]:
    return sorted(np.argsort(-confusion.counts, kind="stable")[:limit].tolist())


def _only(shown: list[int], labels: list[str]) -> str:
    return f" Only the {len(shown)} commonest classes are shown." * (len(shown) < len(labels))
