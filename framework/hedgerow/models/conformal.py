"""Label sets and intervals, from how a learner did on examples that it had not seen.

The method is that of Vovk, "Cross-conformal predictors", within each class.
"""

import math
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hedgerow.arrays import Bools, Floats
from hedgerow.data.target import ClassTarget, Target
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import DataWarning
from hedgerow.interfaces.learner import Learner
from hedgerow.interfaces.predictions import Predictions
from hedgerow.models.folds import cross_predictions

_FOLDS = 3
#: With this many held-out scores in every class, no further fold is fitted.
_ENOUGH = 1000
_MOST_KEPT = 5000


def held_out_scores(
    fitted: Learner, data: UncertainData, target: Target, seed: int
) -> list[Floats] | None:
    """Sorted scores of held-out examples, or None for a learner that has no use for them.

    For classes: for each, the probabilities that it was given by its own members. For a number
    without a distribution: one array, of the residuals.
    """
    is_classes = isinstance(target, ClassTarget)
    if not ("probabilities" in fitted.gives if is_classes else "quantiles" not in fitted.gives):
        return None
    classes = target.values if is_classes else np.zeros(len(target), np.intp)

    def scores_of(predicted: Floats, truth: NDArray[Any]) -> Floats:
        own: Floats = predicted[np.arange(len(truth)), truth] if is_classes else truth - predicted
        return own

    if fitted.held_out_ is not None:
        scores = scores_of(fitted.held_out_, target.values)
    else:
        scores = np.full(len(target), np.nan)
        for rows, given in cross_predictions(fitted, data, target, _FOLDS, seed):
            if is_classes and not given.has("probabilities"):
                return None
            predicted = given.probabilities if is_classes else given.values
            scores[rows] = scores_of(predicted, target.values[rows])
            if np.bincount(classes, np.isfinite(scores)).min() >= _ENOUGH:
                break
    usable = np.isfinite(scores) & (target.weights > 0)
    kept = [
        kept_scores(scores[usable & (classes == k)], seed) for k in range(fitted.n_classes_ or 1)
    ]
    return kept if usable.any() or is_classes else None


def kept_scores(scores: Floats, seed: int) -> Floats:
    """Sorted, and few enough for a model file. A random subset is as valid as the whole."""
    return np.sort(np.random.default_rng(seed).permutation(scores)[:_MOST_KEPT])


def label_sets(
    probabilities: Floats, scores: Sequence[Floats], classes: NDArray[Any], coverage: float
) -> Bools:
    """Which classes each example's set has, (N, K)."""
    ranks = [_rank(1 - coverage, len(own)) for own in scores]
    if small := [f"'{label}'" for label, rank in zip(classes, ranks, strict=True) if not rank]:
        needed = math.ceil(round(coverage / (1 - coverage), 6))
        message = (
            f"A coverage of {coverage:g} takes {needed:,} held-out examples of a class, so every"
            f" label set has {', '.join(small)}. Train on more, or lower the coverage."
        )
        warnings.warn(message, DataWarning, stacklevel=1)
    least = [own[rank - 1] if rank else 0.0 for own, rank in zip(scores, ranks, strict=True)]
    return probabilities >= np.array(least)


def with_intervals(given: Predictions, residuals: Floats) -> Predictions:
    """The predictions, with the quantiles of sorted residuals around each value."""

    def quantiles(levels: Floats) -> Floats:
        offsets = np.quantile(residuals, levels, method="weibull")  # Level k / (n + 1) is rank k.
        table: Floats = given.values[:, None] + offsets
        return table

    return given.replace(quantiles=quantiles)


def warn_if_too_few(residuals: Floats, coverage: float) -> None:
    if not _rank((1 - coverage) / 2, len(residuals)):
        message = (
            f"With {len(residuals)} held-out examples, intervals cover less than {coverage:g}."
            " Train on more, or lower the coverage."
        )
        warnings.warn(message, DataWarning, stacklevel=1)


def _rank(share: float, count: int) -> int:
    """How many of the lowest scores a new one may fall among, with a chance of at most `share`."""
    return min(math.floor(round(share * (count + 1), 6)), count)
