"""The one optimization problem behind every method, and a solver's answer to it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from hedgerow.arrays import Floats
from hedgerow.svm.loss import Loss
from hedgerow.svm.sets import Sets

#: The intercept b: a float for one hyperplane, and an array of shape (K,) in a joint program.
Intercept = Any


@dataclass(frozen=True, eq=False, kw_only=True)
class BaseProblem(ABC):
    """What `Problem` and `JointProblem` share: a cost for each set's loss, and a short w."""

    sets: Sets
    costs: Floats
    margins: Floats
    loss: Loss
    norm_bound: float | None = None
    tol: float = 1e-6

    @abstractmethod
    def losses(self, w: Floats, b: Intercept) -> Floats:
        """Compute each set's loss, before its cost.

        Parameters
        ----------
        w, b : the hyperplane; in a joint program, (K, d) and (K,).

        Returns
        -------
        The losses, of shape (M,).
        """

    @abstractmethod
    def worst_scores(self, w: Floats, b: Intercept) -> Floats:
        """Compute the least that each set's own class leads by, anywhere in the set.

        Parameters
        ----------
        w, b : the hyperplane; in a joint program, (K, d) and (K,).

        Returns
        -------
        The leads, of shape (M,).
        """

    def objective(self, w: Floats, b: Intercept) -> float:
        """Compute the value to minimize. This does not check `norm_bound`.

        Parameters
        ----------
        w, b : the hyperplane; in a joint program, (K, d) and (K,).
        """
        penalty = np.vdot(w, w) / 2 if self.norm_bound is None else 0.0
        return float(penalty + self.costs @ self.losses(w, b))

    @staticmethod
    def gap(objective: float, lower_bound: float) -> float:
        """Measure how far an objective may be from the optimum.

        Parameters
        ----------
        objective, lower_bound : values above and below the optimum.

        Returns
        -------
        Their difference: relative to an objective above 1, and otherwise absolute.
        """
        return (objective - lower_bound) / max(1.0, objective)

    def _dual_objective(self, alpha: Floats, resultant: Floats) -> float:
        norm = np.linalg.norm(resultant)
        penalty = norm**2 / 2 if self.norm_bound is None else self.norm_bound * norm
        return max(0.0, float(alpha @ self.margins - penalty))


@dataclass(frozen=True, eq=False, kw_only=True)
class Problem(BaseProblem):
    """Find the hyperplane w'x + b that solves

        min  1/2 |w|^2 + sum_i costs_i loss_i              if `norm_bound` is None, or else
        min  sum_i costs_i loss_i  with |w| <= norm_bound,

    where, unless the loss is smooth, loss_i = max(0, margins_i - min over U_i of y_i (w'x + b)).

    Attributes
    ----------
    sets : the M sets U_i, moved so that their centres lie around the origin.
    signs : (M,), the labels y_i = +-1. Both occur.
    costs : (M,), positive: each set's weight, times C if there is one.
    margins : (M,). They are nonnegative for classes, and of either sign for a numeric target.
    tol : the `gap` to reach.
    """

    signs: Floats

    def losses(self, w: Floats, b: float) -> Floats:
        scores = self.signs * (self.sets.centres @ w + b)
        reaches = self.sets.reach_along(w, self.signs) if w.any() else np.zeros_like(scores)
        return self.loss.values(scores, reaches, self.margins)

    def worst_scores(self, w: Floats, b: float) -> Floats:
        return self.signs * (self.sets.centres @ w + b) - self.sets.reach_along(w, self.signs)

    def lower_bound(self, duals: Floats, points: Floats | Callable[[Floats], Floats]) -> float:
        """Bound the hinge problem's optimum from below, from any duals and any points.

        With v = sum_i alpha_i y_i x_i it is sum_i alpha_i margins_i - 1/2 |v|^2, or the same with
        `norm_bound` |v| as the last term: Bhattacharyya's (13) and (17).

        Parameters
        ----------
        duals : (M,). They are first made feasible: 0 <= alpha <= costs, sum_i alpha_i y_i = 0.
        points : (M, d), a point x_i of each set; or, to save forming them, a function from alpha
            to v.
        """
        alpha = np.minimum(np.maximum(duals, 0), self.costs)
        total, excess = alpha.sum(), alpha @ self.signs
        if excess:  # Shrink the heavier class to the weight of the lighter.
            alpha -= (
                (self.signs * excess > 0) * alpha * min(1, 2 * abs(excess) / (total + abs(excess)))
            )
        resultant = points(alpha) if callable(points) else (alpha * self.signs) @ points
        return self._dual_objective(alpha, resultant)


@dataclass(frozen=True, eq=False, kw_only=True)
class Solution:
    """What a solver found. It has no objective: the framework computes that from `w` and `b`.

    Attributes
    ----------
    w, b : (d,) and a float. For a `JointProblem`, (K, d) and (K,).
    converged : False if the solver stopped early, for whatever reason.
    lower_bound : a value that no hyperplane's objective is below, if one is known.
    duals : (M,), the multipliers alpha_i of the margin constraints, if known. For a
        `JointProblem`, (M, K).
    solver : the name of the solver that did the work, if it was handed on.
    note : why it stopped early or was handed on.
    """

    w: Floats
    b: Intercept
    converged: bool
    lower_bound: float | None = None
    duals: Floats | None = None
    iterations: int = 0
    solver: str | None = None
    note: str = ""
