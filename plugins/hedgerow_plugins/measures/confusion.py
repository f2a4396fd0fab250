"""Measures of the confusion matrix: how often each class gets each label."""

import numpy as np

from hedgerow import ClassTarget, Floats, InputError, NotAvailableError, Predictions, param
from hedgerow_plugins.measures.classes import (
    ClassMeasure,
    OneAgainstRest,
    index_of,
    require_class,
    require_two_classes,
)


def _confusion(predictions: Predictions, target: ClassTarget) -> Floats:
    """Shares of the weight, (K, K), with a row for each true class and a column for each label."""
    n_classes = len(target.classes)
    cells = np.bincount(
        target.values * n_classes + predictions.labels, target.weights, n_classes**2
    )
    shares: Floats = cells.reshape(n_classes, n_classes) / cells.sum()
    return shares


class BalancedError(ClassMeasure):
    """The share of each class that is labelled wrongly, averaged over the classes tested."""

    name = "balanced_error"
    reads = ("labels",)
    unit = "fraction"

    def of_classes(self, predictions: Predictions, target: ClassTarget) -> float:
        require_two_classes(target)
        shares, tested = _confusion(predictions, target), target.counts > 0
        return float(np.mean(1 - shares.diagonal()[tested] / shares.sum(axis=1)[tested]))


class MCC(ClassMeasure):
    """Matthews' correlation between labels and classes: 1 is perfect, and 0 is chance."""

    name = "mcc"
    reads = ("labels",)
    greater_is_better = True

    def of_classes(self, predictions: Predictions, target: ClassTarget) -> float:
        require_two_classes(target)
        shares = _confusion(predictions, target)
        true, given = shares.sum(axis=1), shares.sum(axis=0)
        if np.count_nonzero(given) < 2:
            raise NotAvailableError("The model gives every example the same label.")
        covariance = shares.trace() - true @ given
        return float(covariance / np.sqrt((1 - true @ true) * (1 - given @ given)))


class _OfLabels(OneAgainstRest):
    reads = ("labels",)
    unit = "fraction"

    def averaged(self, predictions: Predictions, target: ClassTarget) -> list[int]:
        indices: list[int] = np.union1d(target.values, predictions.labels).tolist()
        return indices


class Precision(_OfLabels):
    """Of the examples that get a label, the share that are of that class. Also called purity."""

    name = "precision"

    def of_class(self, predictions: Predictions, target: ClassTarget, index: int) -> float:
        if not (given := predictions.labels == index).any():
            label = target.classes[index]
            raise NotAvailableError(f"The model gives no example the label '{label}'.")
        return target[given].mean(target.values[given] == index)


class Recall(OneAgainstRest):
    """Of the examples of a class, the share that get its label. Also called completeness."""

    name = "recall"
    reads = ("labels",)
    unit = "fraction"

    def of_class(self, predictions: Predictions, target: ClassTarget, index: int) -> float:
        require_class(target, index)
        members = target.values == index
        return target[members].mean(predictions.labels[members] == index)


class F1(_OfLabels):
    """The harmonic mean of a class's precision and recall."""

    name = "f1"

    def of_class(self, predictions: Predictions, target: ClassTarget, index: int) -> float:
        true, given = target.values == index, predictions.labels == index
        if not given.any():
            require_class(target, index)
        return 2 * target.mean(true & given) / (target.mean(true) + target.mean(given))


class Cost(ClassMeasure):
    """The mean cost of the labels, where each kind of mistake has its own price."""

    name = "cost"
    reads = ("labels",)

    matrix: dict[str, dict[str, float]] | list[list[float]] = param(
        "The cost by true class and then by label, as in `{sick: {well: 10}}`, where a mistake"
        " that is left out costs 1. Or a row for each true class, in the classes' order."
    )

    def of_classes(self, predictions: Predictions, target: ClassTarget) -> float:
        return target.mean(self._costs(target)[target.values, predictions.labels])

    def _costs(self, target: ClassTarget) -> Floats:
        n_classes = len(target.classes)
        if isinstance(self.matrix, list):
            if [len(row) for row in self.matrix] != [n_classes] * n_classes:
                order = ", ".join(map(str, target.classes))
                message = f"Give {n_classes} rows of {n_classes} costs, in the order {order}."
                raise InputError(message, ("matrix",))
            return np.array(self.matrix)
        costs = 1 - np.eye(n_classes)
        for true, row in self.matrix.items():
            index = index_of(true, target, "matrix", true)
            for given, cost in row.items():
                costs[index, index_of(given, target, "matrix", true, given)] = cost
        return costs
