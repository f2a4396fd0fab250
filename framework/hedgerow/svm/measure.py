"""Measures of error that may look at the decision boundary."""

from abc import abstractmethod
from typing import Any, cast

from hedgerow.arrays import Ints
from hedgerow.data.target import Target
from hedgerow.data.uncertain import UncertainData
from hedgerow.interfaces.measure import Measure
from hedgerow.interfaces.predictions import Predictions
from hedgerow.svm.boundary import Boundary


class ErrorMeasure(Measure):
    """A measure of error on classes, as a fraction, that may look at the decision boundary.

    For a model without a boundary, it is available as long as it does not use one.
    """

    noun = "error measure"
    reads = ("labels",)
    unit = "fraction"

    @abstractmethod
    def evaluate(
        self, boundary: Boundary, data: UncertainData, truth: Ints, predicted: Ints
    ) -> float:
        """Compute the error.

        Parameters
        ----------
        boundary : the model's decision boundary.
        data : N examples. Any uncertainty sets come from here, never from the model.
        truth, predicted : (N,), classes as indices from 0. Of two, 1 is the positive class.

        Returns
        -------
        A fraction from 0 to 1. Lower is better.
        """

    def evaluate_predictions(
        self, predictions: Predictions, data: UncertainData, target: Target
    ) -> float:
        has_one = predictions.has("boundary")
        boundary = predictions.boundary if has_one else _AbsentBoundary(predictions)
        return self.evaluate(cast(Boundary, boundary), data, target.values, predictions.labels)


class _AbsentBoundary:
    """Stands for the boundary of a model that has none. Using it raises `NotAvailableError`."""

    def __init__(self, predictions: Predictions) -> None:
        self._predictions = predictions

    def __getattr__(self, name: str) -> Any:
        return getattr(self._predictions.boundary, name)
