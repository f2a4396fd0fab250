"""What a model's outputs mean: the odds of classes, or the distribution of a number.

Any model can be trained on any likelihood. Outputs are (..., K, N), with the examples last, since
NumPy reduces slowly over a short last axis.
"""

import math
from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from hedgerow import ClassTarget, Floats, State
from hedgerow_plugins.learners.ensemble import quantiles

#: Training is in single precision, and prediction in double.
Reals = NDArray[Any]

# Added to every likelihood, so that one wild example cannot dominate a fit.
_OUTLIER = 1e-7
_LEAST_STD = 1e-3


def softmax(logits: Reals) -> Reals:
    """Probabilities along the axis before the last."""
    odds: Reals = logits - logits.max(axis=-2, keepdims=True)
    np.exp(odds, out=odds)
    odds /= odds.sum(axis=-2, keepdims=True)
    return odds


class Likelihood(State, ABC):
    """A loss for K outputs. Outputs of 0 stand for the training target's own distribution.

    The methods take N targets as `truth`, (T, N), in a form that each likelihood sets.
    """

    @property
    @abstractmethod
    def n_outputs(self) -> int:
        """K."""

    @abstractmethod
    def loss(self, outputs: Reals, truth: Reals) -> Reals:
        """Each example's negative log likelihood, (..., N)."""

    @abstractmethod
    def derivatives(self, outputs: Reals, truth: Reals) -> tuple[Reals, Reals]:
        """The loss's gradient, and a positive estimate of its curvature along each output."""

    @abstractmethod
    def summary(self, outputs: Reals) -> Reals:
        """From F models' outputs, (F, K, N), to their mean probabilities or quantiles, (S, N)."""


class Classes(Likelihood):
    """Outputs are added to the classes' log shares, `prior` (K,). Two classes need one output.

    The truth is each example's probability of each class, and the loss is their cross-entropy.
    """

    prior: Floats

    @classmethod
    def fit(cls, target: ClassTarget) -> tuple[Self, Floats]:
        """The likelihood, and the target as its truth."""
        given = target.probabilities
        truth = (np.eye(len(target.classes))[target.values] if given is None else given).T.copy()
        counts = truth @ target.weights + 1e-3
        return cls(np.log(counts / counts.sum())), truth

    @property
    def n_outputs(self) -> int:
        return 1 if len(self.prior) == 2 else len(self.prior)

    def loss(self, outputs: Reals, truth: Reals) -> Reals:
        losses: Reals = -(truth * np.log(softmax(self._logits(outputs)) + _OUTLIER)).sum(axis=-2)
        return losses

    def derivatives(self, outputs: Reals, truth: Reals) -> tuple[Reals, Reals]:
        free = slice(-self.n_outputs, None)
        p = softmax(self._logits(outputs))[..., free, :]
        return p - truth[..., free, :], p * (1 - p)

    def summary(self, outputs: Reals) -> Reals:
        probabilities: Reals = softmax(self._logits(outputs)).mean(axis=0)
        return probabilities

    def _logits(self, outputs: Reals) -> Reals:
        if self.n_outputs == 1:
            outputs = np.concatenate([np.zeros_like(outputs), outputs], axis=-2)
        logits: Reals = outputs + self.prior.astype(outputs.dtype)[:, None]
        return logits


class Gaussians(Likelihood, ABC):
    """A mixture of C Gaussians for the true number. A target's error widens each of them.

    The likelihood of a value is its density, and that of a limit is the probability beyond it.

    Attributes
    ----------
    means, stds : (C, 1). They start at equal steps through the training target's quantiles.
    """

    means: Floats
    stds: Floats

    @classmethod
    def fit(cls, values: Floats, weights: Floats, components: int) -> Self:
        levels = np.linspace(0.002, 0.998, components + 1)
        edges = np.quantile(values, levels, weights=weights, method="inverted_cdf")[:, None]
        return cls((edges[1:] + edges[:-1]) / 2, 0.5 * np.diff(edges, axis=0) + _LEAST_STD)

    @abstractmethod
    def encode(self, values: Floats, errors: Floats, limits: Reals) -> Reals:
        """N targets as the truth."""


class FreeGaussians(Gaussians):
    """Outputs move each Gaussian's log weight, mean and log width: a mixture density model.

    A lone Gaussian has no output for its weight, and starts at the target's mean and width.
    """

    @classmethod
    def fit(cls, values: Floats, weights: Floats, components: int) -> Self:
        if components > 1:
            return super().fit(values, weights, components)
        mean = np.average(values, weights=weights)
        std = np.sqrt(np.average((values - mean) ** 2, weights=weights))
        return cls(np.full((1, 1), mean), np.full((1, 1), std + _LEAST_STD))

    @property
    def n_outputs(self) -> int:
        return 3 * len(self.means) if len(self.means) > 1 else 2

    def encode(self, values: Floats, errors: Floats, limits: Reals) -> Reals:
        return np.array([values, errors**2, limits])

    def loss(self, outputs: Reals, truth: Reals) -> Reals:
        shares, means, stds = self._mixture(outputs)
        values, noise, limits = np.split(truth, 3, axis=-2)
        likelihoods = _observed(values - means, noise + stds**2, limits)[0]
        losses: Reals = -np.log((shares * likelihoods).sum(axis=-2))
        return losses

    def derivatives(self, outputs: Reals, truth: Reals) -> tuple[Reals, Reals]:
        shares, means, stds = self._mixture(outputs)
        values, noise, limits = np.split(truth, 3, axis=-2)
        variances = noise + stds**2
        likelihoods, scores, squares = _observed(values - means, variances, limits)
        posterior = shares * likelihoods
        posterior /= posterior.sum(axis=-2, keepdims=True)
        precision = posterior / variances
        intrinsic = precision * stds * (stds - _LEAST_STD)
        moves = posterior * scores / np.sqrt(variances)
        gradient = [shares - posterior, -moves, intrinsic * (1 - np.minimum(squares, 25))]
        curvature = [shares * (1 - shares), precision, 2 * intrinsic]
        free = slice(-self.n_outputs // len(self.means), None)
        return np.concatenate(gradient[free], axis=-2), np.concatenate(curvature[free], axis=-2)

    def summary(self, outputs: Reals) -> Reals:
        shares, means, stds = (np.concatenate(own) for own in self._mixture(outputs))
        return quantiles.of_mixtures(shares / len(outputs), means, stds)

    def _mixture(self, outputs: Reals) -> tuple[Reals, Reals, Reals]:
        c, dtype = len(self.means), outputs.dtype
        logits, shifts, logs = (
            outputs[..., :c, :],
            outputs[..., -2 * c : -c, :],
            outputs[..., -c:, :],
        )
        stds = self.stds.astype(dtype) * np.exp(logs.clip(-10, 5)) + _LEAST_STD
        return softmax(logits), self.means.astype(dtype) + shifts, stds


class FixedGaussians(Gaussians):
    """Many narrow Gaussians that stay in place, like the bins of a histogram.

    Their log weights are a sum of cosines, one for each output, and the faster waves are smaller.
    So a model learns first where the number lies, then how wide it is, and last its peaks.
    """

    @property
    def n_outputs(self) -> int:
        return len(self.means) // 2

    def encode(self, values: Floats, errors: Floats, limits: Reals) -> Reals:
        return _observed(values - self.means, self.stds**2 + errors**2, limits)[0]

    def loss(self, outputs: Reals, truth: Reals) -> Reals:
        losses: Reals = -np.log((softmax(self._basis(outputs) @ outputs) * truth).sum(axis=-2))
        return losses

    def derivatives(self, outputs: Reals, truth: Reals) -> tuple[Reals, Reals]:
        basis = self._basis(outputs)
        shares = softmax(basis @ outputs)
        posterior = shares * truth
        posterior /= posterior.sum(axis=-2, keepdims=True)
        expected = basis.T @ shares
        return expected - basis.T @ posterior, np.abs(basis.T**2 @ shares - expected**2)

    def summary(self, outputs: Reals) -> Reals:
        shares = softmax(self._basis(outputs) @ outputs).mean(axis=0)
        return quantiles.of_fixed_mixtures(shares, self.means, self.stds)

    def _basis(self, outputs: Reals) -> Reals:
        places = (np.arange(len(self.means)) + 0.5) / len(self.means)
        waves = np.arange(1, self.n_outputs + 1)
        basis: Reals = (0.6 * np.cos(np.pi * np.outer(places, waves)) / waves**0.75).astype(
            outputs.dtype
        )
        return basis


def _observed(offsets: Reals, variances: Reals, limits: Reals) -> tuple[Reals, Reals, Reals]:
    """Under Gaussians of mean 0: each target's likelihood, its score z, and the square of that.

    For a limit, the last two are expectations over the values beyond it. A density lacks its
    constant factor.
    """
    stds = np.sqrt(variances)
    scores = offsets / stds
    squares = scores**2
    heights = np.exp(np.maximum(-0.5 * squares, -50))  # Underflow is slow.
    likelihoods = heights / stds
    if limits.any():
        cells = np.broadcast_to(limits != 0, scores.shape)
        sides = np.broadcast_to(limits, scores.shape)[cells]
        distances = (sides * scores[cells]).clip(-8, 8)
        likelihoods[cells] = chances = ndtr(-distances)
        hazards = np.exp(-0.5 * distances**2) / (math.sqrt(2 * math.pi) * chances)
        scores[cells], squares[cells] = sides * hazards, 1 + distances * hazards
    return likelihoods + _OUTLIER, scores, squares
