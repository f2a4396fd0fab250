"""Each measure against each swept number."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.ticker import LogLocator

from hedgerow.arrays import Floats
from hedgerow.experiment.results import CVResult, file_name
from hedgerow.interfaces.measure import Measure
from hedgerow.reports.comparison import Comparison, numbers
from hedgerow.reports.figures import selection
from hedgerow.reports.figures.selection import count_with, grouped, plotted
from hedgerow.reports.figures.sheet import FLAGGED, FLOOR, GREY, Legend, Picture, shortened
from hedgerow.reports.names import printable
from hedgerow.reports.units import Unit

#: With more curves than this, bands are left out, and the legend names each model's first and last.
_FEW_CURVES = 6
_MARKERS = "osD^vP"
_TRAINING: dict[str, Any] = {"linestyle": "--", "markerfacecolor": "white"}


def draw(comparison: Comparison) -> Iterator[Picture]:
    rows = comparison.results.rows
    stems: list[str] = []
    for key in dict.fromkeys(key for row in rows for key in numbers(row.swept)):
        measured = [row for row in rows if any(map(row.has, comparison.results.measures))]
        if len({numbers(row.swept).get(key) for row in measured} - {None}) > 1:
            stem = f"sweep-{file_name(key)}"
            repeats = stems.count(stem.casefold())
            stems.append(stem.casefold())
            yield _Sweep(comparison, key).picture(f"{stem}-{repeats + 1}" if repeats else stem)


class _Sweep:
    """A curve is one model with every other swept value held fixed, and is known by its name."""

    def __init__(self, comparison: Comparison, key: str) -> None:
        self._comparison, self._key = comparison, key
        self._swept = [row for row in comparison.results.rows if key in numbers(row.swept)]
        panels = _panels(self._swept[0].study.measures)
        self._panels = {k: v for k, v in panels.items() if count_with(self._swept, k)}
        self._colours = selection.colours(comparison)
        self._curves: dict[str, Legend] = {}
        for model, rows in grouped(self._swept, lambda row: row.search.name).items():
            marker = _MARKERS[list(self._colours).index(model) % len(_MARKERS)]
            curves = grouped(rows, self._curve_of)
            shades = zip(curves, _shades(self._colours[model], len(curves)), strict=True)
            self._curves[model] = {c: {"color": shade, "marker": marker} for c, shade in shades}
        self._are_few = sum(map(len, self._curves.values())) <= _FEW_CURVES

    def picture(self, name: str) -> Picture:
        shown, caveat = selection.facets(self._comparison, self._swept)
        sheet, panels = selection.facet_panels(shown, self._panels, self._legend(shown))
        for axes, rows, measure in panels:
            self._plot(axes, rows, self._panels[measure])
            axes.set_xlabel(shortened(self._comparison.names.key(self._key)))
            unit = Unit.of(rows[0].study, measure)
            axes.set_ylabel(shortened(unit.heading, 33))
            selection.mark_ideal(axes, unit)
        bands = " Bands are standard errors." * self._are_few
        return sheet.picture(name, f"Each measure against {printable(self._key)}.{bands}{caveat}")

    def _curve_of(self, row: CVResult) -> str:
        others = numbers(row.study.swept) | row.search.swept
        fixed = {key: value for key, value in others.items() if key != self._key}
        return f"{printable(row.search.name)} {self._comparison.names.point(fixed)}".strip()

    def _levels(self, rows: list[CVResult]) -> list[CVResult]:
        """The best row of each model that lacks the key, if `rows` share one setting to show."""
        shared = [s for s in self._comparison.rankings if all(r.study is s.study for r in rows)]
        return [row for s in shared for row in s.best_rows if row.search.name not in self._curves]

    def _legend(self, shown: dict[str, list[CVResult]]) -> Legend:
        legend: Legend = {}
        for own in (list(curves.items()) for curves in self._curves.values()):
            legend.update(own if self._are_few else [own[0], own[-1]])
        for model in (row.search.name for rows in shown.values() for row in self._levels(rows)):
            legend[printable(model)] = {"color": self._colours[model], "linewidth": 1}
        if any(len(labels) > 1 for labels in self._panels.values()):
            legend["on the training data"] = {"color": GREY, "marker": "o", **_TRAINING}
        return legend | selection.flag_legend(self._swept) | {"constant model": FLOOR}

    def _plot(self, axes: Axes, rows: list[CVResult], measures: list[str]) -> None:
        rows = sorted(rows, key=lambda row: row.swept[self._key])
        constants = self._comparison.results.constants
        floors = {row.swept[self._key]: constants[row.study] for row in rows}
        values = np.array(list(floors), dtype=float)
        _scale_axis(axes, values)
        size = {"markersize": 4.5 if len(rows) <= 40 else 2.5}
        for curve, own in grouped(rows, self._curve_of).items():
            style = self._curves[own[0].search.name][curve] | size
            for measure, side in zip(measures, [{}, _TRAINING], strict=False):
                self._plot_curve(axes, own, measure, style | side)
        for row in self._levels(rows):
            level = plotted([row, row], measures[0])[0]
            axes.plot(values[[0, -1]], level, color=self._colours[row.search.name], linewidth=1)
        # A floor far above the curves would flatten them, so it does not widen the view.
        axes.set_ylim(axes.get_ylim())
        axes.plot(values, plotted(floors.values(), measures[0])[0], **FLOOR)

    def _plot_curve(
        self, axes: Axes, rows: list[CVResult], measure: str, style: dict[str, Any]
    ) -> None:
        xs = np.array([row.swept[self._key] for row in rows])
        means, low, high = plotted(rows, measure)
        solved = np.array([row.status == "solved" for row in rows])
        axes.plot(xs, means, markevery=list(solved), **style)
        if not solved.all():
            axes.plot(xs[~solved], means[~solved], color=style["color"], **FLAGGED)
        if self._are_few:
            axes.fill_between(xs, low, high, color=style["color"], alpha=0.14, linewidth=0)


def _panels(measures: dict[str, Measure]) -> dict[str, list[str]]:
    """Each panel's measures. One on the training data joins its twin on the test data."""
    tests = {label: m.spec() for label, m in measures.items() if m.data == "test"}
    panels = {label: [label] for label in measures}
    for label, measure in measures.items():
        for twin, spec in tests.items() if measure.data == "train" else []:
            if measure.spec() | {"data": "test", "label": spec["label"]} == spec:
                panels[twin] += panels.pop(label)
                break
    return panels


def _scale_axis(axes: Axes, values: Floats) -> None:
    """Make x logarithmic if the sorted values span a decade, and are more even on that scale.

    A leading 0 keeps a place of its own.
    """
    positive = values[values > 0]
    if values[0] < 0 or len(positive) < 3 or positive[-1] < 10 * positive[0]:
        return
    by_step, by_ratio = (np.diff(v).max() / np.ptp(v) for v in (positive, np.log(positive)))
    if by_ratio >= by_step:
        return
    low, high = positive[[0, -1]]
    steps = (1.0, 3.0) if high <= 300 * low else (1.0,)
    ticks = np.array(LogLocator(subs=steps, numticks=6).tick_values(low, high))
    ticks = ticks[(ticks > 0.999 * low) & (ticks < 1.001 * high)]
    if values[0] == 0:
        axes.set_xscale("symlog", linthresh=low, linscale=0.12 * np.log10(high / low))
        ticks = np.array([0, *ticks])
    else:
        axes.set_xscale("log")
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.minorticks_off()


def _shades(colour: str, count: int) -> list[tuple[float, ...]]:
    """From a light tint of the colour to a dark shade."""
    rgb = np.array(to_rgb(colour))
    amounts = np.linspace(0.5, -0.35, count) if count > 1 else np.zeros(count)
    return [tuple(rgb + amount * (1 - rgb if amount > 0 else rgb)) for amount in amounts]
