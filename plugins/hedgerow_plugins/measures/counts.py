"""Measures that count each example as right or wrong."""

import numpy as np

from hedgerow import (
    Boundary,
    ErrorMeasure,
    Ints,
    Predictions,
    Target,
    UncertainData,
    UncertaintyModel,
    param,
    sets_of,
)


class NominalError(ErrorMeasure):
    """The share of examples that the model's rule labels wrongly."""

    name = "nominal_error"

    def evaluate(
        self, boundary: Boundary, data: UncertainData, truth: Ints, predicted: Ints
    ) -> float:
        return float(np.mean(predicted != truth))


class _OverSets(ErrorMeasure):
    uncertainty: UncertaintyModel | None = param(
        "The sets to measure over, the same for every model. Default: the data's own.", default=None
    )


class RobustError(_OverSets):
    """The share of examples with a wrongly labelled point anywhere in their set.

    For a model without a boundary, it is the share whose right label is not guaranteed.
    """

    name = "robust_error"

    def evaluate_predictions(
        self, predictions: Predictions, data: UncertainData, target: Target
    ) -> float:
        if predictions.has("boundary"):
            return super().evaluate_predictions(predictions, data, target)
        return float(np.mean(~predictions.guarantee.holds(target.values, self.uncertainty)))

    def evaluate(
        self, boundary: Boundary, data: UncertainData, truth: Ints, predicted: Ints
    ) -> float:
        return float(np.mean(~boundary.holds(data, truth, sets_of(data, self.uncertainty))))


class WorstCaseError(_OverSets):
    """The error of the `worst_case` rule: Bhattacharyya's measure, as printed.

    It counts a misclassified mean as correct when the boundary cuts its set, so report
    `robust_error` beside it.
    """

    name = "worst_case_error"

    def evaluate(
        self, boundary: Boundary, data: UncertainData, truth: Ints, predicted: Ints
    ) -> float:
        sets = sets_of(data, self.uncertainty)
        return float(np.mean(boundary.worst_labels(data, boundary.labels(data), sets) != truth))
