"""Each measure against each swept number."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from hedgerow.experiment.results import CVResult, file_name
from hedgerow.interfaces.measure import Measure
from hedgerow.reports.comparison import Comparison, numbers
from hedgerow.reports.figures.selection import (
    best_rows,
    colours,
    columns_for,
    count_with,
    facets,
    flag_legend,
    grouped,
    plotted,
)
from hedgerow.reports.figures.sheet import (
    FLAGGED,
    FLOOR,
    GREY,
    Legend,
    Picture,
    Sheet,
    scale_axis,
    shortened,
)
from hedgerow.reports.names import printable
from hedgerow.reports.units import Unit

#: With more curves than this, bands are left out, and the legend names each model's first and last.
_FEW_CURVES = 6
_MARKERS = "osD^vP"
_TRAINING: dict[str, Any] = {"linestyle": "--", "markerfacecolor": "white"}


@dataclass(frozen=True)
class _Curve:
    """One model, with every other swept value held fixed."""

    model: str
    fixed: str


def draw(comparison: Comparison) -> Iterator[Picture]:
    rows = comparison.results.rows
    stems: list[str] = []
    for key in dict.fromkeys(key for row in rows for key in numbers(row.swept)):
        if len({numbers(row.swept).get(key) for row in rows} - {None}) > 1:
            stem = f"sweep-{file_name(key)}"
            repeats = stems.count(stem.casefold())
            stems.append(stem.casefold())
            yield _Sweep(comparison, key).picture(f"{stem}-{repeats + 1}" if repeats else stem)


class _Sweep:
    def __init__(self, comparison: Comparison, key: str) -> None:
        self._comparison, self._key = comparison, key
        self._swept = [row for row in comparison.results.rows if key in numbers(row.swept)]
        panels = _panels(self._swept[0].study.measures)
        self._panels = {k: v for k, v in panels.items() if count_with(self._swept, k)} or panels
        self._styles: dict[_Curve, dict[str, Any]] = {}
        curves = dict.fromkeys(map(self._curve_of, self._swept))
        for index, (model, colour) in enumerate(colours(comparison).items()):
            own = [curve for curve in curves if curve.model == model]
            for curve, shade in zip(own, _shades(colour, len(own)), strict=True):
                self._styles[curve] = {"color": shade, "marker": _MARKERS[index % len(_MARKERS)]}

    def picture(self, name: str) -> Picture:
        measures = self._panels
        shown, caveat = facets(self._comparison, self._swept)
        count = len(shown) * len(measures)
        size = (4.8, 3.0) if count == 1 else (2.7, 2.2)
        sheet = Sheet(count, columns_for(len(measures), count), size, self._legend())
        for axes, (title, measure) in zip(
            sheet.panels, itertools.product(shown, measures), strict=True
        ):
            self._plot(axes, shown[title], measures[measure])
            axes.set_title(shortened(title))
            axes.set_xlabel(shortened(self._comparison.names.key(self._key)))
            axes.set_ylabel(shortened(Unit.of(self._swept[0].study, measure).heading, 33))
        bands = " Bands are standard errors." if len(self._styles) <= _FEW_CURVES else ""
        caption = f"Each measure against {printable(self._key)}.{bands}"
        return sheet.picture(name, caption + caveat)

    def _curve_of(self, row: CVResult) -> _Curve:
        others = numbers(row.study.swept) | row.search.swept
        fixed = {key: value for key, value in others.items() if key != self._key}
        return _Curve(row.search.name, self._comparison.names.point(fixed))

    def _levels(self, rows: list[CVResult]) -> list[CVResult]:
        """The best row of each model that lacks the key, if `rows` share one setting to show."""
        if any(row.study is not rows[0].study for row in rows):
            return []
        ranking = next(s for s in self._comparison.rankings if s.constant.study is rows[0].study)
        models = {row.search.name for row in self._swept}
        return [row for row in best_rows(ranking) if row.search.name not in models]

    def _legend(self) -> Legend:
        legend, colour_of = {}, colours(self._comparison)
        for model, own in grouped(self._styles, lambda curve: curve.model).items():
            for curve in own if len(self._styles) <= _FEW_CURVES else [own[0], own[-1]]:
                legend[f"{printable(model)} {curve.fixed}".strip()] = self._styles[curve]
        for rows in facets(self._comparison, self._swept)[0].values():
            for model in (row.search.name for row in self._levels(rows)):
                legend[printable(model)] = {"color": colour_of[model], "linewidth": 1}
        if any(len(labels) > 1 for labels in self._panels.values()):
            legend["on the training data"] = {"color": GREY, "marker": "o", **_TRAINING}
        return legend | flag_legend(self._swept) | {"constant model": FLOOR}

    def _plot(self, axes: Axes, rows: list[CVResult], measures: list[str]) -> None:
        rows = sorted(rows, key=lambda row: row.swept[self._key])
        floors = {
            row.swept[self._key]: self._comparison.results.constants[row.study] for row in rows
        }
        values = np.array(list(floors), dtype=float)
        scale_axis(axes, values)
        for curve, own in grouped(rows, self._curve_of).items():
            style = self._styles[curve] | {"markersize": 4.5 if len(rows) <= 40 else 2.5}
            for measure, side in zip(measures, [{}, _TRAINING], strict=False):
                self._plot_curve(axes, own, measure, style | side)
        for row in self._levels(rows):
            level = plotted([row, row], measures[0])[0]
            colour = colours(self._comparison)[row.search.name]
            axes.plot(values[[0, -1]], level, color=colour, linewidth=1)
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
        if len(self._styles) <= _FEW_CURVES:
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


def _shades(colour: str, count: int) -> list[tuple[float, ...]]:
    """From a light tint of the colour to a dark shade."""
    rgb = np.array(to_rgb(colour))
    amounts = np.linspace(0.5, -0.35, count) if count > 1 else np.zeros(count)
    return [tuple(rgb + amount * (1 - rgb if amount > 0 else rgb)) for amount in amounts]
