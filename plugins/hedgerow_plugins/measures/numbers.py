"""Measures for a numeric target. Each compares with the target as it was measured."""

import numpy as np

from hedgerow import (
    Measure,
    NotAvailableError,
    Predictions,
    Target,
    UncertainData,
    UncertaintyModel,
    param,
)

#: The midpoints of equal steps of probability, over which `crps` integrates.
_LEVELS = (np.arange(100) + 0.5) / 100


class _OfNumbers(Measure):
    targets = ("numbers",)
    unit = "target"
    uses_weights = True


class RMSE(_OfNumbers):
    """The root of the mean squared error."""

    name = "rmse"
    reads = ("values",)

    def evaluate_predictions(
        self, predictions: Predictions, data: UncertainData, target: Target
    ) -> float:
        return float(np.sqrt(target.mean((predictions.values - target.values) ** 2)))


class MAE(_OfNumbers):
    """The mean absolute error."""

    name = "mae"
    reads = ("values",)

    def evaluate_predictions(
        self, predictions: Predictions, data: UncertainData, target: Target
    ) -> float:
        return target.mean(np.abs(predictions.values - target.values))


class R2(_OfNumbers):
    """The share of the target's variance that is explained: 1 is perfect, and 0 is its mean."""

    name = "r2"
    reads = ("values",)
    unit = ""
    greater_is_better = True

    def evaluate_predictions(
        self, predictions: Predictions, data: UncertainData, target: Target
    ) -> float:
        if not np.ptp(target.values):
            raise NotAvailableError("Every example that was tested has the same target.")
        variance = target.mean((target.values - target.mean(target.values)) ** 2)
        return 1 - target.mean((predictions.values - target.values) ** 2) / variance


class CRPS(_OfNumbers):
    """The continuous ranked probability score: the error of a whole predicted distribution.

    It is twice the pinball loss, averaged over 100 quantiles. For a distribution with no width,
    that is the absolute error.
    """

    name = "crps"
    reads = ("quantiles",)

    def evaluate_predictions(
        self, predictions: Predictions, data: UncertainData, target: Target
    ) -> float:
        errors = target.values[:, None] - predictions.quantiles(_LEVELS)
        return 2 * target.mean(np.mean(errors * (_LEVELS - (errors < 0)), axis=1))


class Coverage(_OfNumbers):
    """The share of targets inside their predicted interval. The nearer to `level`, the better.

    Even the constant model covers well, so rank and tune by `crps`, and read this beside it.
    """

    name = "coverage"
    reads = ("quantiles",)
    unit = "fraction"

    level: float = param("The probability of the central interval.", default=0.9, gt=0, lt=1)

    @property
    def default_label(self) -> str:
        return self.name if self.level == Coverage.level else f"{self.name}_{100 * self.level:g}"

    @property
    def ideal(self) -> float:
        return self.level

    def evaluate_predictions(
        self, predictions: Predictions, data: UncertainData, target: Target
    ) -> float:
        lower, upper = predictions.quantiles(np.array([1 - self.level, 1 + self.level]) / 2).T
        return target.mean((lower <= target.values) & (target.values <= upper))


class WorstCaseMAE(_OfNumbers):
    """The mean of the largest absolute error anywhere in each example's uncertainty set."""

    name = "worst_case_mae"
    reads = ("guarantee",)

    uncertainty: UncertaintyModel | None = param(
        "The sets to measure over, the same for every model. Default: the data's own.", default=None
    )

    def evaluate_predictions(
        self, predictions: Predictions, data: UncertainData, target: Target
    ) -> float:
        least, greatest = predictions.guarantee.value_range(self.uncertainty)
        if unbounded := np.count_nonzero(~np.isfinite(greatest - least)):
            raise NotAvailableError(
                f"{unbounded:,} examples get no guarantee, such as those with a limit or a gap."
            )
        return target.mean(np.maximum(target.values - least, greatest - target.values))
