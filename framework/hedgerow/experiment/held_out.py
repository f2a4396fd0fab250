"""What a model predicted for the examples that it was not trained on."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hedgerow.arrays import Bools, Floats, Ints, Rows, Signs, ratio
from hedgerow.data.target import ClassTarget, NumericTarget, Target
from hedgerow.experiment.statistics import Estimate
from hedgerow.experiment.study import Study
from hedgerow.interfaces.predictions import Predictions
from hedgerow.models.encoding import decode, encode_array

#: The probabilities of the central intervals that are kept of a predicted distribution.
COVERAGES = (0.2, 0.5, 0.7, 0.8, 0.9, 0.95)
_LEAST_FOR_FIFTHS = 25
_ALL = slice(None)


def pack(predictions: Predictions, target: Target) -> str:
    """What `CVPredictions` holds, as text that a worker can send and the journal can keep."""
    arrays = predictions.arrays()
    if predictions.has("probabilities"):
        arrays.pop("scores", None)
    if predictions.has("labels"):
        arrays["labels"] = predictions.labels.astype(np.min_scalar_type(predictions.labels.max()))
    if predictions.has("quantiles"):
        levels = (1 + np.outer(COVERAGES, [-1, 1])) / 2
        arrays["intervals"] = predictions.quantiles(levels.ravel()).reshape(-1, *levels.shape)
        just_below = np.nextafter(target.values, -np.inf)
        arrays["pit"] = predictions.cdf(np.column_stack([just_below, target.values]))
    return json.dumps({name: encode_array(array) for name, array in arrays.items()})


@dataclass(frozen=True, eq=False, kw_only=True)
class CVPredictions:
    """The N predictions of all splits, one split after another. What the model lacks is None.

    Attributes
    ----------
    splits, rows : (N,), each prediction's split, and its example in the study's data.
    predicted : (N,), labels or values, in the form of `target.values`.
    probabilities, scores : (N, K). Scores are kept only where there are no probabilities.
    intervals : (N, len(COVERAGES), 2), the ends of each central interval.
    pit : (N, 2), the predicted chances of a number below the target's value, and of one up to it.
    """

    study: Study
    splits: Ints
    rows: Ints
    predicted: NDArray[Any]
    probabilities: Floats | None = None
    scores: Floats | None = None
    intervals: Floats | None = None
    pit: Floats | None = None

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
        return cls(study=study, splits=splits, rows=rows, predicted=predicted, **arrays)

    @cached_property
    def target(self) -> Target:
        return self.study.target[self.rows]

    @cached_property
    def noise_percentiles(self) -> Floats:
        """(N,), the share of the predictions whose example is less noisy, in percent."""
        noise = self.study.noisiness[self.rows]
        rising = np.sort(noise)
        ranks = (np.searchsorted(rising, noise) + np.searchsorted(rising, noise, "right")) / 2
        return np.asarray(100 * ranks / len(noise))

    @cached_property
    def fifths(self) -> list[Bools]:
        """Masks from the cleanest fifth to the noisiest. Empty for few or equally noisy rows."""
        parts = self.noise_percentiles // 20
        is_split = np.ptp(parts) and len(np.unique(self.rows)) >= _LEAST_FOR_FIFTHS
        return [parts == part for part in np.unique(parts)] if is_split else []

    @property
    def interval(self) -> Floats:
        """(N, 2), the ends of the central 90% intervals."""
        assert self.intervals is not None
        return self.intervals[:, COVERAGES.index(0.9)]

    @property
    def limits(self) -> Signs:
        """(N,), as a `NumericTarget`'s."""
        if isinstance(self.target, NumericTarget):
            return self.target.limits
        return np.zeros(len(self.rows), np.int8)

    def coverage(self, level: float, among: Rows = _ALL) -> Estimate:
        """The share of the targets that the central intervals at one of `COVERAGES` hold."""
        assert self.intervals is not None
        (lower, upper), truth = self.intervals[:, COVERAGES.index(level)].T, self.target.values
        chance = np.diff(self.pit_below(np.array([1 - level, 1 + level]) / 2))[:, 0]
        return self.mean(np.where(self.limits, chance, (lower <= truth) & (truth <= upper)), among)

    def pit_below(self, levels: Floats) -> Floats:
        """(N, len(levels)), the chance that each target is below its prediction's quantiles.

        It is 0 or 1 for a measured value. A limit, or a value on which the prediction piles up, is
        spread evenly over the quantiles that it may stand for.
        """
        assert self.pit is not None
        low = np.where(self.limits < 0, 0.0, self.pit[:, 0])[:, None]
        high = np.where(self.limits > 0, 1.0, self.pit[:, 1])[:, None]
        return np.where(levels >= high, 1.0, ratio(levels - low, high - low).clip(0, 1))

    def mean(self, values: NDArray[Any], among: Rows = _ALL) -> Estimate:
        """The weighted mean of a value of each prediction. An example tested twice counts once."""
        examples = np.unique(self.rows[among], return_inverse=True)[1]
        means = np.bincount(examples, values[among]) / np.bincount(examples)
        return Estimate.of_examples(means, np.bincount(examples, self.target.weights[among]))

    def loss(self, among: Rows = _ALL) -> Estimate:
        return self.mean(self.target.losses(self.predicted), among)

    @cached_property
    def confusion(self) -> Floats:
        """(K, K), the weight of the predictions by true class and label. (0, 0) for a number."""
        if not isinstance(self.target, ClassTarget):
            return np.empty((0, 0))
        matrix = np.zeros((len(self.target.classes),) * 2)
        np.add.at(matrix, (self.target.values, self.predicted), self.target.weights)
        return matrix

    @property
    def recall(self) -> Floats:
        """(K,), with NaN for a class that is never tested."""
        return ratio(self.confusion.diagonal(), self.confusion.sum(axis=1), np.nan)

    def by_class(self) -> list[dict[str, Any]]:
        """Each class's count of tested examples, precision and recall. Empty for a number."""
        if not isinstance(tested := self.study.target[np.unique(self.rows)], ClassTarget):
            return []
        precision = ratio(self.confusion.diagonal(), self.confusion.sum(axis=0), np.nan)
        figures = zip(tested.classes.tolist(), tested.counts, precision, self.recall, strict=True)
        keys = ("class", "count", "precision", "recall")
        return [dict(zip(keys, one, strict=True)) for one in figures]
