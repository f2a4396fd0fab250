"""`Predictions`: what a fitted learner says about some examples."""

from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hedgerow.arrays import Floats, Ints
from hedgerow.data.target import ClassTarget, NumericTarget, Target
from hedgerow.errors import NotAvailableError
from hedgerow.interfaces.distributions import Quantiles, cdf, with_noise
from hedgerow.interfaces.guarantee import (
    ClippedGuarantee,
    DecisionBoundary,
    Guarantee,
    PartialGuarantee,
)

Output = Literal[
    "labels", "values", "scores", "probabilities", "quantiles", "boundary", "guarantee"
]

_ARRAYS = ("labels", "values", "scores", "probabilities")
_LACKING = {
    "labels": "The model predicts a number, not a class.",
    "values": "The model predicts a class, not a number.",
    "scores": "The model gives no scores.",
    "probabilities": "The model gives no probabilities. Set `calibrate: true`, or `loss: probit`.",
    "quantiles": "The model predicts no distribution. Set `calibrate: true`.",
    "boundary": "This needs the decision boundary of an SVM, which the model does not have.",
    "guarantee": "The model gives no guarantee. `svm` does, and for classes so does `certified`.",
}


class Predictions:
    """What a fitted learner says about N examples. A learner gives the outputs that it has.

    Each output is an attribute. Reading one that the learner did not give raises
    `NotAvailableError`, so a measure can simply read what it needs.

    Parameters
    ----------
    labels : (N,), each example's class as an index from 0. Default: the class of highest
        probability, or else of highest score.
    values : (N,), the predicted numbers, for a numeric target.
    scores : (N, K). A higher score is more evidence for that class.
    probabilities : (N, K). Each row sums to 1.
    quantiles : a function from Q levels between 0 and 1 to the numbers' quantiles, (N, Q).
    of_true_target : whether those leave out the target's own error bars. If so, they are added
        before a measure compares the quantiles with measured targets.
    boundary : the decision boundary, for a model that has one.
    guarantee : what the model promises over each example's set. Default: the boundary's.

    Examples
    --------
    >>> predictions = Predictions(probabilities=np.array([[0.2, 0.8]]))
    >>> predictions.has("probabilities"), predictions.has("boundary")
    (True, False)
    """

    labels: Ints
    values: Floats
    scores: Floats
    probabilities: Floats
    quantiles: Quantiles
    of_true_target: bool = False
    boundary: DecisionBoundary
    guarantee: Guarantee

    def __init__(
        self,
        *,
        labels: Ints | None = None,
        values: Floats | None = None,
        scores: Floats | None = None,
        probabilities: Floats | None = None,
        quantiles: Quantiles | None = None,
        of_true_target: bool = False,
        boundary: DecisionBoundary | None = None,
        guarantee: Guarantee | None = None,
    ) -> None:
        outputs = {
            "labels": labels,
            "values": values,
            "scores": scores,
            "probabilities": probabilities,
            "quantiles": quantiles,
            "of_true_target": of_true_target or None,
            "boundary": boundary,
            "guarantee": guarantee,
        }
        vars(self).update({name: value for name, value in outputs.items() if value is not None})

    def has(self, output: Output) -> bool:
        """Say whether an output was given.

        Parameters
        ----------
        output : its name, such as "probabilities".

        Returns
        -------
        True if it can be read.
        """
        return output in vars(self)

    def replace(self, **outputs: Any) -> "Predictions":
        """Make a copy with other outputs.

        Parameters
        ----------
        **outputs : as for the constructor. None removes an output.

        Returns
        -------
        The copy.
        """
        return Predictions(**vars(self) | outputs)

    def cdf(self, values: ArrayLike) -> Floats:
        """Give the chance that each example's number is at most some values.

        Parameters
        ----------
        values : (N,), one for each example; (N, G); or (1, G) for the same G for all.

        Returns
        -------
        The chances, of shape (N,) or (N, G).
        """
        given = np.asarray(values, dtype=float)
        chances = cdf(self.quantiles, given.reshape(len(given), -1))
        return chances if given.ndim == 2 else chances[:, 0]

    def within(self, low: float, high: float) -> "Predictions":
        """Keep numbers, their quantiles and their guaranteed bounds inside a range.

        Parameters
        ----------
        low, high : its ends, which may be infinite.

        Returns
        -------
        The clipped predictions.
        """
        outputs: dict[str, Any] = {"values": self.values.clip(low, high)}
        if self.has("quantiles"):
            outputs["quantiles"] = lambda levels: self.quantiles(levels).clip(low, high)
        if self.has("guarantee"):
            outputs["guarantee"] = ClippedGuarantee(self.guarantee, low, high)
        return self.replace(**outputs)

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Return those of labels, values, scores and probabilities that were given, by name."""
        return {name: array for name, array in vars(self).items() if name in _ARRAYS}

    def take(self, rows: Ints) -> "Predictions":
        """Select examples.

        Parameters
        ----------
        rows : their indices, which may repeat.

        Returns
        -------
        The predictions for those examples.
        """
        arrays = self.arrays()
        outputs: dict[str, Any] = {name: array[rows] for name, array in arrays.items()}
        if self.has("quantiles"):
            outputs["quantiles"] = lambda levels: self.quantiles(levels)[rows]
        if self.has("guarantee"):
            count = len(next(iter(arrays.values())))
            outputs["guarantee"] = PartialGuarantee(self.guarantee, rows, count)
        if self.has("boundary"):
            outputs["boundary"] = self.boundary.take(rows)
        return self.replace(**outputs)

    def as_measured(self, target: Target) -> "Predictions":
        """Restate the predictions for targets as they were measured, error bars included.

        Parameters
        ----------
        target : the examples' truth.

        Returns
        -------
        Predictions that can be compared with `target.values`.
        """
        if not (self.of_true_target and isinstance(target, NumericTarget) and target.std.any()):
            return self
        return self.replace(quantiles=with_noise(self.quantiles, target), of_true_target=False)

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name in _LACKING:
                raise NotAvailableError(_LACKING[name])
            raise AttributeError(f"Predictions have no output '{name}'.")


def placeholder_predictions(target: Target, count: int) -> Predictions:
    """Predictions of the right form for `count` examples, with all that needs no boundary."""
    if isinstance(target, ClassTarget):
        even = np.full((count, len(target.classes)), 1 / len(target.classes))
        return Predictions(labels=even.argmax(axis=1), scores=even, probabilities=even)
    values = np.zeros(count)
    return Predictions(values=values, quantiles=lambda levels: values[:, None] + levels)
