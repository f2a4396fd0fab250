"""From the members' predictions to one: a blend of probabilities, or of quantiles."""

from abc import ABC, abstractmethod
from dataclasses import replace
from functools import partial
from typing import Self

import numpy as np
from scipy.special import ndtri

from hedgerow import ClassTarget, Floats, NumericTarget, Predictions, State
from hedgerow_plugins.learners.ensemble import quantiles
from hedgerow_plugins.learners.ensemble.censoring import completed_by_quantiles
from hedgerow_plugins.learners.ensemble.likelihoods import Classes, softmax
from hedgerow_plugins.learners.ensemble.weighing import (
    HeldOutSummaries,
    best_weights,
    shares_of,
    weighted,
)

_CLASS_PULL, _NUMBER_PULL = 5.0, 1.0
_AVERAGED, _MAX_HEDGE = 0.3, 1 / 3
_CALIBRATED_LEVELS = np.array([0.05, 0.25, 0.5, 0.75, 0.95])
#: With this many held-out rows, half of the calibration is applied.
_HALF_CALIBRATED = 10
_STEPS_WITH_LIMITS = 2


class Blend(State, ABC):
    """`weights` are (2, M): for rows like the training rows, and for noisier ones."""

    weights: Floats

    @property
    def shares(self) -> Floats:
        """Each member's share of the result, (2, M)."""
        return shares_of(self.weights)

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

    Degraded copies stand for worse measurements of the same population. Noisier rows may as well be
    another population, which their error bars give away. No training row can tell the two apart, so
    a member that is hedged keeps its share on like rows, up to a third, on every row.

    Attributes
    ----------
    prior : (K, 1), the classes' log shares.
    hedges : (M,), the share of the result that each member keeps in that way.
    """

    prior: Floats
    hedges: Floats | None = None

    @classmethod
    def fit(cls, held_out: HeldOutSummaries) -> Self:
        target = held_out.target
        assert isinstance(target, ClassTarget)
        likelihood, truth = Classes.fit(target)
        prior = likelihood.prior[:, None]

        def loss(evidence: Floats) -> tuple[Floats, Floats]:
            p = softmax(prior + evidence)
            return -(truth * np.log(p + 1e-300)).sum(axis=0), p - truth

        evidence = replace(held_out, summaries=_evidence(held_out.summaries, prior))
        weights = best_weights(evidence, loss, _CLASS_PULL, sum_to_one=False)
        hedged = [recipe.hedged and held_out.noisier.any() for recipe in held_out.recipes]
        return cls(weights, prior, np.minimum(shares_of(weights)[0], _MAX_HEDGE) * hedged)

    @property
    def shares(self) -> Floats:
        hedges = np.zeros(1) if self.hedges is None else self.hedges
        shares: Floats = hedges + (1 - hedges.sum()) * shares_of(self.weights)
        return shares

    def pool(self, summaries: Floats, noisier: Floats) -> Floats:
        added = softmax(
            self.prior + weighted(self.weights, _evidence(summaries, self.prior), noisier)
        )
        averaged = weighted(self.weights + 1e-9, summaries, noisier)
        pooled: Floats = (1 - _AVERAGED) * added + _AVERAGED * averaged / averaged.sum(axis=0)
        if self.hedges is not None:
            pooled = (1 - self.hedges.sum()) * pooled + np.tensordot(self.hedges, summaries, 1)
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
    def fit(cls, held_out: HeldOutSummaries) -> Self:
        """Limits are filled in from the blend so far, which is then fitted again, as in EM."""
        target = held_out.target
        assert isinstance(target, NumericTarget)
        # The members predict true values, and the held-out targets are measurements.
        measured = np.array([quantiles.blurred(own, target.std) for own in held_out.summaries])
        if not target.limits.any():
            return cls._fit_misses(held_out, measured - target.values)
        blend = cls(held_out.even_weights, np.tile(quantiles.SCORES[:, None], 2))
        for _ in range(_STEPS_WITH_LIMITS):
            values = completed_by_quantiles(target, blend.pool(measured, held_out.noisier))
            blend = cls._fit_misses(held_out, measured - values)
        return blend

    @classmethod
    def _fit_misses(cls, held_out: HeldOutSummaries, misses: Floats) -> Self:
        misses /= max((quantiles.MASSES @ np.abs(misses)).mean(axis=1).min(), 1e-100)
        levels, masses = quantiles.LEVELS[:, None], quantiles.MASSES[:, None]

        def loss(miss: Floats) -> tuple[Floats, Floats]:
            size = np.sqrt(miss**2 + 0.01)  # The pinball loss, with its corner rounded.
            lean = 1 - 2 * levels
            return (masses * (size + lean * miss)).sum(axis=0), masses * (miss / size + lean)

        held_out = replace(held_out, summaries=misses)
        weights = best_weights(held_out, loss, _NUMBER_PULL, sum_to_one=True)
        weights /= weights.sum(axis=1, keepdims=True)
        pooled = weighted(weights, misses, held_out.noisier)
        scores = [_calibrated_scores(pooled, counts) for counts in held_out.counts]
        return cls(weights, np.hstack(scores))

    def pool(self, summaries: Floats, noisier: Floats) -> Floats:
        average = weighted(self.weights, summaries, noisier)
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
