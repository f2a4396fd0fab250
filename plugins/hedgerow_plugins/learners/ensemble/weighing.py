"""Weighing the members by how well they predict rows that they were not trained on.

A member has two weights: one for rows like the training rows, and one for noisier rows. A row mixes
them by its chance of being noisier. So a member that reads the class from the error bars can lead
on like data, and give way when the error bars change.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import compress
from typing import Self

import numpy as np

from hedgerow import Bools, Floats, Target
from hedgerow_plugins.learners.ensemble.members import Recipe


@dataclass(frozen=True, eq=False)
class HeldOutSummaries:
    """M members' predictions for N held-out rows, some of them degraded copies.

    Attributes
    ----------
    summaries : (M, S, N).
    noisier : (N,), each row's chance of being a copy.
    """

    recipes: list[Recipe]
    summaries: Floats
    noisier: Floats
    target: Target

    @property
    def counts(self) -> Floats:
        """Each row's weight, shared between like rows and noisier ones, (2, N)."""
        counts: Floats = np.array([1 - self.noisier, self.noisier]) * self.target.weights
        return counts

    @property
    def even_weights(self) -> Floats:
        """Where the weights start, (2, M). On noisier rows, only the robust members have any."""
        weights = np.array([[1.0, recipe.robust] for recipe in self.recipes]).T
        return shares_of(weights)

    def of_members(self, kept: Bools) -> Self:
        recipes = list(compress(self.recipes, kept))
        return replace(self, recipes=recipes, summaries=self.summaries[kept])


def shares_of(weights: Floats) -> Floats:
    """Weights (2, M) scaled to sum to 1. If all are 0, the shares are equal."""
    shares: Floats = (weights + 1e-9) / (weights + 1e-9).sum(axis=1, keepdims=True)
    return shares


def weighted(weights: Floats, summaries: Floats, noisier: Floats) -> Floats:
    """The weighted sum (S, N) of the members' summaries (M, S, N)."""
    alike, degraded = np.tensordot(weights, summaries, 1)
    mixed: Floats = alike + noisier * (degraded - alike)
    return mixed


def best_weights(
    held_out: HeldOutSummaries,
    loss: Callable[[Floats], tuple[Floats, Floats]],
    pull: float,
    *,
    sum_to_one: bool,
) -> Floats:
    """Weights of at least 0, (2, M).

    `loss` gives each row's loss and its gradient in the weighted sum. `pull` is how firmly the
    weights are drawn to their start, in units of one example's loss.
    """
    from scipy.optimize import minimize  # It is slow to import, and prediction does without it.

    summaries, noisier, counts = held_out.summaries, held_out.noisier, held_out.target.weights
    regimes, start = held_out.counts, held_out.even_weights

    def objective(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(start.shape)
        losses, slopes = loss(weighted(weights, summaries, noisier))
        value = losses @ counts + pull * ((weights - start) ** 2).sum()
        by_row = np.einsum("msn,sn->nm", summaries, slopes)
        gradient = regimes @ by_row + 2 * pull * (weights - start)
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
    return weights if noisier.any() else weights[[0, 0]]
