"""The straight line that a model of numbers starts from."""

from typing import Self

import numpy as np

from hedgerow import Floats, State

_PENALTIES = np.logspace(4, -8, 25)
#: The most that curves may explain, as a share of what the line does, for the line to be trusted.
_MAX_CURVATURE = 0.05
_MAX_CHECKED_ROWS = 4000


class Trend(State):
    """The line x' `slopes` + `intercept`, level beyond each feature's `edges`, (2, d)."""

    slopes: Floats
    intercept: float
    edges: Floats | None = None

    @classmethod
    def fit(cls, x: Floats, y: Floats, weights: Floats) -> tuple[Self, Floats]:
        """Ridge regression, with the penalty that gives the least leave-one-out error.

        Also returns the leave-one-out residuals, which are as wide as those of new rows.
        """
        shares, roots = weights / weights.sum(), np.sqrt(weights)
        centre, level = shares @ x, shares @ y
        left, singular, right = np.linalg.svd((x - centre) * roots[:, None], full_matrices=False)
        projected = left.T @ ((y - level) * roots)
        kept = singular**2 / (singular**2 + _PENALTIES[:, None])
        residuals = y - level - (kept * projected) @ left.T / roots
        residuals /= np.maximum(1 - shares - kept @ left.T**2, 1e-12)
        best = np.argmin(residuals**2 @ shares)
        slopes = (singular / (singular**2 + _PENALTIES[best]) * projected) @ right
        edges = np.array([x.min(axis=0), x.max(axis=0)])
        return cls(slopes, float(level - centre @ slopes), edges), residuals[best]

    def at(self, x: Floats) -> Floats:
        inside = x if self.edges is None else x.clip(*self.edges)
        return inside @ self.slopes + self.intercept


def is_straight(x: Floats, y: Floats, weights: Floats) -> bool:
    """Whether a line explains nearly all that it would with bends in the features and in itself."""
    rows = slice(None, None, 1 + len(y) // _MAX_CHECKED_ROWS)
    x, y, weights = x[rows], y[rows], weights[rows]
    line, residuals = Trend.fit(x, y, weights)
    along = line.at(x)[:, None]
    z = np.arcsinh(np.hstack([x, (along - along.mean()) / (along.std() + 1e-12)]))
    bends = np.hstack([z, np.abs(z), np.tanh(2 * z), z * z[:, -1:]])
    left_over = Trend.fit(bends, residuals, weights)[1]
    total, after_line, after_bends = (
        weights @ own**2 for own in (y - np.average(y, weights=weights), residuals, left_over)
    )
    return bool(after_line - after_bends < _MAX_CURVATURE * (total - after_line))
