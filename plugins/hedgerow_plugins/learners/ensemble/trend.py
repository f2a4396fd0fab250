"""The straight line that a model of numbers starts from, and follows beyond the training data."""

from typing import Self

import numpy as np

from hedgerow import Floats
from hedgerow_plugins.learners.ensemble.state import Part

_PENALTIES = np.logspace(4, -8, 25)


class Trend(Part):
    """The line x' `slopes` + `intercept`."""

    slopes: Floats
    intercept: float

    @classmethod
    def fit(cls, x: Floats, y: Floats, weights: Floats) -> tuple[Self, Floats]:
        """Ridge regression, with the penalty that gives the least leave-one-out error.

        Also returns how far each row pulls the line toward itself. Without that pull its residual
        is that of a new row, which is what the models have to learn the spread of.
        """
        shares, roots = weights / weights.sum(), np.sqrt(weights)
        centre, level = shares @ x, shares @ y
        left, singular, right = np.linalg.svd((x - centre) * roots[:, None], full_matrices=False)
        projected = left.T @ ((y - level) * roots)
        kept = singular**2 / (singular**2 + _PENALTIES[:, None])
        residuals = y - level - (kept * projected) @ left.T / roots
        unseen = residuals / np.maximum(1 - shares - kept @ left.T**2, 1e-12)
        best = np.argmin(unseen**2 @ shares)
        slopes = (singular / (singular**2 + _PENALTIES[best]) * projected) @ right
        return cls(slopes, float(level - centre @ slopes)), unseen[best] - residuals[best]

    def at(self, x: Floats) -> Floats:
        return x @ self.slopes + self.intercept
