"""The proof that a hyperplane is optimal: its objective, and a lower bound that nearly meets it."""

import math
from collections.abc import Callable

import numpy as np

from hedgerow import Floats, JointProblem, Problem, Solution

# The framework recomputes the objective, with other rounding.
_SAFETY = 0.9
# A tube's scores are read as numbers, not just for their sign, and a step more adds two digits.
_TUBE_AIM = 0.01


class Certificate:
    """The best hyperplane and the best duals so far. Each is valid whatever the other is."""

    def __init__(self, problem: Problem | JointProblem) -> None:
        count, d = problem.sets.centres.shape
        classes = (problem.n_classes,) if isinstance(problem, JointProblem) else ()
        self._problem = problem
        self._w, self._objective = np.zeros((*classes, d)), math.inf
        self._b: float | Floats = np.zeros(classes) if classes else 0.0
        self._duals, self._bound = np.zeros((count, *classes)), 0.0
        self._aim = _TUBE_AIM if (problem.margins < 0).any() else _SAFETY
        self.iterations = 0

    def offer_hyperplane(self, w: Floats, b: float | Floats, objective: float) -> None:
        """`objective` may overstate the hyperplane's, but never understate it."""
        if objective < self._objective:
            self._w, self._b, self._objective = w, b, objective

    def offer_duals(self, duals: Floats, resultant: Callable[..., Floats]) -> None:
        """The arguments are those of the problem's `lower_bound`."""
        if (bound := self._problem.lower_bound(duals, resultant)) > self._bound:
            self._duals, self._bound = duals.copy(), bound

    @property
    def distance(self) -> float:
        return self._objective - self._bound

    def holds(self, safety: float = _SAFETY) -> bool:
        return self._problem.gap(self._objective, self._bound) <= safety * self._problem.tol

    def is_ample(self) -> bool:
        """Whether to stop iterating, even though the steps still gain."""
        return self.holds(self._aim)

    def solution(self, why_not: str) -> Solution:
        gap, converged = self._problem.gap(self._objective, self._bound), self.holds(1.0)
        return Solution(
            w=self._w,
            b=self._b,
            converged=converged,
            lower_bound=self._bound,
            duals=self._duals,
            iterations=self.iterations,
            note="" if converged else f"{why_not}, at a gap of {gap:.2g}",
        )
