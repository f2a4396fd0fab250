"""Predictions for training examples, each from a fit that did not see it."""

import warnings
from collections.abc import Iterator

import numpy as np

from hedgerow.arrays import Bools
from hedgerow.data.target import Target
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import SolverError
from hedgerow.interfaces.learner import Learner
from hedgerow.interfaces.predictions import Predictions


def cross_predictions(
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
