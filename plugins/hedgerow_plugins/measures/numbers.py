"""Measures of a predicted number. Each compares with the target as it was measured.

A limit costs the least error that is sure: none, for a prediction that is beyond it.
"""

from abc import abstractmethod
from dataclasses import replace
from typing import ClassVar

import numpy as np

from hedgerow import (
    Floats,
    Measure,
    NotAvailableError,
    NumericTarget,
    Predictions,
    Target,
    UncertainData,
    UncertaintyModel,
    param,
)

#: Makes the median absolute deviation of a Gaussian its standard deviation.
_MAD_TO_STD = 1.4826


class NumberMeasure(Measure):
    """A measure that needs the target's numbers."""

    targets = ("numbers",)
    reads: ClassVar[tuple[str, ...]] = ("values",)
    unit = "target"
    uses_weights = True
    accepts_target_limits = True

    @abstractmethod
    def of_numbers(self, predictions: Predictions, target: NumericTarget) -> float:
        """Compute the measure."""

    def evaluate_predictions(
        self, predictions: Predictions, data: UncertainData, target: Target
    ) -> float:
        assert isinstance(target, NumericTarget)
        return self.of_numbers(predictions, target)


class RMSE(NumberMeasure):
    """The root of the mean squared error."""

    name = "rmse"

    def of_numbers(self, predictions: Predictions, target: NumericTarget) -> float:
        return float(np.sqrt(target.mean(target.misses(predictions.values) ** 2)))


class MAE(NumberMeasure):
    """The mean absolute error."""

    name = "mae"

    def of_numbers(self, predictions: Predictions, target: NumericTarget) -> float:
        return target.mean(target.losses(predictions.values))


class R2(NumberMeasure):
    """The share of the target's variance that is explained: 1 is perfect, and 0 is its mean."""

    name = "r2"
    unit = ""
    greater_is_better = True

    def of_numbers(self, predictions: Predictions, target: NumericTarget) -> float:
        constant = np.full(len(target), target.shares() @ target.values)
        if not np.ptp(target.values) or not (misses := target.misses(constant)).any():
            raise NotAvailableError("Every example that was tested has the same target.")
        return 1 - target.mean(target.misses(predictions.values) ** 2) / target.mean(misses**2)


class WorstCaseMAE(NumberMeasure):
    """The mean of the largest absolute error anywhere in each example's uncertainty set."""

    name = "worst_case_mae"
    reads = ("guarantee",)

    uncertainty: UncertaintyModel | None = param(
        "The sets to measure over, the same for every model. Default: the data's own.", default=None
    )

    def of_numbers(self, predictions: Predictions, target: NumericTarget) -> float:
        ends = np.column_stack(predictions.guarantee.value_range(self.uncertainty))
        if unbounded := np.count_nonzero(~np.isfinite(ends).all(axis=1)):
            raise NotAvailableError(
                f"{unbounded:,} examples get no guarantee, such as those with a limit or a gap."
            )
        return target.mean(np.abs(target.misses(ends)).max(axis=1))


class _OfMisses(NumberMeasure):
    """The measures that papers on photometric redshifts print."""

    normalize: bool = param(
        "Whether to divide each error by 1 + y, as for redshifts.", default=False
    )

    def misses(self, predictions: Predictions, target: NumericTarget) -> Floats:
        if self.normalize and (target.values <= -1).any():
            raise NotAvailableError(
                "`normalize` divides by 1 + y, and some targets are -1 or less."
            )
        return target.misses(predictions.values) / (1 + target.values if self.normalize else 1)


class Bias(_OfMisses):
    """The mean of the prediction less the truth. The nearer to 0, the better."""

    name = "bias"
    ideal = 0.0
    ranks = False

    def of_numbers(self, predictions: Predictions, target: NumericTarget) -> float:
        return target.mean(self.misses(predictions, target))


class NMAD(_OfMisses):
    """The errors' scatter without the outliers: 1.4826 times their median absolute deviation.

    A limit bounds its error on one side, and hands its weight to the errors beyond that bound.
    """

    name = "nmad"

    def of_numbers(self, predictions: Predictions, target: NumericTarget) -> float:
        # The least errors that are sure would be 0 for most limits, and so would their median.
        misses = self.misses(predictions, replace(target, limits=0 * target.limits))
        weights = replace(target, values=-misses).shares()
        if weights @ (target.limits != 0) > 0.25:
            raise NotAvailableError("Too many targets are limits for the errors' quartiles.")
        weights = weights if target.limits.any() else target.weights
        return _MAD_TO_STD * _median(np.abs(misses - _median(misses, weights)), weights)


class OutlierRate(_OfMisses):
    """The share of predictions that miss by more than `threshold`."""

    name = "outlier_rate"
    unit = "fraction"

    threshold: float = param(
        "The largest error of a prediction that is no outlier.", default=0.15, gt=0
    )

    def of_numbers(self, predictions: Predictions, target: NumericTarget) -> float:
        return target.mean(np.abs(self.misses(predictions, target)) > self.threshold)


def _median(values: Floats, weights: Floats) -> float:
    """Midway between the lower and the upper weighted median."""
    lower, upper = (
        np.quantile(v, 0.5, weights=weights, method="inverted_cdf") for v in (values, -values)
    )
    return float(lower - upper) / 2
