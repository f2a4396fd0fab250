"""Measures of a model's class probabilities."""

import numpy as np

from hedgerow import Measure, Predictions, Target, UncertainData, param


class LogLoss(Measure):
    """The mean of -ln p, where p is the probability given to the true class.

    As in scikit-learn, p counts as at least 2e-16, so that one example costs at most 36.
    """

    name = "log_loss"
    reads = ("probabilities",)

    def evaluate_predictions(
        self, predictions: Predictions, data: UncertainData, target: Target
    ) -> float:
        given = predictions.probabilities[np.arange(len(target)), target.values]
        return float(np.mean(-np.log(np.clip(given, np.finfo(float).eps, 1))))


class Brier(Measure):
    """The mean squared error of the probabilities.

    As in scikit-learn, it is that of one class if there are two, and else the sum over the classes.
    """

    name = "brier"
    reads = ("probabilities",)

    def evaluate_predictions(
        self, predictions: Predictions, data: UncertainData, target: Target
    ) -> float:
        n_classes = predictions.probabilities.shape[1]
        errors = predictions.probabilities - (target.values[:, None] == np.arange(n_classes))
        return float(np.sum(errors**2) / len(target) / (2 if n_classes == 2 else 1))


class CalibrationError(Measure):
    """How far the likeliest class's probability is from how often that class is the true one.

    Examples are binned by that probability, and the bins' gaps are weighted by their sizes: the
    expected calibration error of Guo et al., "On Calibration of Modern Neural Networks".
    """

    name = "calibration_error"
    reads = ("probabilities",)
    unit = "fraction"

    bins: int = param("How many bins of equal width, from 0 to 1.", default=10, ge=1, le=1000)

    def evaluate_predictions(
        self, predictions: Predictions, data: UncertainData, target: Target
    ) -> float:
        confidence = predictions.probabilities.max(axis=1)
        right = predictions.probabilities.argmax(axis=1) == target.values
        bins = np.searchsorted(np.arange(1, self.bins) / self.bins, confidence)
        return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(target))
