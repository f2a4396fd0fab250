"""Measures that charge each example for a wrong label, or for its chance of one."""

from abc import abstractmethod
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from hedgerow import (
    Boundary,
    ErrorMeasure,
    Ints,
    Predictions,
    Target,
    UncertainData,
    UncertaintyModel,
    flip_risk,
    param,
    sets_of,
)


class _MeanError(ErrorMeasure):
    uses_weights = True

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "evaluate" in vars(cls):  # That gives one number for all examples, not one for each.
            cls.uses_weights = False

    @abstractmethod
    def errors(self, predictions: Predictions, data: UncertainData, truth: Ints) -> NDArray[Any]:
        """Each example's error, from 0 to 1."""

    def evaluate_predictions(
        self, predictions: Predictions, data: UncertainData, target: Target
    ) -> float:
        if not self.uses_weights:
            return super().evaluate_predictions(predictions, data, target)
        return target.mean(self.errors(predictions, data, target.values))

    def evaluate(
        self, boundary: Boundary, data: UncertainData, truth: Ints, predicted: Ints
    ) -> float:
        predictions = Predictions(labels=predicted, boundary=boundary)
        return float(np.mean(self.errors(predictions, data, truth)))


class NominalError(_MeanError):
    """The share of examples that the model's rule labels wrongly."""

    name = "nominal_error"

    def errors(self, predictions: Predictions, data: UncertainData, truth: Ints) -> NDArray[Any]:
        return np.not_equal(predictions.labels, truth)


class _OverSets(_MeanError):
    uncertainty: UncertaintyModel | None = param(
        "The sets to measure over, the same for every model. Default: the data's own.", default=None
    )


class RobustError(_OverSets):
    """The share of examples with a wrongly labelled point anywhere in their set.

    An example that gets no guarantee, such as one with a limit or a gap, counts as wrong.
    """

    name = "robust_error"

    def errors(self, predictions: Predictions, data: UncertainData, truth: Ints) -> NDArray[Any]:
        if predictions.has("boundary"):  # A kernel's stated radius is no part of the shared sets.
            return ~_boundary(predictions).holds(data, truth, sets_of(data, self.uncertainty))
        return ~predictions.guarantee.holds(truth, self.uncertainty)


class WorstCaseError(_OverSets):
    """The error of the `worst_case` rule: Bhattacharyya's measure, as printed.

    It counts a misclassified mean as correct when the boundary cuts its set, so report
    `robust_error` beside it.
    """

    name = "worst_case_error"

    def errors(self, predictions: Predictions, data: UncertainData, truth: Ints) -> NDArray[Any]:
        boundary, sets = _boundary(predictions), sets_of(data, self.uncertainty)
        wrong = boundary.worst_labels(data, boundary.labels(data), sets) != truth
        return np.asarray(np.any([wrong, *data.noise.unbounded().values()], axis=0))


class OptError(_MeanError):
    """OptErr of Bhadra et al.: 1 for a wrong label, else the Bernstein bound if the box is cut."""

    name = "opt_error"
    needs = ("bounds",)

    def errors(self, predictions: Predictions, data: UncertainData, truth: Ints) -> NDArray[Any]:
        risks = flip_risk(_boundary(predictions), data, truth, "bernstein")
        return np.where(predictions.labels == truth, risks, 1.0)


class ExpectedError(_MeanError):
    """The chance of a wrong label under Gaussian noise with the data's spread."""

    name = "expected_error"
    needs = ("spread",)

    def errors(self, predictions: Predictions, data: UncertainData, truth: Ints) -> NDArray[Any]:
        return flip_risk(_boundary(predictions), data, truth, "gaussian")


def _boundary(predictions: Predictions) -> Boundary:
    return cast(Boundary, predictions.boundary)
