"""What a model predicted for the examples that it was not trained on."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hedgerow.arrays import Floats, Ints, ratio
from hedgerow.data.target import ClassTarget, Target
from hedgerow.experiment.predicted import ARRAY_OUTPUTS
from hedgerow.experiment.study import Study
from hedgerow.interfaces.predictions import Predictions
from hedgerow.models.encoding import decode, encode_array

#: The probabilities of the central intervals that are kept of a predicted distribution.
COVERAGES = (0.2, 0.5, 0.7, 0.8, 0.9, 0.95)


def pack(predictions: Predictions) -> str:
    """The outputs that `HeldOut` holds, as text that a worker can send and the journal can keep."""
    arrays = {name: a for name, a in vars(predictions).items() if name in ARRAY_OUTPUTS}
    if predictions.has("probabilities"):
        arrays.pop("scores", None)
    if predictions.has("labels"):
        arrays["labels"] = predictions.labels.astype(np.min_scalar_type(predictions.labels.max()))
    if predictions.has("quantiles"):
        levels = (1 + np.outer(COVERAGES, [-1, 1])) / 2
        arrays["intervals"] = predictions.quantiles(levels.ravel()).reshape(-1, *levels.shape)
    return json.dumps({name: encode_array(array) for name, array in arrays.items()})


@dataclass(frozen=True, eq=False, kw_only=True)
class HeldOut:
    """The N predictions of all splits, one split after another. What the model lacks is None.

    Attributes
    ----------
    splits, rows : (N,), each prediction's split, and its example in the study's data.
    target : the truth.
    predicted : (N,), labels or values, in the form of `target.values`.
    probabilities, scores : (N, K). Scores are kept only where there are no probabilities.
    intervals : (N, len(COVERAGES), 2), the ends of each central interval.
    """

    splits: Ints
    rows: Ints
    target: Target
    predicted: NDArray[Any]
    probabilities: Floats | None = None
    scores: Floats | None = None
    intervals: Floats | None = None

    @classmethod
    def of(cls, study: Study, packed: Sequence[str]) -> Self | None:
        """From what `pack` gave on each split, leaving out those that failed. None if all did."""
        parts = {split: decode(json.loads(text)) for split, text in enumerate(packed) if text}
        if not parts:
            return None
        shared = set.intersection(*map(set, parts.values()))
        arrays = {name: np.concatenate([p[name] for p in parts.values()]) for name in shared}
        predicted = arrays.pop("labels").astype(int) if "labels" in shared else arrays.pop("values")
        tested = [study.folds[split].test for split in parts]
        rows = np.concatenate(tested)
        splits = np.repeat(list(parts), list(map(len, tested)))
        return cls(
            splits=splits, rows=rows, target=study.target[rows], predicted=predicted, **arrays
        )

    @property
    def losses(self) -> Floats:
        """How wrong each prediction is."""
        return self.target.losses(self.predicted)

    def evidence(self, index: int) -> Floats | None:
        """What ranks the examples for a class: its probability, or else its score."""
        if self.probabilities is not None:
            return self.probabilities[:, index]
        if (scores := self.scores) is None:
            return None
        return scores[:, index] - scores[:, 1 - index] if scores.shape[1] == 2 else scores[:, index]

    @cached_property
    def confusion(self) -> "Confusion | None":
        """None unless the target has classes."""
        if not isinstance(self.target, ClassTarget):
            return None
        count, truth = len(self.target.classes), self.target.values
        matrix = np.bincount(truth * count + self.predicted, minlength=count**2)
        first = np.unique(self.rows, return_index=True)[1]
        return Confusion(self.target.classes, self.target[first].counts, matrix.reshape(count, -1))


@dataclass(frozen=True, eq=False)
class Confusion:
    """`matrix` counts predictions by true class and label. `counts` has each example only once."""

    classes: NDArray[Any]
    counts: Ints
    matrix: Ints

    @property
    def precision(self) -> Floats:
        """NaN for a class that is never predicted."""
        return self._right_among(self.matrix.sum(axis=0))

    @property
    def recall(self) -> Floats:
        """NaN for a class that is never tested."""
        return self._right_among(self.matrix.sum(axis=1))

    def _right_among(self, totals: Ints) -> Floats:
        return ratio(self.matrix.diagonal().astype(float), totals.astype(float), np.nan)
