"""What the measures of one class, or of every class in turn, have in common."""

from abc import abstractmethod
from typing import Any

import numpy as np

from hedgerow import (
    ClassTarget,
    InputError,
    Measure,
    NotAvailableError,
    Predictions,
    Target,
    UncertainData,
    param,
)


class ClassMeasure(Measure):
    """A measure that needs to know the classes."""

    uses_weights = True

    @abstractmethod
    def of_classes(self, predictions: Predictions, target: ClassTarget) -> float:
        """Compute the measure."""

    def evaluate_predictions(
        self, predictions: Predictions, data: UncertainData, target: Target
    ) -> float:
        assert isinstance(target, ClassTarget)
        return self.of_classes(predictions, target)


class OneAgainstRest(ClassMeasure):
    """A measure of one class against the rest, or its plain mean over classes."""

    greater_is_better = True

    of: str | int | float | bool | None = param(
        "The class. Default: the mean over the classes.", default=None
    )

    @property
    def default_label(self) -> str:
        return self.name if self.of is None else f"{self.name}_{self.of}"

    @abstractmethod
    def of_class(self, predictions: Predictions, target: ClassTarget, index: int) -> float:
        """Compute the measure for the class with this index."""

    def averaged(self, predictions: Predictions, target: ClassTarget) -> list[int]:
        """The classes that the mean is over: those that the examples have."""
        return np.flatnonzero(target.counts).tolist()

    def of_classes(self, predictions: Predictions, target: ClassTarget) -> float:
        if self.of is None:
            indices = self.averaged(predictions, target)
        else:
            indices = [index_of(self.of, target, "of")]
        return float(np.mean([self.of_class(predictions, target, index) for index in indices]))


def index_of(label: Any, target: ClassTarget, *keys: str) -> int:
    """The index of the class that the parameter at `keys` names."""
    try:
        return target.index(label)
    except InputError as error:
        raise error.under(*keys) from None


def require_class(target: ClassTarget, index: int) -> None:
    if not target.counts[index]:
        raise NotAvailableError(f"No example of the class '{target.classes[index]}' was tested.")


def require_two_classes(target: ClassTarget) -> None:
    if np.count_nonzero(target.counts) < 2:
        only = target.classes[target.values[0]]
        raise NotAvailableError(f"Every example that was tested is of the class '{only}'.")
