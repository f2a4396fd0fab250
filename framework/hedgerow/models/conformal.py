"""Label sets and intervals, from how a learner did on examples that it had not seen.

The method is that of Vovk, "Cross-conformal predictors", within each class.
"""

import math
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hedgerow.arrays import Bools, Floats, Ints
from hedgerow.data.target import ClassTarget
from hedgerow.errors import DataWarning
from hedgerow.interfaces.distributions import midpoints
from hedgerow.interfaces.predictions import Predictions
from hedgerow.models.held_out import HeldOutPredictions

_MOST_KEPT = 5000


def conformity_scores(held: HeldOutPredictions, seed: int) -> list[Floats] | None:
    """For each class, the probabilities that its own members gave it; for a number, residuals."""
    given = held.predictions
    if given.has("values"):
        return [kept_scores(held.residuals, seed)]
    if not given.has("probabilities"):
        return None
    assert isinstance(held.target, ClassTarget)
    rows, certain = held.target.as_certain()
    return class_scores(given.probabilities[rows], certain.values, seed, certain.weights)


def class_scores(
    probabilities: Floats, truth: Ints, seed: int, weights: Floats | None = None
) -> list[Floats]:
    weights = np.ones(len(truth)) if weights is None else weights
    return [
        kept_scores(_unweighted(column[truth == k], weights[truth == k]), seed)
        for k, column in enumerate(probabilities.T)
    ]


def _unweighted(scores: Floats, weights: Floats) -> Floats:
    """Scores of equal weight with the same distribution, as many as the effective sample size."""
    if not (len(scores) and np.ptp(weights)):
        return scores
    levels = midpoints(max(1, int(weights.sum() ** 2 / (weights @ weights))))
    return np.quantile(scores, levels, weights=weights, method="inverted_cdf")


def kept_scores(scores: Floats, seed: int) -> Floats:
    """Sorted, and few enough for a model file. A random subset is as valid as the whole."""
    return np.sort(np.random.default_rng(seed).permutation(scores)[:_MOST_KEPT])


def label_sets(
    probabilities: Floats, scores: Sequence[Floats], classes: NDArray[Any], coverage: float
) -> Bools:
    """Which classes cannot be ruled out for each example, (N, K)."""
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


def nested(members: Bools, probabilities: Floats, labels: Ints) -> Bools:
    """The sets, with the label and every class likelier than a member. Coverage only grows."""
    members = members | (labels[:, None] == np.arange(members.shape[1]))
    least = probabilities.min(axis=1, where=members, initial=1.0, keepdims=True)
    return np.where(probabilities > least, True, members)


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
