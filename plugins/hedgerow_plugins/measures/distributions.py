"""Measures of a number's predicted distribution."""

import numpy as np

from hedgerow import Floats, Measure, NumericTarget, Predictions, param
from hedgerow_plugins.measures.numbers import NumberMeasure

#: The midpoints of equal steps of probability, over which `crps` integrates.
_LEVELS = (np.arange(100) + 0.5) / 100


class CRPS(NumberMeasure):
    """The continuous ranked probability score: the error of a whole predicted distribution.

    It is twice the pinball loss, averaged over 100 quantiles. For a distribution with no width,
    that is the absolute error. For a target below the limit L, it is the score of max(y, L).
    """

    name = "crps"
    reads = ("quantiles",)

    def of_numbers(self, predictions: Predictions, target: NumericTarget) -> float:
        misses = target.misses(predictions.quantiles(_LEVELS))
        return 2 * target.mean(np.mean(misses * ((misses > 0) - _LEVELS), axis=1))


class _OfInterval(NumberMeasure):
    """Any width can be had at the cost of coverage, so neither ranks models by itself."""

    reads = ("quantiles",)
    ranks = False

    level: float = param("The probability of the central interval.", default=0.9, gt=0, lt=1)

    @property
    def default_label(self) -> str:
        return self.name if self.level == Coverage.level else f"{self.name}_{100 * self.level:g}"

    @property
    def ends(self) -> Floats:
        return np.array([(1 - self.level) / 2, (1 + self.level) / 2])


class Coverage(_OfInterval):
    """The share of targets inside their predicted interval. The nearer to `level`, the better.

    A limit counts by the interval's predicted chance, given that the target is beyond the limit.
    Even the constant model covers well, so a run puts `interval_width` beside this, and ranks by
    another measure.
    """

    name = "coverage"
    unit = "fraction"

    @property
    def ideal(self) -> float:
        return self.level

    def companion(self) -> Measure:
        label = self.label and f"{self.label}_width"
        return IntervalWidth(level=self.level, data=self.data, label=label)

    def of_numbers(self, predictions: Predictions, target: NumericTarget) -> float:
        lower, upper = predictions.quantiles(self.ends).T
        inside = (lower <= target.values) & (target.values <= upper)
        if not target.limits.any():
            return target.mean(inside)
        # A lump of probability, as at the end of a range, is inside an interval that ends there.
        limit = np.where(target.limits < 0, np.nextafter(target.values, -np.inf), target.values)
        points = np.column_stack([np.nextafter(lower, -np.inf), upper, limit])
        start, end, below = predictions.cdf(points).T
        shared = np.where(
            target.limits < 0, np.minimum(end, below) - start, end - np.maximum(start, below)
        )
        beyond = np.where(target.limits < 0, below, 1 - below)
        chance = np.clip(shared / np.maximum(beyond, 1e-12), 0, 1)
        return target.mean(np.where(target.limits, chance, inside))


class IntervalWidth(_OfInterval):
    """The mean width of the predicted intervals. Narrower is better at the same `coverage`."""

    name = "interval_width"

    def of_numbers(self, predictions: Predictions, target: NumericTarget) -> float:
        return target.mean(np.diff(predictions.quantiles(self.ends))[:, 0])
