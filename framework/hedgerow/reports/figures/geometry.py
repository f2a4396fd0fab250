"""For models that see two features: the sets that they were trained on, and their boundaries."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from hedgerow.arrays import Floats
from hedgerow.data.uncertain import UncertainData
from hedgerow.experiment.study import Study
from hedgerow.interfaces.transform import apply_transforms
from hedgerow.models.model import Model
from hedgerow.plugin.base import plugins_in
from hedgerow.reports.comparison import Comparison
from hedgerow.reports.figures.sheet import PALETTE, Picture, Sheet, dot, shortened
from hedgerow.reports.names import printable
from hedgerow.reports.tables import flag
from hedgerow.svm.boundary import Boundary
from hedgerow.svm.learner import SVM
from hedgerow.svm.sets import Sets
from hedgerow.svm.uncertainty import sets_of

_MAX_PANELS = 9
_MAX_EXAMPLES = 120
_DIRECTIONS = 64
_GRID = 80


def draw(comparison: Comparison) -> Iterator[Picture]:
    shown, caveat = [(s, row) for s in comparison.rankings for row in s.rows], ""
    if len(shown) > _MAX_PANELS:
        shown = [(s, row) for s in comparison.rankings for row in s.best_rows][:_MAX_PANELS]
        caveat = f" Shown are up to {_MAX_PANELS} models, each at its best sweep point."
    fitted = [
        (ranking, row, Model.from_json(row.refit.model))
        for ranking, row in shown
        if row.refit.model and "boundary" in row.search.candidates[0].model.whole.gives
    ]
    flat = [(ranking, row, model) for ranking, row, model in fitted if _is_flat(model)]
    if not flat:
        return
    classes = dict.fromkeys(label for *_, model in flat for label in _labels(model))
    colour_of = dict(zip(classes, itertools.cycle(PALETTE)))
    legend = {printable(label): dot(colour) for label, colour in colour_of.items()}
    columns = 2 if len(flat) == 4 else min(len(flat), 3)
    sheet = Sheet(len(flat), columns, (3.0, 3.0) if columns > 1 else (4.4, 4.4), legend, gap=0.7)
    for axes, (ranking, row, model) in zip(sheet.panels, flat, strict=True):
        colours = [colour_of[label] for label in _labels(model)]
        svm = next((p for p in plugins_in(model.learner) if isinstance(p, SVM)), None)
        boundary = model.learner.get_boundary()
        assert isinstance(boundary, Boundary)
        _plot_sets(axes, boundary.behind(model.prepare), svm, row.study, colours)
        _plot_boundary(axes, boundary, colours, len(colours) == 2 and bool(svm and not svm.margin))
        title = ", ".join(filter(None, [comparison.names.row(row), ranking.title, flag(row)]))
        axes.set_title(shortened(title, 44))
    caption = (
        f"The sets that each model was trained on, for up to {_MAX_EXAMPLES} examples and after"
        " its transforms, with the boundary of its saved model. Dashes mark the margin."
    )
    yield sheet.picture("geometry", caption + caveat)


def outlines(sets: Sets) -> Floats:
    """Each set's extreme point along directions all around: (M, directions, 2), for any shape."""
    angles = (np.arange(_DIRECTIONS) + 0.5) * 2 * np.pi / _DIRECTIONS
    # Dividing by each set's extent spreads the points evenly, whatever the features' units.
    extents = np.column_stack([sets.reach(np.tile(axis, (len(sets), 1))) for axis in np.eye(2)])
    extents = np.where(extents > 0, extents, 1.0)
    shifts = [sets.worst_shifts(np.array([np.cos(a), np.sin(a)]) / extents) for a in angles]
    points: Floats = sets.centres[:, None] + np.stack(shifts, axis=1)
    return points


def _labels(model: Model) -> list[str]:
    return [] if model.classes_ is None else [str(label) for label in model.classes_.tolist()]


def _is_flat(model: Model) -> bool:
    """Whether it separates classes with a boundary in two features."""
    if not (_labels(model) and isinstance(boundary := model.learner.get_boundary(), Boundary)):
        return False
    return bool((boundary.expansion.landmarks if boundary.expansion else boundary.w).shape[1] == 2)


def _plot_sets(
    axes: Axes, boundary: Boundary, svm: SVM | None, study: Study, colours: list[str]
) -> None:
    rows = np.random.default_rng(0).permutation(study.final_rows)[:_MAX_EXAMPLES]
    data = apply_transforms(boundary.transforms, study.dataset.data[rows])
    sets = sets_of(data, svm.uncertainty if svm else None)
    labels = study.target.values[rows if sets.owners is None else rows[sets.owners]]
    by_set, shapes = np.array(colours)[labels], list(outlines(sets))
    faces, edges = ([(colour, alpha) for colour in by_set.tolist()] for alpha in (0.1, 0.55))
    axes.add_collection(PolyCollection(shapes, facecolors=faces, edgecolors=edges, linewidths=0.6))
    axes.scatter(sets.centres[:, 0], sets.centres[:, 1], c=by_set, s=7, linewidths=0, zorder=3)

    # The view follows the centres, so that it is the same for all models and no huge set rules it.
    low, high = data.mean.min(axis=0), data.mean.max(axis=0)
    pad = np.where(high > low, 0.2 * (high - low), 1.0)
    across, up = (shortened(printable(name), 36) for name in data.feature_names or ("x0", "x1"))
    x_range, y_range = zip(low - pad, high + pad, strict=True)
    axes.set(xlim=x_range, ylim=y_range, xlabel=across, ylabel=up)
    axes.grid(False)


def _plot_boundary(axes: Axes, boundary: Boundary, colours: list[str], has_margin: bool) -> None:
    """Contours of each class's lead over its best rival, which serve for kernels too."""
    xs, ys = np.meshgrid(
        *(np.linspace(*ends, _GRID) for ends in (axes.get_xlim(), axes.get_ylim()))
    )
    grid = UncertainData(np.column_stack([xs.ravel(), ys.ravel()]))
    scores = replace(boundary, transforms=()).scores(grid)
    for k, colour in enumerate(colours):
        lead = (scores[:, k] - np.delete(scores, k, axis=1).max(axis=1)).reshape(xs.shape)
        if lead.max() > 0:
            axes.contourf(xs, ys, lead, [0, 2 * lead.max()], colors=[colour], alpha=0.06, zorder=0)
        for level, style, width in [(0, "-", 1.4), (1, "--", 0.7)][: 1 + has_margin]:
            if lead.min() < level < lead.max():
                axes.contour(
                    xs, ys, lead, [level], colors="#22272e", linestyles=style, linewidths=width
                )
