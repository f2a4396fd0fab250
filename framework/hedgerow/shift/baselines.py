"""What training says of a table's shares or mean, for estimates that have no labels to go by."""

from typing import Self

import numpy as np

from hedgerow.arrays import Floats
from hedgerow.data.state import State
from hedgerow.data.target import ClassTarget, NumericTarget, Target
from hedgerow.interfaces.predictions import Predictions
from hedgerow.shift.coordinates import MIN_ROWS
from hedgerow.shift.groups import design_effects, group_sums

_MAX_BLOCKS = 200
#: The covariances of more classes than this would swell the model's file.
_MAX_CLASSES = 30


class Moments(State):
    """Of Q quantities over some training rows.

    Attributes
    ----------
    means, variances, design_effects : (Q,).
    """

    rows: int
    means: Floats
    variances: Floats
    design_effects: Floats


class TargetSummary(Moments):
    """The training targets. The quantities are each class's indicator, or else the number.

    Attributes
    ----------
    blocks : the means of equal runs of the sorted numbers, which stand for their distribution.
    has_limits : whether some of the numbers were limits, and so not the truth.
    """

    blocks: Floats
    has_limits: bool

    @classmethod
    def of(cls, target: Target) -> Self:
        truth, count = truths(target), len(target)
        blocks = np.zeros(0)
        if isinstance(target, NumericTarget):
            runs = np.arange(count) * min(_MAX_BLOCKS, count // MIN_ROWS) // count
            blocks = group_sums(np.sort(target.values), runs) / np.bincount(runs)
        effects = design_effects(truth, target.groups)
        variances = truth.var(0, ddof=1) + _label_variances(target)
        return cls(count, truth.mean(0), variances, effects, blocks, _has_limits(target))

    @property
    def plausible(self) -> tuple[float, float]:
        """The numbers' range, widened on each side by its own length."""
        low, high = self.blocks[[0, -1]]
        return 2 * low - high, 2 * high - low


class Confusion(State):
    """The predictions for each class's held-out rows.

    Attributes
    ----------
    counts, means, covariances : (K,), (K, K) and (K, K, K), with the true class first.
    """

    counts: Floats
    means: Floats
    covariances: Floats

    @classmethod
    def of(cls, predicted: Floats, truth: Floats) -> Self | None:
        """None for a number, for very many classes, or if a class has under two rows."""
        counts = truth.sum(axis=0)
        if not 1 < len(counts) <= _MAX_CLASSES or counts.min() < 2:
            return None
        covariances = [np.cov(predicted[own > 0].T, aweights=own[own > 0]) for own in truth.T]
        return cls(counts, truth.T @ predicted / counts[:, None], np.array(covariances))


class Misses(Moments):
    """The truth less the prediction, on held-out training rows."""

    confusion: Confusion | None

    @classmethod
    def of(cls, held: Predictions, target: Target) -> Self | None:
        """None if the rows are too few, or some of their targets are only limits."""
        if len(target) < 2 * MIN_ROWS or _has_limits(target):
            return None
        truth = truths(target)
        predicted = expectations(held, truth.shape[1])
        misses = truth - predicted
        effects, confusion = design_effects(misses, target.groups), Confusion.of(predicted, truth)
        variances = misses.var(0, ddof=1) + _label_variances(target)
        return cls(len(target), misses.mean(0), variances, effects, confusion)


def truths(target: Target) -> Floats:
    """Each class's indicator or probability, (N, K); or the number, (N, 1)."""
    if isinstance(target, ClassTarget):
        indicators: Floats = np.eye(len(target.classes))[target.values]
        return indicators if target.probabilities is None else target.probabilities
    return target.values[:, None]


def expectations(given: Predictions, width: int) -> Floats:
    """What the predictions expect `truths` to be."""
    if given.has("values"):
        return given.values[:, None]
    return given.probabilities if given.has("probabilities") else np.eye(width)[given.labels]


def _label_variances(target: Target) -> Floats | float:
    """How much the true classes' indicators vary around uncertain labels."""
    if not isinstance(target, ClassTarget) or (chances := target.probabilities) is None:
        return 0.0
    variances: Floats = (chances * (1 - chances)).mean(axis=0)
    return variances


def _has_limits(target: Target) -> bool:
    return isinstance(target, NumericTarget) and bool(target.limits.any())
