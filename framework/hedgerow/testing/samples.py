"""The data that plugins are tried on.

Examples outnumber features, so that a mixed-up axis shows. Values are positive, features differ in
scale, and bounds are lopsided, so that a wrong sign shows too.
"""

from typing import Any

import numpy as np

from hedgerow.arrays import Floats, Ints
from hedgerow.data.target import ClassTarget, NumericTarget, Target
from hedgerow.data.uncertain import UncertainData
from hedgerow.interfaces.learner import Learner
from hedgerow.interfaces.measure import Measure
from hedgerow.interfaces.predictions import Predictions
from hedgerow.plugin.base import Plugin
from hedgerow.svm.boundary import Boundary

_COUNT, _LARGE_COUNT = 24, 150
_SCALES = np.array([1.0, 0.2, 5.0, 2.0])


def samples(plugin: Plugin, data: UncertainData | None) -> dict[str, UncertainData]:
    """The author's `data`; or else each kind of data that has what the plugin needs."""
    if data is not None:
        return {"the data given": data}
    rng, d = np.random.default_rng(0), len(_SCALES)
    mean = (10 + rng.standard_normal((_COUNT, d))) * _SCALES
    std, below, above = rng.uniform(0.05, 0.5, (3, _COUNT, d)) * _SCALES
    bounds = {"lower": mean - below, "upper": mean + above}
    factors = 0.2 * rng.standard_normal((_COUNT, d, d)) * _SCALES
    replicates = [
        row + 0.3 * rng.standard_normal((2 + i % 4, d)) * _SCALES for i, row in enumerate(mean)
    ]
    inexact = np.ones((_COUNT, d))
    inexact[0], inexact[:, 1] = 0, 0
    at_edges = {"lower": mean - below * inexact, "upper": mean + above * inexact}
    at_edges["lower"][1] = mean[1]
    every = {
        "standard deviations and bounds": UncertainData(mean, std=std, **bounds),
        "replicates": UncertainData.from_replicates(replicates),
        "an exact example, an exact feature, and a mean on its bound": UncertainData(
            mean, std=std * inexact, **at_edges
        ),
        "covariances but no bounds, which its `needs` admit": UncertainData(
            mean, covariance=factors.mT @ factors
        ),
        "one standard deviation for all": UncertainData(mean, std=0.1),
        "bounds but no spread, which its `needs` admit": UncertainData(mean, **bounds),
        "exact data, which its `needs` admit": UncertainData(mean),
    }
    return {name: one for name, one in every.items() if one.knowledge >= set(plugin.needs)}


def some_rows(count: int) -> Ints:
    """A few rows, out of order and with a repeat."""
    return np.array([count - 1, 0, count // 2, 0, count // 3])


def separating(data: UncertainData, n_classes: int) -> tuple[Floats, Floats, Ints]:
    """Hyperplanes (w, b) that split the data into classes, and each mean's class."""
    mean = data.filled(0.0).mean
    w = np.random.default_rng(1).standard_normal((n_classes, data.shape[1]))
    w = (w - w.mean(axis=0)) / np.where(np.ptp(mean, axis=0) > 0, mean.std(axis=0), 1.0)
    b = -w @ mean.mean(axis=0)
    labels = (mean @ w.T + b).argmax(axis=1)
    return (w[1:], b[1:], labels) if n_classes == 2 else (w, b, labels)


def targeted(
    plugin: Learner | Measure, data: UncertainData | None
) -> dict[str, tuple[UncertainData, Target]]:
    """Each of `samples` with each kind of target that the plugin takes. All are linear in it."""
    cases: dict[str, tuple[UncertainData, Target]] = {}
    for name, sample in samples(plugin, data).items():
        for n_classes in (2, 3) if "classes" in plugin.targets else ():
            target = ClassTarget.of(separating(sample, n_classes)[2], classes=range(n_classes))
            cases[f"{n_classes} classes; {name}"] = sample, target
        if "numbers" in plugin.targets:
            w, b, _ = separating(sample, 2)
            numbers = NumericTarget.of(sample.filled(0.0).mean @ w[0] + b)
            cases[f"a number; {name}"] = sample, numbers
    return cases


def large_cases(learner: Learner) -> dict[str, tuple[UncertainData, Target]]:
    """For each kind of target, enough rows for the parts of a learner that small data leaves out.

    The target is noisy and not linear. There are groups; and gaps, limits and uncertain labels if
    the learner takes them.
    """
    rng, shape = np.random.default_rng(0), (_LARGE_COUNT, len(_SCALES))
    true, std = rng.standard_normal(shape), rng.uniform(0.05, 0.5, shape) * _SCALES
    mean = rng.normal((10 + true) * _SCALES, std)
    numbers = true[:, 0] + true[:, 1] ** 2 + 0.3 * rng.standard_normal(_LARGE_COUNT)
    limits = -1 * (rng.random(shape) < 0.03) if learner.uses_limits else None
    if learner.accepts_missing:
        mean[rng.random(shape) < 0.03] = np.nan
    data = UncertainData(mean, std=std, lower=mean - 2 * std, upper=mean + 3 * std, limits=limits)
    if "replicates" in learner.needs:
        data = UncertainData.from_replicates(rng.normal(mean, std, (3, *shape)).swapaxes(0, 1))
    groups = np.arange(_LARGE_COUNT) // 2
    floor = 0.0 if learner.accepts_target_limits else -np.inf
    censored: dict[str, Any] = {
        "values": np.maximum(numbers, floor),
        "limits": -1 * (numbers < floor),
    }
    labels = np.digitize(numbers, [0.0, 1.5])
    chances = 0.1 + 0.7 * np.eye(3)[labels] if learner.uses_label_probabilities else None
    targets = [
        ClassTarget.of(labels, probabilities=chances, groups=groups),
        NumericTarget.of(**censored, std=0.1, groups=groups),
    ]
    taken = [target for target in targets if target.kind in learner.targets]
    return {f"{_LARGE_COUNT} examples of {target.kind}": (data, target) for target in taken}


def made_up_predictions(data: UncertainData, target: Target, correct: bool) -> Predictions:
    """Every output, for one of the `targeted` cases: all right, or all wrong."""
    n_classes = len(getattr(target, "classes", ()))
    w, b, _ = separating(data, n_classes or 2)
    boundary = Boundary(w, b) if correct else Boundary(-w, -b)
    scores = boundary.scores(data.filled(0.0))
    both = Predictions(boundary=boundary, guarantee=boundary.guarantee(data))
    if not n_classes:
        values, width = scores[:, 1], 0.1 * scores[:, 1].std()
        return both.replace(values=values, quantiles=lambda q: values[:, None] + width * (q - 0.5))
    labels = scores.argmax(axis=1)
    probabilities = 0.9 * np.eye(n_classes)[labels] + 0.1 / n_classes
    return both.replace(labels=labels, scores=scores, probabilities=probabilities)
