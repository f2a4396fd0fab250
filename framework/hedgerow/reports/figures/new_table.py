"""A new table: its features over the training table's, and its estimates with their intervals."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from hedgerow.arrays import Floats
from hedgerow.data.target import ClassTarget, NumericTarget, Target
from hedgerow.predicting.apply import Application
from hedgerow.reports.comparison import Comparison
from hedgerow.reports.figures.sheet import (
    GREY,
    PALETTE,
    Legend,
    Picture,
    Sheet,
    name_lines,
    room_for,
    shortened,
    single_panel,
)
from hedgerow.reports.names import printable
from hedgerow.reports.units import NumberFormat
from hedgerow.shift.comparison import TableComparison

_MAX_PANELS, _MAX_LINES, _TICKS = 6, 24, 4
_NEW: dict[str, Any] = {"color": PALETTE[0]}
_TRAINING: dict[str, Any] = {"color": GREY, "alpha": 0.35}
_BOUNDED: dict[str, Any] = _NEW | {"marker": "o"}
_DOT: dict[str, Any] = _BOUNDED | {"linestyle": ""}
_UNBOUNDED: dict[str, Any] = _DOT | {"markerfacecolor": "white"}
_USUAL: dict[str, Any] = {"color": PALETTE[1], "marker": "|", "markersize": 11, "linestyle": ""}


def draw(comparison: Comparison) -> Iterator[Picture]:
    if not ((applied := comparison.new_table) and applied.row and (found := applied.found)):
        return
    study = applied.row.study
    target, name = study.target[study.final_rows], printable(study.target_name)
    yield from _features(found.comparison)
    whole = found.estimates[: -1 if found.labelled else None]  # Without the model's error.
    if isinstance(target, ClassTarget):
        yield _shares(found, whole, target)
    elif found.config.bins:
        yield _histogram(found, _figures(whole[1:]), target, name)
    if found.by_group is not None or isinstance(target, NumericTarget):
        yield _groups(found, whole, target, name)


def _features(compared: TableComparison) -> Iterator[Picture]:
    """The bins are drawn equally wide, so that the first and the last can be open."""
    wanted = [
        (feature, errors)
        for feature, moved in compared.features["errors_moved"].items()
        for errors in [False, True][: 1 + moved]
    ]
    found = {pair: compared.histogram(*pair) for pair in wanted[:_MAX_PANELS]}
    if not (found := {pair: bins for pair, bins in found.items() if len(bins)}):
        return
    legend = {"training table": _TRAINING | {"linewidth": 7}, "new table": _NEW}
    sheet = Sheet(len(found), min(len(found), 2), (2.6, 1.4), legend, left=0.6, gap=0.6, above=0.1)
    for axes, ((feature, errors), bins) in zip(sheet.panels, found.items(), strict=True):
        axes.stairs(100 * bins["training"], fill=True, **_TRAINING)
        axes.stairs(100 * bins["table"], linewidth=1.5, **_NEW)
        ticks = _ticks(np.r_[bins["lower"], bins["upper"].iloc[-1]])
        axes.set_xticks(list(ticks), list(ticks.values()))
        label = "error bar of " * errors + shortened(printable(feature), 24)
        axes.set(xlabel=label, ylabel="rows, %")
    caption = (
        "The two tables' distributions, for the features that moved most. The scale is stretched"
        " near the training median."
    )
    yield sheet.picture("new-table-features", caption)


def _ticks(edges: Floats) -> dict[float, str]:
    """A few edges' labels, by their place. An open bin is labelled at its middle."""
    last, ticks = len(edges) - 1, dict[float, str]()
    for index in np.unique(np.linspace(1, last - 1, _TICKS).round().astype(int)).tolist():
        if index == 1 and np.isinf(edges[0]):
            ticks[0.5] = f"<{_edge(edges, index)}"
        elif index == last - 1 and np.isinf(edges[-1]):
            ticks[last - 0.5] = f">{_edge(edges, index)}"
        elif np.isfinite(edges[index]):
            ticks[index] = _edge(edges, index)
    return ticks


def _edge(edges: Floats, index: int) -> str:
    """With just the digits that tell it from its neighbours."""
    gaps = np.diff(edges[max(index - 1, 0) : index + 2])
    step = 10 * gaps[np.isfinite(gaps)].min(initial=abs(edges[index]))
    return NumberFormat.of(edges[index], edges[index] - step, edges[index] + step)(edges[index])


def _shares(found: Application, whole: Any, target: ClassTarget) -> Picture:
    shown = np.sort(np.argsort(-whole["estimate"].to_numpy(), kind="stable")[:_MAX_LINES])
    labels = [shortened(printable(str(label)), 24) for label in whole["quantity"].iloc[shown]]
    figures, size = 100 * _figures(whole)[:, shown], (3.2, max(0.8, 0.3 * len(shown)))
    sheet, axes = single_panel("", _legend(found, figures), size, left=room_for(labels))
    _plot(axes, figures, 100 * _training_means(target)[shown], labels)
    axes.set_xlabel("share of the rows, %")
    axes.set_xlim(left=0)
    caveat = f" Only the {len(shown)} commonest are shown." * (len(shown) < len(whole))
    return sheet.picture("new-table-shares", f"Each class's share of the new table.{caveat}")


def _histogram(found: Application, figures: Floats, target: Target, name: str) -> Picture:
    edges, (shares, lower, upper) = np.array(found.config.bins), 100 * figures
    labels = [f"{edge:g}" for edge in edges]
    legend = _legend(found, figures, has_training=False)
    is_known = not (isinstance(target, NumericTarget) and target.limits.any())
    legend |= {"training table": _TRAINING | {"linewidth": 7}} if is_known else {}
    sheet, axes = single_panel("", legend, (3.8, 2.4))
    if is_known:
        counts = np.histogram(target.values, edges, weights=target.weights)[0]
        axes.stairs(100 * counts / target.weights.sum(), fill=True, **_TRAINING)
    middles = np.arange(len(shares)) + 0.5
    axes.stairs(shares, linewidth=1, **_NEW)
    axes.vlines(middles, lower, upper, **_NEW)
    axes.plot(middles, shares, **(_UNBOUNDED if np.isnan(lower).all() else _DOT))
    every = -(-len(edges) // 8)
    axes.set_xticks(range(0, len(edges), every), labels[::every])
    axes.set(xlabel=shortened(name, 36), ylabel="share of the rows, %")
    return sheet.picture("new-table-histogram", f"The distribution of {name} in the new table.")


def _groups(found: Application, whole: Any, target: Target, name: str) -> Picture:
    """A panel for the mean, or for each of the commonest classes; and a line for each group."""
    is_number, labels, parts = isinstance(target, NumericTarget), ["whole table"], [found.estimates]
    groups = [] if found.by_group is None else found.by_group.iloc[:: len(found.estimates), 0]
    if len(groups):
        labels += [shortened(printable(str(key)), 20) or "(blank)" for key in groups[:_MAX_LINES]]
        parts.append(found.by_group)
    figures = np.hstack(list(map(_figures, parts))).reshape(3, -1, len(found.estimates))
    commonest = np.argsort(-whole["estimate"].to_numpy(), kind="stable")[:4]
    shown, scale = ([0], 1) if is_number else (np.sort(commonest).tolist(), 100)
    figures, usual = scale * figures[:, : len(labels)], scale * _training_means(target)
    legend = _legend(found, figures[..., shown], has_training=not np.isnan(usual).all())
    size = 3.2 if is_number else 2.2, max(0.5, 0.27 * len(labels))
    sheet = Sheet(
        len(shown), min(len(shown), 2), size, legend, left=room_for(labels), gap=0.35, above=0.1
    )
    for place, (axes, k) in enumerate(zip(sheet.panels, shown, strict=True)):
        _plot(axes, figures[..., k], usual[k : k + 1], [""] * len(labels) if place % 2 else labels)
        quantity = shortened(printable(str(whole["quantity"].iloc[k])), 18)
        axes.set_xlabel(f"mean {shortened(name, 30)}" if is_number else f"share of {quantity}, %")
    caption = f"The mean of {name}" if is_number else "The commonest classes' shares"
    caption += f", by {printable(str(found.config.by))}." if len(groups) else " in the new table."
    caption += f" Only {_MAX_LINES} of {len(groups)} groups are shown." * (len(groups) > _MAX_LINES)
    return sheet.picture("new-table-mean" if is_number else "new-table-groups", caption)


def _figures(estimates: Any) -> Floats:
    """(3, N): the estimates, and their lower and upper ends."""
    return np.transpose(estimates[["estimate", "lower", "upper"]].to_numpy(float))


def _training_means(target: Target) -> Floats:
    """Each class's share, or the number's mean. Limits leave that unknown."""
    if isinstance(target, ClassTarget):
        shares = target.weights / target.weights.sum()
        return np.bincount(target.values, shares, len(target.classes)).astype(float)
    is_known = not (isinstance(target, NumericTarget) and target.limits.any())
    return np.array([np.average(target.values, weights=target.weights) if is_known else np.nan])


def _legend(found: Application, figures: Floats, has_training: bool = True) -> Legend:
    lacking = np.isnan(figures[1])
    legend = {} if lacking.all() else {f"new table, {found.config.coverage:.0%} interval": _BOUNDED}
    legend |= {"new table, no interval": _UNBOUNDED} if lacking.any() else {}
    return legend | ({"training table": _USUAL} if has_training else {})


def _plot(axes: Axes, figures: Floats, usual: Floats, labels: list[str]) -> None:
    """`usual` are the training table's values, for the first lines."""
    ys, (values, lower, upper) = np.arange(len(labels)), figures
    lacking = np.isnan(lower)
    axes.plot(usual, ys[: len(usual)], markeredgewidth=1.5, **_USUAL)
    axes.hlines(ys, lower, upper, **_NEW)
    axes.plot(values[~lacking], ys[~lacking], **_DOT)
    axes.plot(values[lacking], ys[lacking], **_UNBOUNDED)
    name_lines(axes, labels)
