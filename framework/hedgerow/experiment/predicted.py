"""A model's predictions beside the truth, and how much a measure of them varies by chance."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from hedgerow.arrays import Bools, Floats, Ints
from hedgerow.data.target import NumericTarget, Target
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import NotAvailableError
from hedgerow.interfaces.guarantee import Guarantee
from hedgerow.interfaces.learner import Learner
from hedgerow.interfaces.measure import Measure, take_measure
from hedgerow.interfaces.predictions import Predictions
from hedgerow.interfaces.uncertainty import UncertaintyModel

ARRAY_OUTPUTS = ("labels", "values", "scores", "probabilities")
_STEPS, _NOISE_STEPS, _ROWS_PER_BLOCK = 100, 31, 1000


@dataclass(frozen=True, eq=False)
class Predicted:
    """Some examples, what a model predicts for them, and the truth."""

    predictions: Predictions
    data: UncertainData
    target: Target

    @classmethod
    def of(cls, fitted: Learner, data: UncertainData, target: Target) -> Self:
        """With quantiles that are for the targets as they were measured."""
        given = fitted.predictions(data)
        if given.of_true_target and isinstance(target, NumericTarget) and target.std.any():
            blurred = partial(_with_noise, given.quantiles, target.std)
            given = given.replace(quantiles=blurred, of_true_target=False)
        return cls(given, data, target)

    def measure(self, measure: Measure) -> float:
        """NaN if the measure is not available."""
        try:
            return take_measure(measure, self.predictions, self.data, self.target)
        except NotAvailableError:
            return math.nan

    def jackknife(self, measures: Sequence[Measure], n_blocks: int) -> list[list[float]]:
        """For each measure, its value without each block of examples in turn.

        Groups are dealt whole into the blocks, in the same way for every model.
        """
        groups = np.unique(self.target.groups, return_inverse=True)[1]
        blocks = np.random.default_rng(0).permutation(groups.max() + 1)[groups] % n_blocks
        left_out: list[list[float]] = [[] for _ in measures]
        answers = _Answers()
        for block in range(blocks.max() + 1) if blocks.any() else []:
            rest = self._take(np.flatnonzero(blocks != block), answers)
            for values, measure in zip(left_out, measures, strict=True):
                values.append(rest.measure(measure))
        return left_out

    def _take(self, rows: Ints, answers: "_Answers") -> Self:
        whole = self.predictions
        outputs = {name: a[rows] for name, a in vars(whole).items() if name in ARRAY_OUTPUTS}
        if whole.has("quantiles"):
            outputs["quantiles"] = lambda levels: answers.get(whole.quantiles, levels)[rows]
        if whole.has("guarantee"):
            outputs["guarantee"] = _PartOfGuarantee(self, rows, answers)
        if whole.has("boundary"):
            outputs["boundary"] = whole.boundary.take(rows)
        return type(self)(whole.replace(**outputs), self.data[rows], self.target[rows])


def _with_noise(quantiles: Callable[[Floats], Floats], std: Floats, levels: Floats) -> Floats:
    """The quantiles of each number plus Gaussian noise, from the sums of equal steps of both."""
    from scipy.special import ndtri

    own = quantiles((np.arange(_STEPS) + 0.5) / _STEPS)
    noise = ndtri((np.arange(_NOISE_STEPS) + 0.5) / _NOISE_STEPS)
    noise /= noise.std()
    table = np.empty((len(std), len(levels)))
    for start in range(0, len(std), _ROWS_PER_BLOCK):
        rows = slice(start, start + _ROWS_PER_BLOCK)
        sums = own[rows, :, None] + std[rows, None, None] * noise
        ordered = np.sort(sums.reshape(len(sums), -1))
        table[rows] = ordered[:, (levels * ordered.shape[1]).astype(int)]
    return table


class _Answers:
    """Remembers what the predictions of all the examples gave, since asking again can be slow."""

    def __init__(self) -> None:
        self._known: dict[object, Any] = {}

    def get(self, ask: Callable[..., Any], *arguments: Any) -> Any:
        plain = (a.tobytes() if isinstance(a, np.ndarray) else repr(a) for a in arguments)
        if (key := (ask, *plain)) not in self._known:
            self._known[key] = ask(*arguments)
        return self._known[key]


@dataclass(frozen=True, eq=False)
class _PartOfGuarantee(Guarantee):
    whole: Predicted
    rows: Ints
    answers: _Answers

    def holds(self, labels: Ints, uncertainty: UncertaintyModel | None) -> Bools:
        every = self.whole.target.values.copy()
        every[self.rows] = labels
        holds: Bools = self.answers.get(self.whole.predictions.guarantee.holds, every, uncertainty)
        return holds[self.rows]

    def value_range(self, uncertainty: UncertaintyModel | None) -> tuple[Floats, Floats]:
        low, high = self.answers.get(self.whole.predictions.guarantee.value_range, uncertainty)
        return low[self.rows], high[self.rows]
