"""Weighing the members by how well they predict rows that they were not trained on.

A member has two weights: one for rows like the training rows, and one for noisier rows. A row mixes
them by its chance of being noisier. So a member that reads the class from the error bars can lead
on like data, and give way when the error bars change.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import ndtri

from hedgerow import ClassTarget, Floats, NumericTarget, Predictions, State, Target
from hedgerow_plugins.learners.ensemble import quantiles
from hedgerow_plugins.learners.ensemble.likelihoods import Classes, softmax

#: How firmly the weights are drawn to their start, in units of one example's loss.
_CLASS_PULL, _NUMBER_PULL = 5.0, 1.0
_AVERAGED = 0.3
_CALIBRATED_LEVELS = np.array([0.05, 0.25, 0.5, 0.75, 0.95])
#: With this many held-out rows, half of the calibration is applied.
_HALF_CALIBRATED = 10


@dataclass(frozen=True, eq=False)
class HeldOutSummaries:
    """M members' predictions for N held-out rows, some of them degraded copies.

    Attributes
    ----------
    summaries : (M, S, N).
    noisier : (N,), each row's chance of being a copy.
    """

    summaries: Floats
    noisier: Floats
    target: Target

    @property
    def counts(self) -> Floats:
        """Each row's weight, shared between like rows and noisier ones, (2, N)."""
        counts: Floats = np.array([1 - self.noisier, self.noisier]) * self.target.weights
        return counts


class Blend(State, ABC):
    """`weights` are (2, M): for rows like the training rows, and for noisier ones."""

    weights: Floats

    @abstractmethod
    def predictions(self, pooled: Floats) -> Predictions:
        """Turn what `pool` returned into predictions."""

    @abstractmethod
    def pool(self, summaries: Floats, noisier: Floats) -> Floats:
        """From the members' probabilities or quantiles, (M, S, N), to the blend's, (S, N)."""


class ClassBlend(Blend):
    """Adds up the members' evidence: their log probabilities, less the classes' log shares.

    The weights need not sum to 1, so they also calibrate the probabilities. A sum lets one member
    that is sure overrule the rest, which is costly far from the training data. So a share of the
    result is the plain weighted average of the probabilities.
    """

    prior: Floats

    @classmethod
    def fit(cls, held_out: HeldOutSummaries, start: Floats) -> Self:
        target = held_out.target
        assert isinstance(target, ClassTarget)
        prior = Classes.fit(target.values, target.weights, len(target.classes)).prior[:, None]
        truth = target.values == np.arange(len(prior))[:, None]

        def loss(evidence: Floats) -> tuple[Floats, Floats]:
            p = softmax(prior + evidence)
            return -np.log((p * truth).sum(axis=0) + 1e-300), p - truth

        evidence = replace(held_out, summaries=_evidence(held_out.summaries, prior))
        return cls(_best_weights(evidence, loss, start, _CLASS_PULL, sum_to_one=False), prior)

    def pool(self, summaries: Floats, noisier: Floats) -> Floats:
        added = softmax(
            self.prior + _weighted(self.weights, _evidence(summaries, self.prior), noisier)
        )
        averaged = _weighted(self.weights + 1e-9, summaries, noisier)
        pooled: Floats = (1 - _AVERAGED) * added + _AVERAGED * averaged / averaged.sum(axis=0)
        return pooled

    def predictions(self, pooled: Floats) -> Predictions:
        return Predictions(probabilities=pooled.T)


class NumberBlend(Blend):
    """Averages the members' quantiles, with the weights that give the least CRPS.

    Attributes
    ----------
    scores : (Q, 2). For each level, the normal score at which the average is read, so that as many
        held-out targets fall below it as should: on like rows, and on noisier ones.
    """

    scores: Floats

    @classmethod
    def fit(cls, held_out: HeldOutSummaries, start: Floats) -> Self:
        target = held_out.target
        assert isinstance(target, NumericTarget)
        # The members predict true values, and the held-out targets are measurements.
        misses = np.array([quantiles.blurred(own, target.std) for own in held_out.summaries])
        misses -= target.values
        misses /= max((quantiles.MASSES @ np.abs(misses)).mean(axis=1).min(), 1e-100)
        levels, masses = quantiles.LEVELS[:, None], quantiles.MASSES[:, None]

        def loss(miss: Floats) -> tuple[Floats, Floats]:
            size = np.sqrt(miss**2 + 0.01)  # The pinball loss, with its corner rounded.
            lean = 1 - 2 * levels
            return (masses * (size + lean * miss)).sum(axis=0), masses * (miss / size + lean)

        held_out = replace(held_out, summaries=misses)
        weights = _best_weights(held_out, loss, start, _NUMBER_PULL, sum_to_one=True)
        weights /= weights.sum(axis=1, keepdims=True)
        pooled = _weighted(weights, misses, held_out.noisier)
        scores = [_calibrated_scores(pooled, counts) for counts in held_out.counts]
        return cls(weights, np.hstack(scores))

    def pool(self, summaries: Floats, noisier: Floats) -> Floats:
        average = _weighted(self.weights, summaries, noisier)
        scores = self.scores @ [1 - noisier, noisier]
        return quantiles.interpolate(scores, quantiles.SCORES[:, None], average)

    def predictions(self, pooled: Floats) -> Predictions:
        means, at_levels = quantiles.MASSES @ pooled, partial(_at_levels, pooled)
        return Predictions(values=means, quantiles=at_levels, of_true_target=True)


def _evidence(probabilities: Floats, prior: Floats) -> Floats:
    evidence: Floats = np.log(probabilities + 1e-7) - prior
    return evidence


def _at_levels(pooled: Floats, levels: Floats) -> Floats:
    scores = ndtri(np.clip(levels, 1e-12, 1 - 1e-12))[:, None]
    return quantiles.interpolate(scores, quantiles.SCORES[:, None], pooled).T


def _weighted(weights: Floats, summaries: Floats, noisier: Floats) -> Floats:
    alike, degraded = np.tensordot(weights, summaries, 1)
    mixed: Floats = alike + noisier * (degraded - alike)
    return mixed


def _best_weights(
    held_out: HeldOutSummaries,
    loss: Callable[[Floats], tuple[Floats, Floats]],
    start: Floats,
    pull: float,
    *,
    sum_to_one: bool,
) -> Floats:
    """Weights of at least 0. `loss` gives each row's loss and its gradient in the weighted sum."""
    summaries, noisier, counts = held_out.summaries, held_out.noisier, held_out.target.weights
    regimes = held_out.counts

    def objective(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(start.shape)
        losses, slopes = loss(_weighted(weights, summaries, noisier))
        value = losses @ counts + pull * ((weights - start) ** 2).sum()
        gradient = regimes @ np.einsum("msn,sn->nm", summaries, slopes) + 2 * pull * (
            weights - start
        )
        return value / counts.sum(), gradient.ravel() / counts.sum()

    sums = np.kron(np.eye(2), np.ones(start.shape[1]))
    constraint = {"type": "eq", "fun": lambda flat: sums @ flat - 1, "jac": lambda flat: sums}
    found = minimize(
        objective,
        start.ravel(),
        jac=True,
        method="SLSQP",
        bounds=[(0, None)] * start.size,
        constraints=[constraint] if sum_to_one else [],
        options={"ftol": 1e-6, "maxiter": 50},
    )
    weights: Floats = found.x.reshape(start.shape).clip(0)
    return weights


def _calibrated_scores(misses: Floats, weights: Floats) -> Floats:
    """`misses` (Q, N) are held-out quantiles less their targets."""
    scores = quantiles.SCORES[:, None]
    if not weights.any():
        return scores
    reached = quantiles.interpolate(np.zeros((1, 1)), misses, scores)[0].clip(-8, 8)
    found = np.quantile(reached, _CALIBRATED_LEVELS, weights=weights, method="inverted_cdf")
    nominal = ndtri(_CALIBRATED_LEVELS)
    share = weights.sum() / (weights.sum() + _HALF_CALIBRATED)
    knots = nominal + share * (found - nominal)
    return quantiles.interpolate(scores, nominal[:, None], knots[:, None])
