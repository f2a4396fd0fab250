"""The proof that a hyperplane is optimal: its objective, and a lower bound that nearly meets it."""

import math
from collections.abc import Callable

import numpy as np

from hedgerow import Floats, Problem, Solution

# The framework recomputes the objective, with other rounding.
_SAFETY = 0.9


class Certificate:
    """The best hyperplane and the best duals so far. Each is valid whatever the other is."""

    def __init__(self, problem: Problem) -> None:
        count, d = problem.sets.centres.shape
        self._problem = problem
        self._w, self._b, self._objective = np.zeros(d), 0.0, math.inf
        self._duals, self._bound = np.zeros(count), 0.0
        self.iterations = 0

    def offer_hyperplane(self, w: Floats, b: float, objective: float) -> None:
        """`objective` may overstate the hyperplane's, but never understate it."""
        if objective < self._objective:
            self._w, self._b, self._objective = w, b, objective

    def offer_duals(self, duals: Floats, resultant: Callable[[Floats], Floats]) -> None:
        if (bound := self._problem.lower_bound(duals, resultant)) > self._bound:
            self._duals, self._bound = duals.copy(), bound

    @property
    def distance(self) -> float:
        return self._objective - self._bound

    def holds(self, safety: float = _SAFETY) -> bool:
        return self._problem.gap(self._objective, self._bound) <= safety * self._problem.tol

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
