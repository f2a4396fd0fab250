"""The examples' constraints, c_i(x) = margin_i - score_i(x) + reach_i(x), with derivatives."""

import numpy as np

from hedgerow import Floats, Problem
from hedgerow_plugins.solvers.native.columns import TINY, sum_over_blocks
from hedgerow_plugins.solvers.native.cones import Cone
from hedgerow_plugins.solvers.native.newton import Curvature
from hedgerow_plugins.solvers.native.reaches import Reach


class Hinges:
    """Constraints without a reach: c_i(w, b) = margin_i - y_i (w'centre_i + b).

    Attributes
    ----------
    values, gradients : (M,) and (unknowns, M), those of c at the last `evaluate`.
    give : (M,) or 0, how far c_i must rise for alpha_i to rise by 1, through unknowns of its own.
    cones : those that such unknowns lie in.
    """

    def __init__(self, problem: Problem, centres: Floats) -> None:
        self.centres, self.signs, self.margins = centres, problem.signs, problem.margins
        self.gradients = np.empty((len(centres) + 1, len(self.signs)))
        np.multiply(centres, -self.signs, out=self.gradients[:-1])
        self.gradients[-1] = -self.signs
        self.give: Floats | float = 0.0
        self.cones: list[Cone] = []

    def start(self, alpha: Floats) -> None:
        """Take the constraints' duals, which the iteration then changes in place."""
        self.alpha = alpha

    def evaluate(self, x: Floats) -> None:
        self.values = self.margins + x @ self.gradients

    def resultant(self, alpha: Floats) -> Floats:
        """sum_i alpha_i y_i x_i for some points x_i of the sets, and then a 0 for b."""
        return -(self.gradients @ alpha)

    def add_curvature(self, system: Curvature) -> None:
        """M += sum_i alpha_i Hess c_i."""

    def add_force(self, force: Floats) -> None:
        """What the examples add to the force besides -G alpha."""

    def offsets(self) -> Floats:
        """c, once any unknowns of the examples' own have met their cones' aims."""
        return self.values

    def follow(self, dx: Floats, d_alpha: Floats) -> None:
        """Recover the steps of those unknowns."""


class AxisHinges(Hinges):
    """Constraints with the reach of axis-aligned sets, which each step replaces by its tangent.

    Unless `exact`, the examples' Hessians are pooled into one of the same form. That spares half
    of the matrix products, never understates the curvature, and is still exact along w.
    """

    def __init__(self, problem: Problem, centres: Floats, reach: Reach, exact: bool) -> None:
        super().__init__(problem, centres)
        self._reach, self._exact = reach, exact
        self._variances = np.empty(centres.shape if exact else (len(centres), 0))

    def evaluate(self, x: Floats) -> None:
        w = self._w = x[:-1]
        self.values = self.margins - x[-1] * self.signs

        def weighted_variances(block: slice) -> Floats:
            centres, gradients = self.centres[:, block], self.gradients[:-1, block]
            reach = self._reach.expand(w, block, self._exact, out=gradients)
            gradients -= centres
            gradients *= self.signs[block]
            self.values[block] += reach.values - w @ centres * self.signs[block]
            weights = self.alpha[block] * reach.stretches
            if self._exact:
                self._variances[:, block] = reach.variances * weights
            pooled: Floats = reach.variances @ weights
            return pooled

        self._pooled = sum_over_blocks(weighted_variances, self.centres.shape)

    def add_curvature(self, system: Curvature) -> None:
        variances = self._variances if self._exact else self._pooled[:, None]
        system.diagonal[:-1] += self._pooled
        system.add_outer(variances * self._w[:, None], 1 / (self._w**2 @ variances + TINY), -1)


class CovarianceHinges(Hinges):
    """Constraints with the reach sqrt(w'S_i w), replaced by its tangent. S is (M, d, d)."""

    def __init__(self, problem: Problem, centres: Floats, covariances: Floats) -> None:
        super().__init__(problem, centres)
        self._covariances, self._slopes = covariances, self.gradients.copy()
        self.std = np.sqrt(covariances.diagonal(axis1=1, axis2=2)).T

    def evaluate(self, x: Floats) -> None:
        w = x[:-1]
        pulls = np.tensordot(self._covariances, w, 1).T
        # With the most that rounding can have cost, no reach is too low, even if S_i is singular.
        rounding = 2 * len(w) * np.finfo(float).eps * (np.abs(w) @ self.std) ** 2
        self._reaches = np.sqrt(np.abs(w @ pulls) + rounding) + TINY
        self._shifts = np.divide(pulls, self._reaches, order="C")
        self.values = self.margins + x @ self._slopes + self._reaches
        np.add(self._slopes[:-1], self._shifts, out=self.gradients[:-1])

    def add_curvature(self, system: Curvature) -> None:
        """The Hessian is (S_i - shift_i shift_i') / reach_i."""
        weights = self.alpha / self._reaches
        variances, axes = np.linalg.eigh(np.tensordot(weights, self._covariances, 1))
        system.add_outer(axes, np.maximum(variances, 0))
        system.add_outer(self._shifts, weights, -1)
