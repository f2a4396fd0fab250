"""Correcting a classifier by a few labels: softmax(scale * old log odds + biases + trend)."""

from typing import Self

import numpy as np

from hedgerow.arrays import Bools, Floats, Ints
from hedgerow.interfaces.predictions import Predictions
from hedgerow.shift.coordinates import MIN_ROWS
from hedgerow.shift.corrections import (
    Correction,
    PriorFit,
    TrendBasis,
    fingerprint_of,
    prior_weights,
    tolerance_of,
)
from hedgerow.shift.marginals import Positions

#: Each prior's standard deviations: of the scale about 1, of a bias, and of a slope.
_PRIORS = np.array(
    [(0.1, 0.15, 0), (0.1, 1.4, 0), (0.5, 1.4, 0), (0.5, 1.4, 0.7), (0.5, 1.4, 1.5), (0.5, 1.4, 3)]
)
#: Scores and bare labels are no log odds. They start at this size, and their scale is left free.
_SCORE_SIZE, _FREE_SCALE = 1.5, 1.0
_LEAST_PROBABILITY, _LEAST_SCALE = 1e-6, 0.05
_NEWTON_STEPS, _FOLDS, _MAX_SLOPES = 30, 5, 400


class ClassCorrection(Correction):
    """A multinomial logistic regression on the old prediction and the coordinates.

    Attributes
    ----------
    biases : (K,).
    """

    scale: float
    biases: Floats

    @classmethod
    def fit(
        cls, given: Predictions, at: Positions, truth: Ints, n_classes: int
    ) -> tuple[Self, Floats | None]:
        """The correction; and unless it is slight, each labelled row's held-out probabilities."""
        from scipy.special import softmax

        odds, trend = _log_odds(given, n_classes), TrendBasis.components(at.z)
        priors, size = _PRIORS, 1.0
        if not given.has("probabilities"):
            size = _SCORE_SIZE / (np.sqrt(np.mean(odds**2)) or 1.0)
            priors = np.column_stack([np.full(len(priors), _FREE_SCALE), priors[:, 1:]])
        odds, features = size * odds, trend(at.z)
        sloped = _classes_with_slopes(truth, n_classes, features.shape[1])
        design, terms = _design(odds, features, sloped)

        fits = [_posterior(odds, design, truth, prior[terms]) for prior in priors]
        weights = prior_weights(fits)
        parameters = weights @ [fit.parameters for fit in fits]
        slopes = np.zeros((features.shape[1], n_classes))
        slopes[:, sloped] = parameters[terms == 2].reshape(sloped.sum(), features.shape[1]).T
        scale, biases = size * max(1 + parameters[0], _LEAST_SCALE), parameters[terms == 1]
        fitted = cls(trend.combined(slopes), tolerance_of(at), fingerprint_of(at), scale, biases)
        if weights[0] > 0.5 and given.has("probabilities"):
            return fitted, None

        prior, held_out = priors[weights.argmax()][terms], np.empty(odds.shape)
        for fold in range(_FOLDS):
            held = np.argsort(np.argsort(truth, kind="stable")) % _FOLDS == fold
            others = _posterior(odds[~held], design[~held], truth[~held], prior)
            held_out[held] = softmax(odds[held] + design[held] @ others.parameters, axis=1)
        return fitted, held_out

    def apply(self, given: Predictions, at: Positions) -> Predictions:
        from scipy.special import softmax

        odds = self.scale * _log_odds(given, len(self.biases)) + self.biases + self.trend(at.z)
        scores = odds if given.has("scores") else None
        table = softmax(odds, axis=1)
        return Predictions(labels=odds.argmax(axis=1), scores=scores, probabilities=table)


def _log_odds(given: Predictions, n_classes: int) -> Floats:
    if given.has("probabilities"):
        odds = np.log(given.probabilities + _LEAST_PROBABILITY)
    else:
        odds = given.scores if given.has("scores") else np.eye(n_classes)[given.labels]
    centred: Floats = odds - odds.mean(axis=1, keepdims=True)
    return centred


def _classes_with_slopes(truth: Ints, n_classes: int, n_components: int) -> Bools:
    """The slopes of a class with very few labelled rows would point straight at those rows."""
    counts = np.bincount(truth, minlength=n_classes)
    is_among_largest = np.argsort(np.argsort(-counts)) * n_components < _MAX_SLOPES
    sloped: Bools = (counts >= MIN_ROWS) & is_among_largest & (np.sum(counts >= MIN_ROWS) > 1)
    return sloped


def _design(odds: Floats, features: Floats, sloped: Bools) -> tuple[Floats, Ints]:
    """Each log odds' derivative in each parameter, (n, K, P); and the parameters' kinds, (P,)."""
    count, n_classes = odds.shape
    biases = np.broadcast_to(np.eye(n_classes), (count, n_classes, n_classes))
    slopes = np.einsum("kc,im->ikcm", np.eye(n_classes)[:, sloped], features)
    parts = [odds[..., None], biases, slopes.reshape(count, n_classes, -1)]
    return np.concatenate(parts, axis=2), np.repeat([0, 1, 2], [part.shape[2] for part in parts])


def _posterior(odds: Floats, design: Floats, truth: Ints, deviations: Floats) -> PriorFit:
    """The mode by Newton's method, and the evidence by Laplace's."""
    from scipy.special import log_softmax

    is_free = deviations > 0
    design = design[..., is_free] * deviations[is_free]
    flat, is_true = design.reshape(-1, is_free.sum()), np.eye(odds.shape[1])[truth]

    def loss(at: Floats) -> float:
        return float(at @ at / 2 - (is_true * log_softmax(odds + design @ at, axis=1)).sum())

    mode = np.zeros(is_free.sum())
    for _ in range(_NEWTON_STEPS):
        table = np.exp(log_softmax(odds + design @ mode, axis=1))
        means = np.einsum("ik,ikp->ip", table, design)
        hessian = flat.T @ (flat * table.reshape(-1, 1)) - means.T @ means + np.eye(len(mode))
        gradient = flat.T @ (table - is_true).ravel() + mode
        step, before = np.linalg.solve(hessian, gradient), loss(mode)
        if gradient @ step < 1e-6:
            break
        while loss(mode - step) > before:
            step /= 2
        mode -= step
    parameters = np.zeros(len(deviations))
    parameters[is_free] = mode * deviations[is_free]
    return PriorFit(parameters, -loss(mode) - np.linalg.slogdet(hessian)[1] / 2)
