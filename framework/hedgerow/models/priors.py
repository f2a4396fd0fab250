"""The classes' shares that probabilities assume, and changing them by Bayes' rule."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hedgerow.arrays import Floats, ratio
from hedgerow.data.target import ClassTarget, Target, class_index
from hedgerow.errors import InputError
from hedgerow.interfaces.learner import Learner
from hedgerow.models.held_out import HeldOutPredictions

#: The p-value below which held-out examples overrule the shares that a learner declares.
_SIGNIFICANCE = 1e-3
_STEPS = 50


def reweighted(probabilities: Floats, assumed: Floats, wanted: Floats) -> Floats:
    """The probabilities, (N, K), in a population with the `wanted` shares."""
    table = probabilities * ratio(wanted, assumed)
    table = np.where(table.any(axis=1, keepdims=True), table, wanted)
    table /= table.sum(axis=1, keepdims=True)
    return table


def assumed_shares(fitted: Learner, target: ClassTarget, held: HeldOutPredictions | None) -> Floats:
    """The shares, (K,), for which the learner's probabilities are right.

    They are those of its training weights, unless held-out examples show that it has reweighted
    the classes without saying so, as a library's own option for rare classes does.
    """
    from scipy.special import chdtri

    n_classes = fitted.n_classes_ or 0
    certain = target.as_certain()[1]
    declared = _shares_of(certain, fitted.training_weights(certain), n_classes)
    if not (held and held.predictions.has("probabilities")) or certain is not target:
        return declared
    truth, probabilities = held.target, held.predictions.probabilities.clip(1e-3)
    actual = _shares_of(truth, truth.weights, n_classes)
    if not actual.all():
        return declared

    def log_likelihood(assumed: Floats) -> float:
        table = reweighted(probabilities, assumed, actual)
        return truth.mean(np.log(table[np.arange(len(truth)), truth.values]))

    # The likeliest shares are those from which the reweighted probabilities average to the truth.
    likeliest = declared
    for _ in range(_STEPS):
        means = np.average(reweighted(probabilities, likeliest, actual), 0, truth.weights)
        likeliest = likeliest * means / actual
    size = truth.weights.sum() ** 2 / (truth.weights**2).sum()
    deviance = 2 * size * (log_likelihood(likeliest) - log_likelihood(declared))
    is_overruled = deviance > chdtri(n_classes - 1, _SIGNIFICANCE)
    return likeliest / likeliest.sum() if is_overruled else declared


def _shares_of(target: Target, weights: Floats, n_classes: int) -> Floats:
    shares: Floats = np.bincount(target.values, weights, n_classes) / weights.sum()
    return shares


def stated_shares(priors: Any, classes: NDArray[Any]) -> Floats:
    """A user's shares by label, as an array that sums to 1."""
    if not isinstance(priors, Mapping):
        example = ", ".join(f"{label}: {1 / len(classes):.2g}" for label in classes)
        raise InputError(f"Give each class's share, as in {{{example}}}.")
    shares = np.full(len(classes), np.nan)
    for label, share in priors.items():
        if not isinstance(share, Real) or not 0 <= float(share) < np.inf:
            raise InputError(f"'{label}' has the share {share!r}. Give a number, 0 or more.")
        shares[class_index(classes, label)] = share
    if (absent := np.isnan(shares)).any():
        raise InputError(f"The class '{classes[absent.argmax()]}' has no share. Give every one.")
    if not shares.any():
        raise InputError("Every share is 0. Give some class a share above 0.")
    shares /= shares.sum()
    return shares
