"""A model's predictions beside the truth, and how much a measure of them varies by chance."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from hedgerow.data.target import Target
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import NotAvailableError
from hedgerow.interfaces.measure import Measure, score
from hedgerow.interfaces.predictions import Predictions
from hedgerow.models.model import Model


class Predicted(NamedTuple):
    """What a model predicts for some examples; those, after the transforms; and the truth."""

    predictions: Predictions
    data: UncertainData
    target: Target

    @classmethod
    def of(
        cls, model: Model, data: UncertainData, prepared: UncertainData, target: Target
    ) -> "Predicted":
        if model.learner.role == "constant":
            # The floor depends neither on a model to fill gaps, nor on how far out a row lies.
            prepared = prepared.filled(0.0)._with(limits=None, _unknown={})
            predictions = model._own_predictions(prepared)
        else:
            predictions = model._predict(data, prepared)
        return cls(predictions.as_measured(target), prepared, target)

    def measure(self, measure: Measure) -> float:
        """NaN if the measure is not available."""
        try:
            return score(measure, *self)
        except NotAvailableError:
            return math.nan

    def jackknife(self, measures: Sequence[Measure], n_blocks: int) -> list[list[float]]:
        """For each measure, its value without each block of examples in turn.

        Groups are dealt whole into the blocks, in the same way for every model.
        """
        groups = np.unique(self.target.groups, return_inverse=True)[1]
        blocks = np.random.default_rng(0).permutation(groups.max() + 1)[groups] % n_blocks
        whole = self.predictions
        if whole.has("quantiles"):  # Every block asks for the same levels.
            known = cache(lambda levels: self.predictions.quantiles(np.array(levels)))
            whole = whole.replace(quantiles=lambda levels: known(tuple(levels)))
        left_out: list[list[float]] = [[] for _ in measures]
        for block in range(blocks.max() + 1) if blocks.any() else []:
            rows = np.flatnonzero(blocks != block)
            rest = Predicted(whole.take(rows), self.data[rows], self.target[rows])
            for values, measure in zip(left_out, measures, strict=True):
                values.append(rest.measure(measure))
        return left_out
