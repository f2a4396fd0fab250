"""Predictions for training examples, each from a fit that did not see it."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from hedgerow.arrays import Bools, Floats, Ints
from hedgerow.data.target import NumericTarget, Target
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import SolverError
from hedgerow.interfaces.distributions import midpoints
from hedgerow.interfaces.learner import Learner
from hedgerow.interfaces.predictions import Predictions


@dataclass(frozen=True, eq=False)
class HeldOutPredictions:
    """The held-out predictions that calibration, label sets, intervals and priors all read.

    Attributes
    ----------
    rows : (n,), the training examples that were held out, all of a weight above zero.
    target : their truth.
    predictions : their labels, scores, probabilities or values.
    """

    rows: Ints
    target: Target
    predictions: Predictions

    @classmethod
    def of(
        cls,
        fitted: Learner,
        data: UncertainData,
        target: Target,
        seed: int,
        n_folds: int,
        enough: int | None = None,
    ) -> Self | None:
        """The learner's own predictions, or else those of further fits; None if rows are few.

        No further fold is fitted once every class has `enough` predictions.
        """
        if (own := fitted.held_out_) is not None:
            rows = np.flatnonzero(np.isfinite(own.reshape(len(own), -1)).all(axis=1))
            outputs: dict[str, Any] = {"values": own[rows]}
            if fitted.n_classes_:
                outputs = {"probabilities": own[rows], "labels": own[rows].argmax(axis=1)}
            parts = [(rows, outputs)]
        else:
            parts, counts = [], np.zeros(fitted.n_classes_ or 1)
            for held, given in _cross_predictions(fitted, data, target, n_folds, seed):
                parts.append((np.flatnonzero(held), given.arrays()))
                counts += getattr(target[held], "counts", held.sum())
                if enough and counts.min() >= enough:
                    break
        if not any(target.weights[rows].any() for rows, _ in parts):
            return None
        rows = np.concatenate([rows for rows, _ in parts])
        order = np.argsort(rows)
        kept = order[target.weights[rows[order]] > 0]
        outputs = {name: np.concatenate([p[name] for _, p in parts])[kept] for name in parts[0][1]}
        return cls(rows[kept], target[rows[kept]], Predictions().replace(**outputs))

    @property
    def residuals(self) -> Floats:
        """A sample of the numbers less their predictions, in which limits have been allowed for."""
        residuals: Floats = self.target.values - self.predictions.values
        assert isinstance(self.target, NumericTarget)
        if not (self.target.limits.any() or np.ptp(self.target.weights)):
            return residuals
        shares, levels = replace(self.target, values=residuals).shares(), midpoints(len(residuals))
        return np.quantile(residuals, levels, weights=shares, method="inverted_cdf")

    def scattered(self, predicted: Floats, count: int) -> Floats:
        """An array for these rows, as `Learner.held_out_` has it: with NaN for the others."""
        every = np.full((count, *predicted.shape[1:]), np.nan)
        every[self.rows] = predicted
        return every


def _cross_predictions(
    learner: Learner, data: UncertainData, target: Target, n_folds: int, seed: int
) -> Iterator[tuple[Bools, Predictions]]:
    """Each fold's rows and their predictions, for a learner that has fitted all of them already.

    Groups stay whole. One that holds the last example of a class is never held out, and a fold is
    skipped if too little is left to fit.
    """
    strata, groups = target.strata, target.groups
    for fold in target.folds(n_folds, [seed, 4]):
        needed = ~np.isin(strata, strata[~fold & (target.weights > 0)])
        held = fold & ~np.isin(groups, groups[needed])
        if not held.any() or target[~held].lacking():
            continue
        try:
            with warnings.catch_warnings(action="ignore"):  # The whole fit has given them.
                fitted = learner.fitted(data[~held], target[~held], seed)
                predictions = fitted.predictions(data[held])
        except (ValueError, SolverError):
            continue
        yield held, predictions
