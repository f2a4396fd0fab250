"""Correcting a predicted number by a few labels: shift its distribution, and then stretch it."""

from dataclasses import replace
from typing import Self

import numpy as np

from hedgerow.arrays import Floats, ratio, row_dots
from hedgerow.interfaces.distributions import midpoints
from hedgerow.interfaces.predictions import Predictions
from hedgerow.shift.corrections import (
    Correction,
    PriorFit,
    TrendBasis,
    fingerprint_of,
    prior_weights,
    tolerance_of,
)
from hedgerow.shift.doubt import stretch, stretched
from hedgerow.shift.labels import Labels
from hedgerow.shift.marginals import Positions
from hedgerow.shift.truths import imputed, quantile_steps

#: Each prior's standard deviations, in predicted spreads: of the shift, of its slope in the
#: prediction, and of its slope in a coordinate.
_PRIORS = np.array(
    [(0.05, 0.02, 0), (0.7, 0.1, 0), (0.7, 0.3, 0.4), (0.7, 0.7, 1), (2, 2, 3), (20, 20, 3)]
)
#: The misses are taken to follow Student's t, so that a few huge ones do not decide the shift.
_DEGREES_OF_FREEDOM, _REWEIGHTINGS = 4, 15
#: The interval that is made to cover as it should.
_COVERAGE = 0.9
#: The variance that chance alone gives the logarithm of the stretch, times the number of labels.
_STRETCH_NOISE = 1.5
_IMPUTATIONS = 5


class NumberCorrection(Correction):
    """The shift is linear in the prediction and the coordinates, and grows with the row's spread.

    Attributes
    ----------
    spread : the labelled rows' typical predicted spread. Where a model predicts no distribution,
        it is that of their misses, and is the standard deviation of a Gaussian one.
    level, level_bound : their mean prediction, and the furthest from it that counts.
    """

    spread: float
    level: float
    level_bound: float
    intercept: float = 0.0
    slope: float = 0.0
    factor: float = 1.0

    @classmethod
    def fit(cls, given: Predictions, at: Positions, labels: Labels, weights: Floats) -> Self:
        values, trend = given.values, TrendBasis.components(at.z)
        misses = labels.values - values
        spreads = _spreads(given) if given.has("quantiles") else np.abs(misses - np.median(misses))
        spread = float(np.sqrt(np.median(spreads) * np.mean(spreads)) or np.abs(misses).mean() or 1)
        basis = trend, tolerance_of(at), fingerprint_of(at)
        start = cls(*basis, spread, float(values.mean()), 3 * float(values.std()) or 1.0)
        # Limits are filled in from the corrected distribution, at evenly spread levels, in turns.
        fitted = replace(start, trend=trend.combined(np.zeros((trend.slopes.shape[1], 1))))
        levels = np.random.default_rng(0).permutation(midpoints(len(labels)))
        for _ in range(_IMPUTATIONS if labels.limits.any() else 1):
            truth = imputed(labels, quantile_steps(fitted.apply(given, at)), levels)
            fitted = start._fitted(start._with_distribution(given, at), at, truth, weights)
        return fitted

    def apply(self, given: Predictions, at: Positions) -> Predictions:
        given = self._with_distribution(given, at)
        linear = self.intercept + self.slope * self._levels(given) + self.trend(at.z)[:, 0]
        shifts = self._units(given) * linear
        wider = stretched(given, np.full(len(shifts), self.factor)).quantiles
        return Predictions(
            values=given.values + shifts,
            quantiles=lambda levels: wider(levels) + shifts[:, None],
            of_true_target=given.of_true_target,
        )

    def _fitted(self, given: Predictions, at: Positions, truth: Floats, weights: Floats) -> Self:
        """This correction, whose trend is still the bare components, fitted to the truth."""
        low, median, high = given.quantiles(0.5 + np.array([-0.5, 0, 0.5]) * _COVERAGE).T
        spreads = np.maximum(_spreads(given), 1e-3 * self.spread)
        features = np.column_stack([np.ones(len(truth)), self._levels(given), self.trend(at.z)])
        design = features * (self._units(given) / spreads)[:, None]
        terms = np.minimum(np.arange(design.shape[1]), 2)
        fits = [_posterior(design, (truth - median) / spreads, prior[terms]) for prior in _PRIORS]
        shares = prior_weights([fit for fit, _ in fits])
        intercept, slope, *slopes = shares @ [fit.parameters for fit, _ in fits]
        held_out = spreads * (shares @ [misses for _, misses in fits])
        needed = ratio(held_out, np.where(held_out > 0, high, low) - median, 1.0)
        trend = self.trend.combined(np.array(slopes)[:, None])
        factor = _conformal_factor(needed, weights)
        return replace(self, trend=trend, intercept=intercept, slope=slope, factor=factor)

    def _with_distribution(self, given: Predictions, at: Positions) -> Predictions:
        from scipy.special import ndtri

        if given.has("quantiles"):
            return given
        values, spreads = given.values[:, None], self.spread * stretch(at.reach)[:, None]
        return given.replace(quantiles=lambda levels: values + spreads * ndtri(levels))

    def _levels(self, given: Predictions) -> Floats:
        return 3 * np.clip((given.values - self.level) / self.level_bound, -1, 1)

    def _units(self, given: Predictions) -> Floats:
        """Halfway between one shift for all rows, and one in proportion to each row's spread."""
        return np.sqrt(self.spread * _spreads(given))


def _spreads(given: Predictions) -> Floats:
    spreads: Floats = np.diff(given.quantiles(np.array([0.16, 0.84])))[:, 0] / 2
    return np.maximum(spreads, 0)


def _posterior(design: Floats, misses: Floats, deviations: Floats) -> tuple[PriorFit, Floats]:
    """A robust regression by reweighting, and its leave-one-out residuals."""
    design, nu = design * deviations, _DEGREES_OF_FREEDOM
    residuals = misses - np.median(misses)
    variance = max(0.25, (1.48 * np.median(np.abs(residuals))) ** 2)
    for _ in range(_REWEIGHTINGS):
        weights = (nu + 1) / (nu * variance + residuals**2)
        precision = design.T @ (design * weights[:, None]) + np.eye(len(deviations))
        gains = np.linalg.solve(precision, design.T).T.astype(float)
        mode, doubts = (weights * misses) @ gains, row_dots(gains, design)
        residuals = misses - design @ mode
        # Two imagined rows keep the variance from collapsing when the labels are few.
        variance = (variance * weights @ (residuals**2 + doubts) + 1.4) / (len(misses) + 2)
    loss = len(misses) * np.log(variance) + (nu + 1) * np.log1p(residuals**2 / nu / variance).sum()
    evidence = -(loss + mode @ mode + np.linalg.slogdet(precision)[1]) / 2
    return PriorFit(mode * deviations, evidence), residuals / (1 - doubts * weights)


def _conformal_factor(needed: Floats, weights: Floats) -> float:
    """The stretch that would have covered enough held-out rows, drawn toward 1 if it is near."""
    order = np.argsort(needed)
    levels = np.cumsum(weights[order]) / (weights.sum() + weights.mean())
    change = np.log(max(np.interp(_COVERAGE, levels, needed[order]), 1e-3))
    return float(np.exp(change**3 / (change**2 + _STRETCH_NOISE / len(needed))))
