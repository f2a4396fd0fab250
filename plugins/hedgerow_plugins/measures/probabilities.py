"""Measures of a model's class probabilities."""

import numpy as np

from hedgerow import ClassTarget, Predictions, Target, UncertainData, param
from hedgerow_plugins.measures.classes import ClassMeasure


class _OfProbabilities(ClassMeasure):
    """An uncertain label counts for each class by its chance, or overconfidence would win."""

    reads = ("probabilities",)

    def evaluate_predictions(
        self, predictions: Predictions, data: UncertainData, target: Target
    ) -> float:
        assert isinstance(target, ClassTarget)
        rows, certain = target.as_certain()
        return self.of_classes(Predictions(probabilities=predictions.probabilities[rows]), certain)


class LogLoss(_OfProbabilities):
    """The mean of -ln p, where p is the probability given to the true class.

    As in scikit-learn, p counts as at least 2e-16, so that one example costs at most 36.
    """

    name = "log_loss"

    def of_classes(self, predictions: Predictions, target: ClassTarget) -> float:
        given = predictions.probabilities[np.arange(len(target)), target.values]
        return target.mean(-np.log(np.clip(given, np.finfo(float).eps, 1)))


class Brier(_OfProbabilities):
    """The mean squared error of the probabilities.

    As in scikit-learn, it is that of one class if there are two, and else the sum over the classes.
    """

    name = "brier"

    def of_classes(self, predictions: Predictions, target: ClassTarget) -> float:
        n_classes = predictions.probabilities.shape[1]
        errors = predictions.probabilities - (target.values[:, None] == np.arange(n_classes))
        return target.mean((errors**2).sum(axis=1)) / (2 if n_classes == 2 else 1)


class CalibrationError(_OfProbabilities):
    """How far the likeliest class's probability is from how often that class is the true one.

    Examples are binned by that probability, and the bins' gaps are weighted by their sizes: the
    expected calibration error of Guo et al., "On Calibration of Modern Neural Networks".
    """

    name = "calibration_error"
    unit = "fraction"

    bins: int = param("How many bins of equal width, from 0 to 1.", default=10, ge=1, le=1000)

    def of_classes(self, predictions: Predictions, target: ClassTarget) -> float:
        confidence = predictions.probabilities.max(axis=1)
        right = predictions.probabilities.argmax(axis=1) == target.values
        bins = np.searchsorted(np.arange(1, self.bins) / self.bins, confidence)
        gaps = np.bincount(bins, target.weights * (confidence - right))
        return float(np.abs(gaps).sum() / target.weights.sum())
